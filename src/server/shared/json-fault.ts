import {
  type DescField,
  type DescMessage,
  fromJson,
  type JsonObject,
  type JsonValue,
  ScalarType,
} from "@bufbuild/protobuf";
import { oneOf } from "../../api/fields.js";
import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { spellingHint } from "../../files/spelling.js";

const WELL_KNOWN_FORMS: Readonly<Record<string, string>> = {
  "google.protobuf.Duration": 'seconds as text, such as "90s"',
  "google.protobuf.Timestamp": 'an RFC 3339 time, such as "2030-01-31T09:00:00Z"',
  "google.protobuf.Struct": "an object",
  "google.protobuf.Value": "a JSON value",
};

function isObject(value: JsonValue): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function formOf({ enum: values, message, scalar }: DescField): string {
  if (values) return oneOf(values);
  if (message) return WELL_KNOWN_FORMS[message.typeName] ?? "an object";
  if (scalar === ScalarType.STRING) return "text, in valid Unicode";
  return scalar === ScalarType.BOOL ? "true or false" : "a whole number that fits 32 bits";
}

function wrong(path: string, value: JsonValue, form: string): Rejection {
  const shown = typeof value === "string" ? quote(value) : JSON.stringify(value).slice(0, 80);
  return new Rejection("MALFORMED_REQUEST", `${path} is ${shown}; give ${form}`, { field: path });
}

function faultInField(field: DescField, value: JsonValue, path: string, recursionLimit: number): Rejection | undefined {
  const isRefused = (candidate: JsonValue): boolean => {
    try {
      fromJson(field.parent, { [field.name]: candidate }, { recursionLimit });
      return false;
    } catch {
      return true;
    }
  };
  const faultInValue = (inner: JsonValue, at: string): Rejection | undefined =>
    field.message && !(field.message.typeName in WELL_KNOWN_FORMS) && isObject(inner)
      ? faultInMessage(field.message, inner, recursionLimit, `${at}.`)
      : wrong(at, inner, formOf(field));

  if (!isRefused(value)) return undefined;
  if (field.fieldKind === "list") {
    if (!Array.isArray(value)) return wrong(path, value, "a list");
    const at = value.findIndex((inner) => isRefused([inner]));
    return at < 0 ? undefined : faultInValue(value[at] ?? null, `${path}[${at}]`);
  }
  if (field.fieldKind !== "map") return faultInValue(value, path);
  if (!isObject(value)) return wrong(path, value, "an object");
  const entry = Object.entries(value).find(([key, inner]) => isRefused({ [key]: inner }));
  return entry && faultInValue(entry[1], `${path}[${quote(entry[0])}]`);
}

/** Finds the field over which protobuf-es refused a request, since its own message gives no path and no remedy. */
export function faultInMessage(
  schema: DescMessage,
  json: JsonValue,
  recursionLimit: number,
  prefix = "",
): Rejection | undefined {
  if (!isObject(json)) return wrong("request", json, "an object");
  for (const [key, value] of Object.entries(json)) {
    const field = schema.fields.find(({ name, jsonName }) => key === name || key === jsonName);
    if (!field) {
      const hint = spellingHint(
        key,
        schema.fields.map(({ name }) => name),
      );
      const path = prefix + key;
      return new Rejection("MALFORMED_REQUEST", `field ${quote(path)} is unknown; ${hint}`, { field: path });
    }
    const fault = faultInField(field, value, prefix + field.name, recursionLimit);
    if (fault) return fault;
  }
  return undefined;
}
