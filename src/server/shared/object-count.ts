import type { DescField, DescMessage } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";

// Two bytes on the wire can decode to an object of hundreds, so a message's size does not bound its memory.

const [QUOTE, BACKSLASH, BRACE, BRACKET] = Buffer.from('"\\{[');
const fieldTables = new WeakMap<DescMessage, Map<number, DescField>>();

function fieldOf(schema: DescMessage, number: number): DescField | undefined {
  const table = fieldTables.get(schema) ?? new Map(schema.fields.map((field) => [field.number, field]));
  fieldTables.set(schema, table);
  return table.get(number);
}

/** Counts nested messages, map entries and unknown fields, and stops once past `most`. */
export function countBinaryObjects(schema: DescMessage, bytes: Uint8Array, most: number): number {
  let count = 0;
  if (bytes.length === 0) return count;
  const reader = new BinaryReader(bytes);
  while (reader.pos < reader.len && count <= most) {
    const [number, type] = reader.tag();
    const field = fieldOf(schema, number);
    if (!field || field.message || field.fieldKind === "map") count++;
    if (field?.message && field.fieldKind !== "map" && type === WireType.LengthDelimited)
      count += countBinaryObjects(field.message, reader.bytes(), most - count);
    else reader.skip(type, number);
  }
  return count;
}

/** Counts the objects and arrays inside the outermost one. */
export function countJsonObjects(bytes: Uint8Array): number {
  let count = -1;
  let quoted = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) quoted = !quoted;
    else if (quoted && byte === BACKSLASH) at++;
    else if (!quoted && (byte === BRACE || byte === BRACKET)) count++;
  }
  return count;
}
