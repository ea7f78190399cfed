import { EntitySchema } from "@mikro-orm/core";
import { flag, inNamespace, integer, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

export type Role = "ADMIN" | "VIEWER" | "CALLER" | "AGENT";

/** What a stored token and a binding both give to whoever holds them. */
export interface Authority {
  readonly role: Role;
  /** A binding's may hold claims, as in `user:{sub}`. */
  readonly principal: string;
  readonly actAs: readonly string[];
  readonly maxPriority: number | null;
  readonly maxLeases: number | null;
  readonly share: number;
  readonly builder: boolean;
}

export const authorityColumns = () => ({
  role: text(),
  principal: text(),
  actAs: json(),
  maxPriority: optional(integer()),
  maxLeases: optional(integer()),
  share: integer(),
  builder: flag(),
});

/** The same for a query without the ORM. */
export const AUTHORITY_SQL = `role, principal, act_as as "actAs", max_priority as "maxPriority", max_leases as "maxLeases",
    share, builder`;

export interface TokenRow extends Authority {
  /** Sorts in the order of creation. */
  readonly id: string;
  readonly hash: string;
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
    ...authorityColumns(),
    share: { ...integer(), default: 1 },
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
