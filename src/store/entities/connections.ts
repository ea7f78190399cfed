import { EntitySchema } from "@mikro-orm/core";
import { inNamespace, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

export interface ConnectionRow {
  readonly name: string;
  /** Random, and unique across namespaces: it is the end of the webhook's path. */
  readonly id: string;
  readonly provider: "GITHUB" | "STANDARD_WEBHOOKS";
  /** Sealed by the keyring. Null while the connection is only an agent's request. */
  readonly secret: string | null;
  /** The secret before that one, sealed. It verifies events until `oldSecretExpireTime`. */
  readonly oldSecret: string | null;
  readonly oldSecretExpireTime: number | null;
  readonly allowedPrincipals: readonly string[];
  readonly requester: string | null;
  readonly requestReason: string;
  readonly createTime: number;
}

export const ConnectionEntity = new EntitySchema<Stored<ConnectionRow>>({
  name: "Connection",
  properties: {
    namespace: inNamespace(),
    name: primary(orderedText()),
    id: text(),
    provider: text(),
    secret: optional(text()),
    oldSecret: optional(text()),
    oldSecretExpireTime: optional(time()),
    allowedPrincipals: json(),
    requester: optional(text()),
    requestReason: text(),
    createTime: time(),
  },
  uniques: [{ name: "connection_id", properties: ["id"] }],
});

/** One way to recognise an event that has been handled. */
export interface SeenEventRow {
  /** Sorts in the order of arrival. */
  readonly id: string;
  /** A hash of the connection's id, and of the event's id or body. */
  readonly mark: string;
  readonly createTime: number;
}

export const SeenEventEntity = new EntitySchema<Stored<SeenEventRow>>({
  name: "SeenEvent",
  properties: { namespace: primary(text()), id: primary(orderedText()), mark: text(), createTime: time() },
  uniques: [{ name: "seen_event_mark", properties: ["mark"] }],
});
