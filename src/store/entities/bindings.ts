import { EntitySchema } from "@mikro-orm/core";
import { inNamespace, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";
import { type Authority, authorityColumns } from "./tokens.js";

export interface BindingRow extends Authority {
  readonly name: string;
  readonly issuer: string;
  /** Each claim's name and pattern, by name. A list, since the database would put an object's keys in its own order. */
  readonly claims: readonly (readonly [name: string, pattern: string])[];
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
    ...authorityColumns(),
    expireTime: optional(time()),
    description: text(),
  },
});
