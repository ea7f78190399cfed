import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { isStorable } from "../../../api/storable.js";
import type { Limits } from "../../../core/limits.js";
import type { Sliced } from "../../../core/slices.js";
import { pointerOf } from "../events/pointer.js";

/** The key of an input that says what was cut from it or replaced, by JSON Pointer. */
export const CUT_KEY = "caproute_cut";

const MOST_NOTES = 32;
const MANY_KEYS = 16;
const POINTER_CHARACTERS = 200;
/** An object keeps this many keys for each item that a list keeps, and a text this many characters for each key. */
const RATIO = 16;

type Bounds = Pick<Limits, "payloadBytes" | "jsonDepth">;

interface Fitted {
  readonly json: JsonObject;
  readonly cut: boolean;
}

function storable(text: string): string {
  return isStorable(text) ? text : text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");
}

function beginning(text: string, length: number): string {
  return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
}

const listed = new WeakMap<JsonObject, string[]>();

/** Listing the keys of a huge object takes longer than a whole copy does. */
function keysOf(object: JsonObject): string[] {
  const keys = listed.get(object) ?? Object.keys(object);
  if (keys.length > MANY_KEYS) listed.set(object, keys);
  return keys;
}

/** One copy of some JSON, with every list, object and text held to a length. It gives up once it is over the limit. */
class Copy {
  readonly #notes = new Map<string, string>();
  readonly #path: string[] = [];
  #unlisted = 0;
  #left: number;

  constructor(
    private readonly length: number,
    private readonly bounds: Bounds,
  ) {
    this.#left = bounds.payloadBytes;
  }

  /** `fixed` is added as it is. */
  of(source: JsonObject, fixed: JsonObject): Fitted & { readonly fits: boolean } {
    const copied = { ...this.#object(source), ...fixed };
    const notes = Object.fromEntries(this.#notes);
    if (this.#unlisted > 0) notes.more = `${this.#unlisted} more changes are not listed`;
    const cut = this.#notes.size > 0;
    const json = cut ? { ...copied, [CUT_KEY]: notes } : copied;
    const fits = this.#left >= 0 && Buffer.byteLength(JSON.stringify(json)) <= this.bounds.payloadBytes;
    return { json, cut, fits };
  }

  #note(change: string): void {
    if (this.#notes.size === MOST_NOTES) {
      this.#unlisted++;
      return;
    }
    const steps = this.#path.map((step) => beginning(step, POINTER_CHARACTERS));
    const pointer = beginning(pointerOf(steps), POINTER_CHARACTERS);
    const earlier = this.#notes.get(pointer);
    if (!earlier?.includes(change)) this.#notes.set(pointer, earlier ? `${earlier}; ${change}` : change);
  }

  #child(step: string, value: JsonValue): JsonValue {
    this.#path.push(step);
    const copied = this.#value(value);
    this.#path.pop();
    return copied;
  }

  #value(value: JsonValue): JsonValue {
    this.#left -= 2;
    if (typeof value === "string") return this.#text(value);
    if (typeof value === "number" && !Number.isFinite(value)) return this.#null(`${value}, which JSON cannot hold`);
    if (typeof value !== "object" || value === null) return value;
    if (this.#path.length === this.bounds.jsonDepth) return this.#null(`what lay over ${this.bounds.jsonDepth} deep`);
    return Array.isArray(value) ? this.#list(value) : this.#object(value);
  }

  #null(original: string): null {
    this.#note(`null stands for ${original}`);
    return null;
  }

  #text(whole: string): string {
    const text = whole.length > this.length * RATIO ? beginning(whole, this.length * RATIO) : whole;
    this.#left -= text.length;
    if (this.#left < 0) return "";
    if (text.length < whole.length) this.#note(`kept the first ${text.length} of ${whole.length} characters`);
    if (!isStorable(text)) this.#note("U+FFFD stands for each NUL or lone surrogate");
    return storable(text);
  }

  #list(items: JsonValue[]): JsonValue[] {
    const count = Math.min(items.length, Math.ceil(this.length / RATIO));
    if (count < items.length) this.#note(`kept the first ${count} of ${items.length} items`);
    const copied: JsonValue[] = [];
    for (let at = 0; at < count && this.#left >= 0; at++) copied.push(this.#child(String(at), items[at] ?? null));
    return copied;
  }

  #object(object: JsonObject): JsonObject {
    const keys = keysOf(object);
    const count = Math.min(keys.length, this.length);
    if (count < keys.length) this.#note(`kept the first ${count} of ${keys.length} keys`);
    const copied: JsonObject = {};
    for (let at = 0; at < count && this.#left >= 0; at++) {
      const key = keys[at] ?? "";
      const name = this.#key(key, object, copied);
      if (name !== undefined) copied[name] = this.#child(name, object[key] ?? null);
    }
    return copied;
  }

  /** The name under which a key is copied, if it is. */
  #key(key: string, object: JsonObject, copied: JsonObject): string | undefined {
    if (key === "__proto__") return void this.#note("left out the key __proto__");
    if (key.length > this.length * RATIO) return void this.#note("left out a key that is too long");
    this.#left -= key.length;
    if (isStorable(key)) return key;
    const name = storable(key);
    if (Object.hasOwn(object, name) || Object.hasOwn(copied, name))
      return void this.#note("left out a key with a NUL or a lone surrogate");
    this.#note("U+FFFD stands for each NUL or lone surrogate in its keys");
    return name;
  }
}

/**
 * As much of an event as can be stored and sent on. One length holds for every list, object and text, and it is the
 * greatest that fits, so only the longest lose their ends. The result is over the limit only if `fixed` leaves no room.
 */
export function* fit(source: JsonObject, bounds: Bounds, fixed: JsonObject = {}): Sliced<Fitted> {
  const copy = (length: number) => new Copy(length, bounds).of(source, fixed);
  yield;
  const whole = copy(Infinity);
  if (whole.fits) return whole;
  let best = copy(0);
  // The search ends within a percent of the greatest length.
  for (let low = 0, high = bounds.payloadBytes * RATIO; high - low > Math.max(1, low / 100); ) {
    const length = Math.max(low + 1, Math.floor(Math.sqrt(Math.max(low, 1) * high)));
    yield;
    const attempt = copy(length);
    if (attempt.fits) [best, low] = [attempt, length];
    else high = length;
  }
  return best;
}
