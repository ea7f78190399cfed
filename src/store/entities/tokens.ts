import { EntitySchema } from "@mikro-orm/core";
import { flag, inNamespace, integer, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

export type Role = "ADMIN" | "VIEWER" | "CALLER" | "AGENT";

export interface TokenRow {
  /** Sorts in the order of creation. */
  readonly id: string;
  readonly hash: string;
  readonly role: Role;
  readonly principal: string;
  readonly actAs: readonly string[];
  readonly maxPriority: number | null;
  readonly maxLeases: number | null;
  readonly share: number;
  readonly builder: boolean;
  readonly description: string;
  readonly creator: string;
  readonly createTime: number;
  readonly expireTime: number | null;
  readonly revokeTime: number | null;
}

interface Requested {
  /** A digest of its creator and of the request id, if it was made with one. */
  readonly requestKey?: string | null;
}

export const TokenEntity = new EntitySchema<Stored<TokenRow> & Requested>({
  name: "Token",
  properties: {
    namespace: inNamespace(),
    id: primary(orderedText()),
    hash: text(),
    role: text(),
    principal: text(),
    actAs: json(),
    maxPriority: optional(integer()),
    maxLeases: optional(integer()),
    share: { ...integer(), default: 1 },
    builder: flag(),
    description: text(),
    creator: text(),
    createTime: time(),
    expireTime: optional(time()),
    revokeTime: optional(time()),
    requestKey: optional(text()),
  },
  indexes: [{ name: "token_principal", properties: ["namespace", "principal"] }],
  uniques: [{ properties: ["hash"] }, { properties: ["id"] }, { properties: ["namespace", "requestKey"] }],
});
