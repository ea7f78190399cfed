// Two bytes on the wire can decode to an object of hundreds, so a message's size does not bound its memory.
import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { StructSchema } from "@bufbuild/protobuf/wkt";
import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";
import { countJson } from "../../files/json-objects.js";
import { recursionLimitOf } from "./struct.js";

/** A request may have this many texts in lists for each object. Two million would fit, and take half a second to decode. */
const ENTRIES_AN_OBJECT = 8;

class CountingReader extends BinaryReader {
  entriesLeft = 0;
}

/** What the count needs to know of a message, or of a map's entry. */
type Layout = Map<number, Slot>;

interface Slot {
  readonly name: string;
  /** The decoder reads a field by its type whatever its tag says, so a wrong tag would hide objects from the count. */
  readonly types: readonly WireType[];
  readonly isList?: boolean;
  /** Unset for text and numbers. */
  readonly inner?: Layout;
  /** The decoder merges a repeat by converting all of the payload again, which takes quadratic time. */
  readonly once?: boolean;
}

const layouts = new WeakMap<DescMessage, Layout>();
const withPayload = new WeakMap<DescMessage, boolean>();

/** Whether a message has free JSON at any depth, each of whose values decodes to objects of its own. */
function holdsPayload(schema: DescMessage): boolean {
  let holds = withPayload.get(schema);
  if (holds === undefined) {
    const reached = new Set([schema]);
    for (const { fields } of reached) for (const { message } of fields) if (message) reached.add(message);
    holds = [...reached].some(({ typeName }) => typeName === StructSchema.typeName);
    withPayload.set(schema, holds);
  }
  return holds;
}

function wireTypeOf(scalar: ScalarType | undefined): WireType {
  const name = scalar === undefined ? "enum" : ScalarType[scalar];
  if (/STRING|BYTES/.test(name)) return WireType.LengthDelimited;
  if (/DOUBLE|FIXED64/.test(name)) return WireType.Bit64;
  return /FLOAT|FIXED32/.test(name) ? WireType.Bit32 : WireType.Varint;
}

function slotOf(field: DescField): Slot {
  const { name, message, scalar, fieldKind } = field;
  const type = message ? WireType.LengthDelimited : wireTypeOf(scalar);
  // A list of numbers may be packed.
  const types = fieldKind === "list" ? [type, WireType.LengthDelimited] : [type];
  const value = { name, types, isList: fieldKind === "list", inner: message && layoutOf(message) };
  if (fieldKind !== "map") return { ...value, once: fieldKind === "message" && holdsPayload(message) };
  const key = { name, types: [wireTypeOf(field.mapKey)] };
  return { name, types: [WireType.LengthDelimited], inner: new Map<number, Slot>().set(1, key).set(2, value) };
}

function layoutOf(schema: DescMessage): Layout {
  let layout = layouts.get(schema);
  if (!layout) {
    layout = new Map();
    // A message may hold its own kind.
    layouts.set(schema, layout);
    for (const field of schema.fields) layout.set(field.number, slotOf(field));
  }
  return layout;
}

/** Counts nested messages, map entries and unknown fields up to `end`, and stops once past `most`. */
function countIn(layout: Layout, reader: CountingReader, end: number, most: number, depthLeft: number): number {
  if (depthLeft < 0) throw new Error("maximum recursion depth reached");
  let count = 0;
  let seen: Slot[] | undefined;
  while (reader.pos < end && count <= most) {
    const [number, type] = reader.tag();
    const slot = layout.get(number);
    if (slot && !slot.types.includes(type)) throw new Error(`${slot.name} has the wrong wire type`);
    if (slot?.once) {
      if (seen?.includes(slot)) throw new Error(`${slot.name} is given twice`);
      seen = [...(seen ?? []), slot];
    }
    if (!slot || slot.inner) count++;
    else if (slot.isList && --reader.entriesLeft < 0) return Infinity;
    if (slot?.inner) {
      const length = reader.uint32();
      count += countIn(slot.inner, reader, reader.pos + length, most - count, depthLeft - 1);
    } else reader.skip(type, number);
  }
  return count;
}

function isListOfMessages({ fieldKind, message }: DescField): boolean {
  return fieldKind === "list" && message !== undefined;
}

/** The messages in a request's own lists, such as a fleet file's agents. These are the dearest to decode. */
function topEntriesIn(schema: DescMessage, content: Uint8Array | string): number {
  let entries = 0;
  if (typeof content === "string") {
    for (const value of Object.values(JSON.parse(content) ?? {}))
      if (Array.isArray(value) && typeof value[0] === "object") entries += value.length;
    return entries;
  }
  for (const [reader, layout] = [new BinaryReader(content), layoutOf(schema)]; reader.pos < reader.len; ) {
    const [number, type] = reader.tag();
    const slot = layout.get(number);
    if (slot?.isList && slot.inner) entries++;
    reader.skip(type, number);
  }
  return entries;
}

function tooManyEntries(schema: DescMessage, content: Uint8Array | string, limits: Limits): Rejection | undefined {
  const most = Math.max(limits.entriesPerFleetFile, limits.batchSize);
  const entries = topEntriesIn(schema, content);
  if (entries <= most) return undefined;
  const message = `the request has ${entries} entries, and one call takes ${most}; split it, or raise --entries-per-fleet-file`;
  return new Rejection("MESSAGE_TOO_LARGE", message, { limit: String(most) });
}

/** Why a request is not to be decoded, if it holds too many objects. Throws if its bytes cannot be counted. */
export function excessOf(schema: DescMessage, content: Uint8Array | string, limits: Limits): Rejection | undefined {
  const payload = holdsPayload(schema);
  // No payload has more objects than it has bytes as JSON.
  const most = limits.objectsPerMessage + (payload ? limits.payloadBytes : 0);
  const mayHaveMany = content.length > 2 * limits.entriesPerFleetFile && schema.fields.some(isListOfMessages);
  let count = 0;
  if (typeof content !== "string") {
    if (payload || content.length > most) {
      const reader = new CountingReader(content);
      reader.entriesLeft = ENTRIES_AN_OBJECT * limits.objectsPerMessage;
      count = countIn(layoutOf(schema), reader, content.length, most, 2 * recursionLimitOf(limits));
    }
  } else if (content.length > most) {
    const { objects, commas } = countJson(content);
    count = payload ? objects + commas : Math.max(objects, commas / ENTRIES_AN_OBJECT);
  }
  if (count <= most) return mayHaveMany ? tooManyEntries(schema, content, limits) : undefined;
  return new Rejection(
    "MESSAGE_TOO_LARGE",
    `the request holds more than ${most} objects; send less in one call, or raise --objects-per-message`,
    { limit: String(most) },
  );
}
