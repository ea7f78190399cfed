import type { DescField, DescMessage, JsonObject, JsonValue } from "@bufbuild/protobuf";
import { type Struct, StructSchema, type Value, ValueSchema } from "@bufbuild/protobuf/wkt";
import { mayBeRounded, TOO_LARGE } from "../core/large-numbers.js";
import { invalid } from "../core/rejection.js";
import { pathStep, quote } from "../core/words.js";

// With the `u` flag, a surrogate matches only where it stands alone.
const UNSTORABLE = /[\0\p{Surrogate}]/u;

interface Fault {
  readonly path: string;
  readonly problem: string;
}

const BAD_TEXT: Fault = { path: "", problem: "holds a NUL or a lone surrogate, which cannot be stored; remove it" };
const BAD_NUMBER: Fault = { path: "", problem: TOO_LARGE };

export function isStorable(text: string): boolean {
  return !UNSTORABLE.test(text);
}

function faultInText(text: string): Fault | undefined {
  return isStorable(text) ? undefined : BAD_TEXT;
}

function under(step: string, { path, problem }: Fault): Fault {
  return { path: step + path, problem };
}

/** Searches a list or a map, with its keys. */
function faultAmong<Item>(
  items: readonly Item[] | Readonly<Record<string, Item>>,
  faultIn: (item: Item) => Fault | undefined,
  stepTo: (key: string) => string = pathStep,
): Fault | undefined {
  for (const [key, item] of Array.isArray(items) ? items.entries() : Object.entries(items)) {
    if (typeof key === "string" && !isStorable(key)) return BAD_TEXT;
    const fault = faultIn(item);
    if (fault) return under(typeof key === "string" ? stepTo(key) : pathStep(key), fault);
  }
  return undefined;
}

function faultInJson(value: JsonValue): Fault | undefined {
  if (typeof value === "string") return faultInText(value);
  if (typeof value === "number") return mayBeRounded(value) ? BAD_NUMBER : undefined;
  return typeof value === "object" && value !== null ? faultAmong<JsonValue>(value, faultInJson) : undefined;
}

function faultInValue({ kind }: Value): Fault | undefined {
  if (kind.case === "structValue") return faultAmong((kind.value as Struct).fields, faultInValue);
  if (kind.case === "listValue") return faultAmong(kind.value.values, faultInValue);
  return faultInJson(kind.value ?? null);
}

function faultInElement({ message }: DescField, value: unknown): Fault | undefined {
  if (!message) return typeof value === "string" ? faultInText(value) : undefined;
  // protobuf-es gives a Struct field as plain JSON.
  if (message.typeName === StructSchema.typeName) return faultInJson(value as JsonObject);
  if (message.typeName === ValueSchema.typeName) return faultInValue(value as Value);
  return faultInMessage(message, value as object);
}

function faultInField(field: DescField, value: unknown): Fault | undefined {
  if (field.fieldKind !== "list" && field.fieldKind !== "map") return faultInElement(field, value);
  if (Array.isArray(value) && value.length === 0) return undefined;
  return faultAmong(
    value as Record<string, unknown>,
    (item) => faultInElement(field, item),
    (key) => `[${quote(key)}]`,
  );
}

/** Goes by the schema, since a user's own JSON or labels may have any key that a message has, `$typeName` too. */
function faultInMessage(schema: DescMessage, message: object): Fault | undefined {
  const values = message as Record<string, unknown>;
  for (const field of schema.fields) {
    const choice = field.oneof && (values[field.oneof.localName] as { case?: string; value?: unknown });
    const value = choice ? choice.case === field.localName && choice.value : values[field.localName];
    const fault = value ? faultInField(field, value) : undefined;
    if (fault) return under(`.${field.name}`, fault);
  }
  return undefined;
}

function refuse(fault: Fault | undefined): void {
  if (fault) throw invalid(fault.path.replace(/^\./, "").slice(0, 200) || "request", fault.problem);
}

/**
 * Refuses a request with text that would fail the turn that it shares, or a number that may have been rounded on its
 * way. Only what comes in is checked, so that a stored task or trigger with such a number goes on working.
 */
export function checkStorable(schema: DescMessage, request: object): void {
  refuse(faultInMessage(schema, request));
}

/** The same for a tool's arguments. */
export function checkStorableJson(values: JsonObject): void {
  refuse(faultInJson(values));
}
