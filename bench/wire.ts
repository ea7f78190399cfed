// Reads single fields of a message, since decoding all of it would load the generator as much as the server.
import { BinaryReader } from "@bufbuild/protobuf/wire";

/** A reader that stands at the field's first value. */
export function seek(message: Uint8Array, field: number): BinaryReader | undefined {
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === field) return reader;
    reader.skip(type);
  }
  return undefined;
}

/** Each value of a repeated field of messages. */
export function repeated(message: Uint8Array, field: number): Uint8Array[] {
  const values: Uint8Array[] = [];
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === field) values.push(reader.bytes());
    else reader.skip(type);
  }
  return values;
}

/** The encoding of a string or message field. A message is its fields' encodings, joined. */
export function delimited(field: number, value: Uint8Array): Buffer {
  const head: number[] = [];
  for (let rest of [(field << 3) | 2, value.length]) {
    for (; rest > 0x7f; rest >>>= 7) head.push((rest & 0x7f) | 0x80);
    head.push(rest);
  }
  const bytes = Buffer.allocUnsafe(head.length + value.length);
  bytes.set(head);
  bytes.set(value, head.length);
  return bytes;
}
