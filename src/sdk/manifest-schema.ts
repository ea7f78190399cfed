import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** The keywords of the published schema. */
export interface Schema {
  readonly description: string;
  readonly type: string | readonly string[];
  readonly pattern?: string;
  readonly minimum?: number;
  readonly exclusiveMinimum?: number;
  readonly maximum?: number;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly patternProperties?: Readonly<Record<string, Schema>>;
}

/** What is wrong with the value at `keys`, whose schema is `schema`. */
export type Violation = { readonly keys: readonly string[]; readonly schema: Schema } & (
  | { readonly kind: "value" }
  | { readonly kind: "missing" | "unknown"; readonly key: string }
);

export function manifestSchema(): Schema {
  return require("#manifest-schema");
}

export function schemaUnder({ properties = {}, patternProperties = {} }: Schema, key: string): Schema | undefined {
  if (Object.hasOwn(properties, key)) return properties[key];
  return Object.entries(patternProperties).find(([pattern]) => new RegExp(pattern, "u").test(key))?.[1];
}

function fits(value: unknown, schema: Schema): boolean {
  const { pattern = "", minimum = -Infinity, exclusiveMinimum = -Infinity, maximum = Infinity } = schema;
  const types = [schema.type].flat();
  if (value === null || Array.isArray(value)) return false;
  if (!types.includes(typeof value) && !(types.includes("integer") && Number.isInteger(value))) return false;
  if (typeof value === "string") return new RegExp(pattern, "u").test(value);
  return typeof value !== "number" || (value >= minimum && value > exclusiveMinimum && value <= maximum);
}

/** A validator would double the size of caproute-sdk. A test holds this to one. */
export function violationsOf(value: unknown, schema = manifestSchema(), keys: readonly string[] = []): Violation[] {
  if (!fits(value, schema)) return [{ kind: "value", keys, schema }];
  if (typeof value !== "object" || value === null) return [];
  const missing = (schema.required ?? []).filter((key) => !Object.hasOwn(value, key));
  return [
    ...missing.map((key): Violation => ({ kind: "missing", key, keys, schema })),
    ...Object.entries(value).flatMap(([key, inner]): Violation[] => {
      const under = schemaUnder(schema, key);
      return under ? violationsOf(inner, under, [...keys, key]) : [{ kind: "unknown", key, keys, schema }];
    }),
  ];
}
