import { type DescEnum, type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { COMMENTS } from "../../gen/comments.js";

export type JsonSchema = Readonly<Record<string, unknown>>;
type NamedType = DescMessage | DescEnum;

const INT32 = { type: "integer", format: "int32", minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };
const UINT32 = { type: "integer", format: "int64", minimum: 0, maximum: 2 ** 32 - 1 };
// The server writes 64 bits as a string, and reads either form.
const INT64 = { type: ["string", "integer"], format: "int64", pattern: "^-?[0-9]+$" };
const UINT64 = { type: ["string", "integer"], pattern: "^[0-9]+$", minimum: 0 };
const REAL = { anyOf: [{ type: "number" }, { type: "string", enum: ["NaN", "Infinity", "-Infinity"] }] };

const SCALARS: Readonly<Record<ScalarType, JsonSchema>> = {
  [ScalarType.STRING]: { type: "string" },
  [ScalarType.BOOL]: { type: "boolean" },
  [ScalarType.BYTES]: { type: "string", contentEncoding: "base64" },
  [ScalarType.INT32]: INT32,
  [ScalarType.SINT32]: INT32,
  [ScalarType.SFIXED32]: INT32,
  [ScalarType.UINT32]: UINT32,
  [ScalarType.FIXED32]: UINT32,
  [ScalarType.INT64]: INT64,
  [ScalarType.SINT64]: INT64,
  [ScalarType.SFIXED64]: INT64,
  [ScalarType.UINT64]: UINT64,
  [ScalarType.FIXED64]: UINT64,
  [ScalarType.FLOAT]: REAL,
  [ScalarType.DOUBLE]: REAL,
};

/** The types of the contract whose JSON is not an object of their fields. */
const WELL_KNOWN: Readonly<Record<string, JsonSchema>> = {
  "google.protobuf.Timestamp": { type: "string", format: "date-time" },
  "google.protobuf.Duration": { type: "string", pattern: "^-?[0-9]+(\\.[0-9]{1,9})?s$", examples: ["30s"] },
  "google.protobuf.Struct": { type: "object", additionalProperties: true },
  "google.protobuf.Value": { description: "Any JSON value." },
};

export function reference(name: string): JsonSchema {
  return { $ref: `#/components/schemas/${name}` };
}

function shapeOf(field: DescField): JsonSchema {
  const value = field.scalar === undefined ? reference((field.message ?? field.enum).typeName) : SCALARS[field.scalar];
  if (field.fieldKind === "list") return { type: "array", items: value };
  return field.fieldKind === "map" ? { type: "object", additionalProperties: value } : value;
}

function fieldSchema(field: DescField): JsonSchema {
  return { ...shapeOf(field), description: COMMENTS[`${field.parent.typeName}.${field.name}`] };
}

function enumSchema({ typeName, values }: DescEnum): JsonSchema {
  const meanings = values.map(({ name }) => `- \`${name}\`: ${COMMENTS[`${typeName}.${name}`]}`);
  const description = [COMMENTS[typeName], "", ...meanings].join("\n");
  return { type: "string", description, enum: values.map(({ name }) => name) };
}

/** Each member of a oneof forbids the others. */
function exclusions(message: DescMessage): Record<string, JsonSchema> {
  const entries = message.oneofs.flatMap(({ fields }) =>
    fields.map((field): [string, JsonSchema] => {
      const others = fields.filter((other) => other !== field).map((other) => [other.jsonName, false]);
      return [field.jsonName, { properties: Object.fromEntries(others) }];
    }),
  );
  return Object.fromEntries(entries);
}

/** A type in the proto3 JSON mapping. Nothing is required, because JSON leaves out a field at its default. */
export function schemaOf(type: NamedType, closed: boolean): JsonSchema {
  if (type.kind === "enum") return enumSchema(type);
  return (
    WELL_KNOWN[type.typeName] ?? {
      type: "object",
      description: COMMENTS[type.typeName],
      properties: Object.fromEntries(type.fields.map((field) => [field.jsonName, fieldSchema(field)])),
      ...(type.oneofs.length > 0 && { dependentSchemas: exclusions(type) }),
      ...(closed && { additionalProperties: false }),
    }
  );
}

/** The messages, and every type that their schemas refer to. */
export function typesWithin(messages: readonly DescMessage[]): Set<NamedType> {
  const found = new Set<NamedType>(messages);
  // Iterating a set also visits what is added meanwhile.
  for (const type of found) {
    if (type.kind === "enum" || type.typeName in WELL_KNOWN) continue;
    for (const field of type.fields) {
      const inner = field.message ?? field.enum;
      if (inner) found.add(inner);
    }
  }
  return found;
}
