import { createRequire } from "node:module";
import type * as Zod from "zod";

const require = createRequire(import.meta.url);

/** The keywords of the published schema that reading a file and wording its errors need. */
export interface Schema {
  readonly description: string;
  readonly type: string | readonly string[];
  readonly exclusiveMinimum?: number;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly patternProperties?: Readonly<Record<string, Schema>>;
}

/** What is wrong with the value at `keys`, whose schema is `schema`. */
export type Violation = { readonly keys: readonly string[]; readonly schema: Schema } & (
  | { readonly kind: "value" }
  | { readonly kind: "missing" | "unknown"; readonly key: string }
);

export function manifestSchema(): Schema {
  return require("caproute/manifest.schema.json");
}

export function schemaUnder({ properties = {}, patternProperties = {} }: Schema, key: string): Schema | undefined {
  if (Object.hasOwn(properties, key)) return properties[key];
  return Object.entries(patternProperties).find(([pattern]) => new RegExp(pattern, "u").test(key))?.[1];
}

function schemaAt(keys: readonly string[]): Schema {
  return keys.reduce((schema, key) => schemaUnder(schema, key) ?? schema, manifestSchema());
}

function violationOf({ path, input }: Zod.core.$ZodIssue): Violation {
  const keys = path.map(String);
  if (input !== undefined) return { kind: "value", keys, schema: schemaAt(keys) };
  const key = keys.pop() ?? "";
  return { kind: "missing", key, keys, schema: schemaAt(keys) };
}

/** zod leaves a mapping's unknown keys out while one of its values is wrong. */
function unknownKeys(value: unknown, schema: Schema, keys: readonly string[]): Violation[] {
  return Object.entries(schema.type === "object" && typeof value === "object" ? (value ?? {}) : {}).flatMap(
    ([key, inner]): Violation[] => {
      const under = schemaUnder(schema, key);
      return under ? unknownKeys(inner, under, [...keys, key]) : [{ kind: "unknown", key, keys, schema }];
    },
  );
}

export function violationsOf(value: unknown): Violation[] {
  // An agent that has no manifest need not load zod.
  const { fromJSONSchema } = require("zod") as typeof Zod;
  const { error } = fromJSONSchema(manifestSchema() as never).safeParse(value, { reportInput: true });
  const issues = error?.issues.filter(({ code }) => code !== "unrecognized_keys") ?? [];
  const onePerPlace = new Map(issues.map((issue) => [JSON.stringify(issue.path), violationOf(issue)]));
  return [...onePerPlace.values(), ...unknownKeys(value, manifestSchema(), [])];
}
