import { isUtf8 } from "node:buffer";
import { createHmac } from "node:crypto";
import type { JsonObject } from "@bufbuild/protobuf";
import { idOf } from "../../../api/fields.js";
import { invalid, Rejection, STATUS } from "../../../core/rejection.js";
import type { Sliced } from "../../../core/slices.js";
import { countOf } from "../../../core/words.js";
import type { ConnectionRow } from "../../../store/entities/connections.js";
import { githubEventNames, standardEventNames } from "../events/catalog.js";
import { digestOf, isSameSignature, outOfForm } from "./body.js";
import { parsePayload } from "./payload.js";

/** What a source sent. A header that is missing is empty. */
export interface Post {
  readonly body: Buffer;
  header(name: string): string;
}

export interface VerifiedEvent {
  readonly id: string;
  /** The event types that it belongs to. */
  readonly names: string[];
  readonly payload: JsonObject;
  readonly bytes: number;
  /** All are remembered, with their place in the list. An event with a unique one that has been seen is a repeat. */
  readonly identities: readonly { readonly value: string | Buffer; readonly unique: boolean }[];
}

/** How a provider signs and names its events. Their libraries check a signature in one go, however long the body. */
interface Scheme {
  checkSecret?(secret: string, field: string): void;
  read(post: Post, secret: string): Sliced<VerifiedEvent>;
  /** Whether a delivery that failed so is answered with an error, for the source to send the event again. */
  isToldOf(refusal: Rejection | undefined): boolean;
}

/** Two real events of these kinds can have one body. The event's name is not signed, so the body must bear it out. */
function mayRepeatBody(event: string, payload: JsonObject): boolean {
  if (event === "repository_dispatch") return "client_payload" in payload || typeof payload.branch === "string";
  return event === "workflow_dispatch" && ("inputs" in payload || typeof payload.workflow === "string");
}

const github: Scheme = {
  // It marks the delivery as failed on the webhook's page, and neither retries it nor turns the webhook off.
  isToldOf: () => true,
  *read({ body, header }, secret) {
    const signature = header("x-hub-signature-256");
    const digest = yield* digestOf(createHmac("sha256", secret), body);
    if (body.length === 0 || !isUtf8(body) || !isSameSignature(signature, `sha256=${digest.toString("hex")}`))
      throw new Rejection(
        "SIGNATURE_INVALID",
        `X-Hub-Signature-256 ${signature ? "does not match the body" : "is missing"}; give GitHub's webhook this connection's secret`,
      );
    const id = idOf(header("x-github-delivery"), "X-GitHub-Delivery");
    const event = idOf(header("x-github-event"), "X-GitHub-Event");
    const payload = yield* parsePayload(yield* outOfForm(body));
    // The id is not signed, so a body that is sent again under a new one is a repeat too.
    const identities = [
      { value: id, unique: true },
      { value: body, unique: !mayRepeatBody(event, payload) },
    ];
    return { id, names: githubEventNames(event, payload), payload, bytes: body.length, identities };
  },
};

const LEAST_SECRET_BYTES = 24;
const TOLERANCE_SECONDS = 300;
const BASE64 = /^([a-z\d+/]{4})*([a-z\d+/]{2}(==)?|[a-z\d+/]{3}=?)?$/i;

function base64Of(secret: string): string {
  return secret.trim().replace(/^whsec_/, "");
}

function keyOf(secret: string): Buffer {
  return Buffer.from(base64Of(secret), "base64");
}

function* faultInSignature(body: Buffer, header: Post["header"], secret: string): Sliced<string | undefined> {
  if (!header("id") || !header("timestamp") || !header("signature")) return "missing required headers";
  const seconds = Number.parseInt(header("timestamp"), 10);
  const age = Math.floor(Date.now() / 1_000) - seconds;
  if (Number.isNaN(age)) return "invalid signature headers";
  if (Math.abs(age) > TOLERANCE_SECONDS) return `message timestamp too ${age > 0 ? "old" : "new"}`;
  const digest = yield* digestOf(createHmac("sha256", keyOf(secret)).update(`${header("id")}.${seconds}.`), body);
  const expected = `v1,${digest.toString("base64")}`;
  const signatures = header("signature").split(" ");
  return signatures.some((given) => isSameSignature(given, expected)) ? undefined : "no matching signature found";
}

const standardWebhooks: Scheme = {
  // These senders retry by themselves, which outlasts a full queue. They also turn off an endpoint that fails for days,
  // so a failure that needs a person would end the events of every other subscription.
  isToldOf: (refusal) => refusal?.code === STATUS.RESOURCE_EXHAUSTED,
  checkSecret(secret, field) {
    if (!BASE64.test(base64Of(secret)))
      throw invalid(field, "is not base64, with or without whsec_ before it; copy it whole from the source");
    const { length } = keyOf(secret);
    if (length < LEAST_SECRET_BYTES)
      throw invalid(
        field,
        `holds ${countOf(length, "byte")}, and the scheme needs at least ${LEAST_SECRET_BYTES}; copy it whole from the source, or make a longer one`,
      );
  },
  *read({ body, header }, secret) {
    const prefix = !header("webhook-signature") && header("svix-signature") ? "svix" : "webhook";
    const fault = yield* faultInSignature(body, (name) => header(`${prefix}-${name}`), secret);
    if (fault)
      throw new Rejection(
        "SIGNATURE_INVALID",
        `${fault}; send ${prefix}-id, a ${prefix}-timestamp within five minutes, and a ${prefix}-signature made with this connection's secret`,
      );
    if (!isUtf8(body)) throw new Rejection("MALFORMED_REQUEST", "the payload is not UTF-8");
    const id = idOf(header(`${prefix}-id`), `${prefix}-id`);
    const payload = yield* parsePayload(body);
    return {
      id,
      names: standardEventNames(payload),
      payload,
      bytes: body.length,
      identities: [{ value: id, unique: true }],
    };
  },
};

export const SCHEMES: Readonly<Record<ConnectionRow["provider"], Scheme>> = {
  GITHUB: github,
  STANDARD_WEBHOOKS: standardWebhooks,
};
