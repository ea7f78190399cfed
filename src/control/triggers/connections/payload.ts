// JSON.parse cannot pause, and takes seconds over the largest events. So a scan finds where the text can be cut, and
// JSON.parse reads each piece with the brackets that it lacks.
import { randomUUID } from "node:crypto";
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { mayBeRounded } from "../../../core/large-numbers.js";
import { Rejection } from "../../../core/rejection.js";
import type { Sliced } from "../../../core/slices.js";

const PIECE_BYTES = 16 * 1024;
/** 25 MiB of `{},` would take over 500 MB once parsed. A real event has dozens of bytes for each object and key. */
const MOST_OBJECTS = 1_000_000;
const MOST_KEYS = 1_000_000;
/** Listing an object's keys cannot pause either. */
const MOST_KEYS_EACH = 100_000;
const MOST_LEVELS = 100_000;

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN, CLOSE, LOWER_E, UPPER_E] =
  Buffer.from('"\\,:[]{}eE');
const IN_NUMBER = new Uint8Array(256);
for (const byte of Buffer.from("0123456789+-.eE")) IN_NUMBER[byte] = 1;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
/** No number of fewer digits, and without an exponent, is beyond 2^53. */
const SAFE_DIGITS = 15;

function isUnsafe(token: string): boolean {
  const value = Number(token);
  return /[.eE]/.test(token) ? mayBeRounded(value) || Math.abs(value) === Infinity : !Number.isSafeInteger(value);
}

function tooMany(most: number, what: string): Rejection {
  const message = `the payload holds more than ${most} ${what}; send less`;
  return new Rejection("MESSAGE_TOO_LARGE", message, { limit: String(most) });
}

/** An object or a list that has not been closed yet. */
interface Level {
  readonly isList: boolean;
  readonly opened: number;
  keys: number;
  /** Where its unread text begins. */
  from: number;
  /** Set once a cut has fallen inside it. */
  value?: JsonObject | JsonValue[];
}

