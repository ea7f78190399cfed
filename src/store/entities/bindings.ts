import { EntitySchema } from "@mikro-orm/core";
import { flag, inNamespace, integer, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";
import type { Role } from "./tokens.js";

export interface BindingRow {
  readonly name: string;
  readonly issuer: string;
  /** Each claim's name and pattern, by name. A list, since the database would put an object's keys in its own order. */
  readonly claims: readonly (readonly [name: string, pattern: string])[];
  readonly role: Role;
  /** May hold claims, as in `user:{sub}`. */
  readonly principal: string;
  readonly actAs: readonly string[];
  readonly maxPriority: number | null;
  readonly maxLeases: number | null;
  readonly share: number;
  readonly builder: boolean;
  readonly expireTime: number | null;
  readonly description: string;
}

export const BindingEntity = new EntitySchema<Stored<BindingRow>>({
  name: "Binding",
  properties: {
    namespace: inNamespace(),
    name: primary(orderedText()),
    issuer: text(),
    claims: json(),
    role: text(),
    principal: text(),
    actAs: json(),
    maxPriority: optional(integer()),
    maxLeases: optional(integer()),
    share: integer(),
    builder: flag(),
    expireTime: optional(time()),
    description: text(),
  },
});
