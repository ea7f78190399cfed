import type { DescField, DescMessage } from "@bufbuild/protobuf";
import { spellingHint } from "../files/spelling.js";
import { type CaprouteError, invalidOption } from "./error.js";
import { PROTO_KEY } from "./payload.js";

/** The keys of an options type at run time. A table that lacks one, or has another, does not compile. */
export type Keys<Options> = { readonly [Key in keyof Required<Options>]: true };

function unknownKey(path: string, key: string, kind: string, known: readonly string[]): CaprouteError {
  return invalidOption(path + key, `is not ${kind}; ${spellingHint(key, known)}`);
}

/** Plain JavaScript has no compiler to find a typo, and a dropped `excludedAgents` would widen the request. */
export function checkOptions<Options>(options: Options | undefined, known: Keys<NoInfer<Options>>): void {
  if (options === undefined) return;
  if (typeof options !== "object" || options === null) throw invalidOption("options", "is not an object");
  for (const key in options) if (!Object.hasOwn(known, key)) throw unknownKey("", key, "an option", Object.keys(known));
}

function checkPayloadKeys(payload: object, path: string): void {
  const reached = new Set([payload]);
  for (const holder of reached) {
    if (Object.hasOwn(holder, "__proto__")) throw invalidOption(path, PROTO_KEY);
    for (const inner of Object.values(holder)) if (typeof inner === "object" && inner !== null) reached.add(inner);
  }
}

function checkValue(field: DescField, value: unknown, path: string): void {
  if (value === undefined || value === null) return;
  // Text is iterable, so it would be sent as a list of its characters.
  if (field.fieldKind === "list" && !Array.isArray(value)) throw invalidOption(path, "is not an array; put it in one");
  const { message } = field;
  if (!message) return;
  // A Struct is given as plain JSON, whose keys are the caller's own.
  if (message.typeName === "google.protobuf.Struct") checkPayloadKeys(value, path);
  else if (field.fieldKind === "message") checkFields(message, value, `${path}.`);
  else for (const [at, item] of Object.entries(value)) checkFields(message, item, `${path}[${at}].`);
}

/** The same for a message of the contract, at any depth, because protobuf-es also drops what it does not know. */
export function checkFields(schema: DescMessage, message: unknown, path = ""): void {
  if (message === undefined) return;
  if (typeof message !== "object" || message === null)
    throw invalidOption(path.slice(0, -1) || "request", `is not an object; give the fields of ${schema.name}`);
  for (const [key, value] of Object.entries(message)) {
    if (key === "$typeName" || key === "$unknown") continue;
    const member = schema.members.find(({ localName }) => localName === key);
    if (!member) {
      const known = schema.members.map(({ localName }) => localName);
      throw unknownKey(path, key, `a field of ${schema.name}`, known);
    }
    if (member.kind === "field") checkValue(member, value, path + key);
    else if (value?.case !== undefined) {
      const chosen = member.fields.find(({ localName }) => localName === value.case);
      const cases = member.fields.map(({ localName }) => localName);
      if (!chosen) throw unknownKey(`${path}${key}.`, String(value.case), "a case", cases);
      checkValue(chosen, value.value, `${path}${key}.value`);
    }
  }
}
