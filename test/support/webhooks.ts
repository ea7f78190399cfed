import { createHmac, randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { Webhook } from "standardwebhooks";
import { parsePayload } from "../../src/control/triggers/connections/payload.js";
import { atOnce } from "../../src/core/slices.js";
import { Provider, type SubscriptionSchema } from "../../src/gen/caproute/v1/trigger_pb.js";
import { type Address, type Clients, freshNamespace } from "./clients.js";
import { fleetOf } from "./fleet.js";

export const SECRET = "whsec_c2lnbnMgdGhlIGV2ZW50cyBvZiB0ZXN0cw==";
export const EXAMPLES: { name: string; examples: JsonObject[] }[] = createRequire(import.meta.url)(
  "@octokit/webhooks-examples",
);
export const OPENED: JsonObject =
  EXAMPLES.find(({ name }) => name === "issues")?.examples.find(({ action }) => action === "opened") ?? {};

type Fields = Omit<MessageInitShape<typeof SubscriptionSchema>, "$typeName" | "$unknown">;

/** A namespace with one agent, and one connection named `source`. */
export interface Source extends Clients {
  readonly path: string;
  subscribe(fields?: Fields): Promise<string>;
}

export async function freshSource(server: Address, provider: Provider = Provider.GITHUB): Promise<Source> {
  const clients = await freshNamespace(server);
  const { triggers } = clients;
  await fleetOf(clients).put("triager", ["job:*"]);
  const { connection } = await triggers.createConnection({
    connection: { name: "source", provider, secret: SECRET, allowedPrincipals: ["team:*"] },
  });
  const usual = { connection: "source", eventType: "github.issues.opened", requiredCapabilities: ["job:triage"] };
  return {
    ...clients,
    path: connection?.webhookPath ?? "",
    subscribe: async (fields) =>
      (await triggers.createSubscription({ subscription: { ...usual, ...fields } })).subscription?.subscriptionId ?? "",
  };
}

export function githubHeaders(body: string): Record<string, string> {
  const signature = `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`;
  return { "x-github-event": "issues", "x-github-delivery": randomUUID(), "x-hub-signature-256": signature };
}

export function standardHeaders(
  id: string,
  body: string,
  { age = 0, prefix = "webhook", secret = SECRET } = {},
): Record<string, string> {
  const time = new Date(Date.now() - age);
  return {
    [`${prefix}-id`]: id,
    [`${prefix}-timestamp`]: String(Math.floor(time.getTime() / 1000)),
    [`${prefix}-signature`]: new Webhook(secret).sign(id, time, body),
  };
}

export async function post(
  url: string,
  payload: JsonObject | string,
  headers: Record<string, string> = {},
): Promise<{ status: number; text: string }> {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const response = await fetch(url, { method: "POST", body, headers: { ...githubHeaders(body), ...headers } });
  return { status: response.status, text: await response.text() };
}

/** The event behind each delivery that made a task, in order. */
export async function dispatched({ triggers }: Clients): Promise<string[]> {
  const { deliveries } = await triggers.listDeliveries({ pageSize: 1_000 });
  return deliveries.flatMap(({ taskId, eventId }) => (taskId ? [eventId] : [])).sort();
}

export function parsed(text: string, pieceBytes?: number): JsonObject {
  return atOnce(parsePayload(Buffer.from(text), pieceBytes));
}