class Reader {
  at = 0;
  /** The whole text is read as the one item of a list. */
  readonly #levels: Level[] = [{ isList: true, opened: -1, keys: 0, from: 0, value: [] }];
  /** Stands in a piece for what lies outside it. */
  readonly #gap = randomUUID();
  /** Where each unread number that a double could round begins and ends. Node 20 shows a reviver no source text. */
  readonly #unsafe: number[] = [];
  #cut = 0;
  #inText = false;
  #afterColon = false;
  #objects = 0;
  #keys = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly pieceBytes: number,
  ) {}

  scan(): void {
    const { bytes } = this;
    const end = Math.min(bytes.length, this.at + this.pieceBytes);
    let { at } = this;
    for (; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte === QUOTE) this.#inText = !this.#inText;
      else if (this.#inText) at += Number(byte === BACKSLASH);
      else if (IN_NUMBER[byte]) at = this.#number(at) - 1;
      else if (byte === COLON) this.#key();
      else if (byte === COMMA) this.#comma(at);
      else if (byte === OPEN || byte === OPEN_LIST) this.#open(at, byte === OPEN_LIST);
      else if (byte === CLOSE || byte === CLOSE_LIST) this.#close(at, byte === CLOSE_LIST);
    }
    this.at = at;
  }

  finish(): JsonValue | undefined {
    const [root, unclosed] = this.#levels as [Level, Level?];
    if (this.#cut === 0) return JSON.parse(this.#text(0, this.bytes.length));
    if (unclosed) throw new SyntaxError("it ends too early");
    this.#read(root, this.bytes.length);
    const values = root.value as JsonValue[];
    return values.length === 1 ? values[0] : undefined;
  }

  get #top(): Level {
    return this.#levels.at(-1) as Level;
  }

  #number(start: number): number {
    const { bytes } = this;
    let [end, hasExponent] = [start, false];
    for (; IN_NUMBER[bytes[end] ?? 0]; end++)
      hasExponent ||= end > start && (bytes[end] === LOWER_E || bytes[end] === UPPER_E);
    if ((end - start <= SAFE_DIGITS && !hasExponent) || !(this.#afterColon || this.#top.isList)) return end;
    const token = bytes.toString("latin1", start, end);
    if (NUMBER.test(token) && isUnsafe(token)) this.#unsafe.push(start, end);
    if (this.#unsafe.length > 2 * this.pieceBytes) throw new SyntaxError("its numbers have no commas between them");
    return end;
  }

  #key(): void {
    this.#afterColon = true;
    if (++this.#keys > MOST_KEYS) throw tooMany(MOST_KEYS, "keys");
    if (++this.#top.keys > MOST_KEYS_EACH) throw tooMany(MOST_KEYS_EACH, "keys in one object");
  }

  #open(at: number, isList: boolean): void {
    if (++this.#objects > MOST_OBJECTS) throw tooMany(MOST_OBJECTS, "objects and arrays");
    if (this.#levels.length > MOST_LEVELS) throw tooMany(MOST_LEVELS, "levels");
    this.#afterColon = false;
    this.#levels.push({ isList, opened: at, keys: 0, from: at + 1 });
    if (at - this.#cut > this.pieceBytes) this.#cutAt(at);
  }

  #comma(at: number): void {
    this.#afterColon = false;
    if (at - this.#cut <= this.pieceBytes) return;
    this.#cutAt(at);
    if (this.#read(this.#top, at) === 0) throw new SyntaxError(`there is no value before the comma at byte ${at}`);
  }

  #close(at: number, isList: boolean): void {
    const level = this.#top;
    if (level.isList !== isList || level.opened < 0) throw new SyntaxError(`the bracket at byte ${at} closes nothing`);
    this.#levels.pop();
    if (!level.value) return;
    this.#read(level, at);
    this.#top.from = at + 1;
  }

  /** Makes a value for each open level, and reads all that comes before the innermost. */
  #cutAt(at: number): void {
    const levels = this.#levels;
    for (let depth = levels.findLastIndex(({ value }) => value) + 1; depth < levels.length; depth++) {
      const level = levels[depth] as Level;
      level.value = level.isList ? [] : {};
      this.#read(levels[depth - 1] as Level, level.opened, level.value);
    }
    this.#cut = at;
  }

  /** Adds a level's members up to `end`, where `child` begins if there is one. Returns how many the piece had. */
  #read(level: Level, end: number, child?: JsonValue): number {
    const { isList, opened, from, value } = level;
    const gap = `"${this.#gap}"`;
    const earlier = from === opened + 1 ? "" : isList ? gap : `${gap}:null`;
    const members = earlier + this.#text(from, end) + (child ? gap : "");
    const piece: JsonObject | JsonValue[] = JSON.parse(isList ? `[${members}]` : `{${members}}`);
    const filled = (member: JsonValue): JsonValue => (child && member === this.#gap ? child : member);
    level.from = end;
    if (Array.isArray(piece)) {
      for (const item of earlier ? piece.slice(1) : piece) (value as JsonValue[]).push(filled(item));
      return piece.length;
    }
    const entries = Object.entries(piece);
    // Assignment would take `__proto__` for the prototype.
    for (const [key, member] of entries)
      if (key !== this.#gap)
        Object.defineProperty(value, key, {
          value: filled(member),
          enumerable: true,
          writable: true,
          configurable: true,
        });
    return entries.length;
  }

  #text(from: number, end: number): string {
    const next = this.#unsafe.findIndex((at, index) => index % 2 === 0 && at >= end);
    const edges = [from, ...this.#unsafe.splice(0, next < 0 ? Infinity : next), end];
    return edges
      .slice(1)
      .map((edge, at) => this.bytes.toString("utf8", edges[at], edge))
      .join('"');
  }
}

/** An event's JSON. A task's input holds numbers as doubles, so an integer too large for one becomes its digits as text. */
export function* parsePayload(bytes: Buffer, pieceBytes = PIECE_BYTES): Sliced<JsonObject> {
  const reader = new Reader(bytes, pieceBytes);
  let cause = "it is another kind of value";
  try {
    for (; reader.at < bytes.length; yield) reader.scan();
    const value = reader.finish();
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    cause = bytes.length > pieceBytes ? `its syntax is wrong near byte ${reader.at}` : error.message;
  }
  throw new Rejection("MALFORMED_REQUEST", `the payload is not a JSON object: ${cause}`);
}
