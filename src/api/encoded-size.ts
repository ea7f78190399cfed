import type { DescField, DescMessage } from "@bufbuild/protobuf";
import { StructSchema, ValueSchema } from "@bufbuild/protobuf/wkt";

/** Enough for field numbers up to 2,047. */
const TAG_BYTES = 2;
const NUMBER_BYTES = 10;

type Fields = Readonly<Record<string, unknown>>;

function withTagAndLength(bytes: number): number {
  return TAG_BYTES + (bytes < 128 ? 1 : 5) + bytes;
}

function scalarSize(value: unknown): number {
  if (typeof value === "string") return withTagAndLength(Buffer.byteLength(value));
  if (value instanceof Uint8Array) return withTagAndLength(value.length);
  return TAG_BYTES + (typeof value === "boolean" || value === null ? 1 : NUMBER_BYTES);
}

/** In a Struct, each value has a message of its own around it. */
function jsonSize(value: unknown): number {
  if (typeof value !== "object" || value === null) return withTagAndLength(scalarSize(value));
  let bytes = 0;
  if (Array.isArray(value)) for (const item of value) bytes += jsonSize(item);
  else for (const [key, inner] of Object.entries(value)) bytes += withTagAndLength(scalarSize(key) + jsonSize(inner));
  return withTagAndLength(withTagAndLength(bytes));
}

function valueSize({ message, parent }: DescField, value: unknown): number {
  if (!message) return scalarSize(value);
  // protobuf-es holds a Struct as plain JSON, except inside a Value.
  if (message.typeName === StructSchema.typeName && parent.typeName !== ValueSchema.typeName) return jsonSize(value);
  return withTagAndLength(encodedSizeAtMost(message, value as object));
}

function valueIn(field: DescField, message: Fields): unknown {
  if (!field.oneof) return message[field.localName];
  const chosen = message[field.oneof.localName] as { case?: string; value?: unknown } | undefined;
  return chosen?.case === field.localName ? chosen.value : undefined;
}

/** Never less than a message's size in binary, and found without encoding it, which is left to the adapter. */
export function encodedSizeAtMost(schema: DescMessage, message: object): number {
  let bytes = 0;
  for (const field of schema.fields) {
    const value = valueIn(field, message as Fields);
    if (value === undefined) continue;
    if (field.fieldKind === "list") for (const item of value as unknown[]) bytes += valueSize(field, item);
    else if (field.fieldKind !== "map") bytes += valueSize(field, value);
    else
      for (const [key, inner] of Object.entries(value as Fields))
        bytes += withTagAndLength(scalarSize(key) + valueSize(field, inner));
  }
  return bytes;
}
