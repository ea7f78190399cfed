import { isUtf8 } from "node:buffer";
import type { JsonObject } from "@bufbuild/protobuf";
import { verify } from "@octokit/webhooks-methods";
import { Webhook, WebhookVerificationError } from "standardwebhooks";
import { fold } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { idOf } from "../../fields.js";
import type { ConnectionRow } from "../connections/entities.js";
import { githubEventNames } from "../events/catalog.js";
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
  /** An event that shares any of these with an earlier one is a repeat. */
  readonly identities: readonly (string | Buffer)[];
}

/** How a provider signs and names its events. */
export interface Scheme {
  checkSecret?(secret: string, field: string): void;
  read(post: Post, secret: string): Promise<VerifiedEvent>;
}

const github: Scheme = {
  async read({ body, header }, secret) {
    const signature = header("x-hub-signature-256");
    const text = body.toString();
    // The library takes text, which stands for the raw bytes only if they are UTF-8.
    if (!signature || !text || !isUtf8(body) || !(await verify(secret, text, signature)))
      throw new Rejection(
        "SIGNATURE_INVALID",
        `X-Hub-Signature-256 ${signature ? "does not match the body" : "is missing"}; give GitHub's webhook this connection's secret`,
      );
    const id = idOf(header("x-github-delivery"), "X-GitHub-Delivery");
    const event = idOf(header("x-github-event"), "X-GitHub-Event");
    // The body tells its encoding, because Content-Type is not signed.
    const payload = parsePayload(text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text);
    // Nor is the id, so a body that is sent again under a new one is a repeat too.
    return { id, names: githubEventNames(event, payload), payload, identities: [id, body] };
  },
};

const standardWebhooks: Scheme = {
  checkSecret(secret, field) {
    try {
      new Webhook(secret);
    } catch {
      throw invalid(field, "is not base64, with or without whsec_ before it; copy it whole from the source");
    }
  },
  async read({ body, header }, secret) {
    const headers = ["webhook-id", "webhook-timestamp", "webhook-signature"].map((name) => [name, header(name)]);
    try {
      new Webhook(secret).verify(body, Object.fromEntries(headers), { jsonParse: false });
    } catch (error) {
      if (!(error instanceof WebhookVerificationError)) throw error;
      throw new Rejection(
        "SIGNATURE_INVALID",
        `${error.message.toLowerCase()}; send webhook-id, a webhook-timestamp within five minutes, and a webhook-signature made with this connection's secret`,
      );
    }
    if (!isUtf8(body)) throw new Rejection("MALFORMED_REQUEST", "the payload is not UTF-8");
    const id = idOf(header("webhook-id"), "webhook-id");
    const payload = parsePayload(body.toString());
    if (typeof payload.type !== "string") throw invalid("type", "is not text in the payload; name the event there");
    return { id, names: [fold(payload.type)], payload, identities: [id] };
  },
};

export const SCHEMES: Readonly<Record<ConnectionRow["provider"], Scheme>> = {
  GITHUB: github,
  STANDARD_WEBHOOKS: standardWebhooks,
};
