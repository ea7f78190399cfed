// Arguments that are fields of the contract take their names and types from it. A tool only picks them, and describes
// them for a model, which knows nothing of the RPCs and status codes that the contract's comments speak of.
import { type DescField, type DescMessage, type MessageShape, ScalarType } from "@bufbuild/protobuf";
import { z } from "zod";

type SnakeCase<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${SnakeCase<Rest>}`
  : "";

/** A message's fields under their proto names. Only those that JSON writes as they are keep their type. */
type Fields<Schema extends DescMessage, Shape = Omit<MessageShape<Schema>, `$${string}`>> = {
  [Key in keyof Shape as SnakeCase<Key>]-?: Shape[Key] extends string | number | boolean | string[]
    ? Shape[Key]
    : unknown;
};

const SCALARS: Partial<Record<ScalarType, z.ZodType>> = {
  [ScalarType.STRING]: z.string(),
  [ScalarType.BOOL]: z.boolean(),
  [ScalarType.INT32]: z.int32(),
  [ScalarType.DOUBLE]: z.number(),
};

const WELL_KNOWN: Readonly<Record<string, z.ZodType>> = {
  // Their text is checked when the message is read, which gives a better remedy than a pattern would.
  "google.protobuf.Duration": z.string(),
  "google.protobuf.Timestamp": z.string(),
  "google.protobuf.Struct": z.record(z.string(), z.unknown()),
  "google.protobuf.Value": z.unknown(),
};

function objectOf(fields: readonly DescField[]): z.ZodType {
  return z.strictObject(Object.fromEntries(fields.map((field) => [field.name, typeOf(field)])));
}

/** A nested message is given whole, with one member of its oneof. */
function messageType({ typeName, fields }: DescMessage): z.ZodType {
  const known = WELL_KNOWN[typeName];
  if (known) return known;
  const always = fields.filter(({ oneof }) => !oneof);
  const choices = fields.filter(({ oneof }) => oneof).map((choice) => objectOf([...always, choice]));
  return choices.length > 0 ? z.union(choices) : objectOf(always);
}

function typeOf(field: DescField): z.ZodType {
  const value = field.message ? messageType(field.message) : field.scalar && SCALARS[field.scalar];
  if (!value) throw new Error(`no tool can take ${field}`);
  if (field.fieldKind === "map") return z.record(z.string(), value);
  if (field.fieldKind !== "list") return value;
  // The contract cannot tell an empty list from none, and work needs at least one capability.
  return field.name === "required_capabilities" ? z.array(value).min(1) : z.array(value);
}

function shapeOf(schema: DescMessage, descriptions: Record<string, string>, optional: boolean): object {
  const entries = Object.entries(descriptions).map(([name, description]) => {
    const field = schema.fields.find((candidate) => candidate.name === name);
    if (!field) throw new Error(`${schema.typeName} has no field ${name}`);
    return [name, (optional ? typeOf(field).optional() : typeOf(field)).describe(description)];
  });
  return Object.fromEntries(entries);
}

export function requiredFields<Schema extends DescMessage, Name extends keyof Fields<Schema> & string>(
  schema: Schema,
  descriptions: Record<Name, string>,
) {
  return shapeOf(schema, descriptions, false) as { [Key in Name]: z.ZodType<Fields<Schema>[Key]> };
}

export function optionalFields<Schema extends DescMessage, Name extends keyof Fields<Schema> & string>(
  schema: Schema,
  descriptions: Record<Name, string>,
) {
  return shapeOf(schema, descriptions, true) as { [Key in Name]: z.ZodOptional<z.ZodType<Fields<Schema>[Key]>> };
}
