import { createRequire } from "node:module";
import type { ErrorObject, ValidateFunction } from "ajv";

/** The keywords of the published schema that reading and error messages draw on. */
export interface Schema {
  readonly description: string;
  readonly type: string | readonly string[];
  readonly exclusiveMinimum?: number;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly patternProperties?: Readonly<Record<string, Schema>>;
}

const require = createRequire(import.meta.url);
let validate: ValidateFunction | undefined;

export function manifestSchema(): Schema {
  return require("caproute/manifest.schema.json");
}

export function schemaUnder({ properties = {}, patternProperties = {} }: Schema, key: string): Schema | undefined {
  if (Object.hasOwn(properties, key)) return properties[key];
  return Object.entries(patternProperties).find(([pattern]) => new RegExp(pattern, "u").test(key))?.[1];
}

export function violationsOf(value: unknown): ErrorObject[] {
  // Loaded on first use, so that other commands and agents without a manifest do not pay for it.
  const { Ajv }: typeof import("ajv") = require("ajv");
  validate ??= new Ajv({ allErrors: true, verbose: true, allowUnionTypes: true }).compile(manifestSchema());
  return validate(value) ? [] : (validate.errors ?? []);
}
