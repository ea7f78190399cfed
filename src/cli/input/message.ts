import {
  type DescField,
  type DescMessage,
  fromJson,
  type JsonObject,
  type JsonValue,
  type MessageShape,
} from "@bufbuild/protobuf";
import { pathStep, quote } from "../../core/words.js";
import { faultAt, type Place } from "../../files/place.js";
import { looseKey, spellingHint } from "../../files/spelling.js";
import { type Entry, isNull, repeatedKey, type Tree } from "../../files/tree.js";
import { PROTO_KEY } from "../../sdk/payload.js";
import { READ_OPTIONS } from "../../sdk/read-options.js";
import { messageOf } from "../shared/failure.js";
import { toValue } from "./json-object.js";
import { mismatch, storable, toDuration, toEnum, toScalar, toTime } from "./scalars.js";

interface Reading {
  /** Whether a file may hold the field. */
  readonly isKey: (field: DescField) => boolean;
  readonly places: Map<string, Place>;
}

const WELL_KNOWN: Readonly<Record<string, typeof toValue>> = { Duration: toDuration, Timestamp: toTime };

/** Well-known types have a JSON form of their own, which the library checks. */
function toWellKnown(schema: DescMessage, tree: Tree, path: string): JsonValue {
  const json = (WELL_KNOWN[schema.name] ?? toValue)(tree, path);
  if (schema.name === "Struct" && tree.kind !== "mapping") throw mismatch(tree, path, "a mapping");
  try {
    fromJson(schema, json, READ_OPTIONS);
  } catch (error) {
    throw faultAt(tree.place, `${path}: ${messageOf(error)}`);
  }
  return json;
}

function toElement(field: DescField, tree: Tree, path: string, reading: Reading): JsonValue {
  reading.places.set(path, tree.place);
  if (field.enum) return toEnum(field.enum, tree, path);
  if (!field.message) return toScalar(field.scalar, tree, path);
  if (field.message.typeName.startsWith("google.protobuf.")) return toWellKnown(field.message, tree, path);
  return toObject(field.message, tree, path, reading);
}

function toField(field: DescField, tree: Tree, path: string, reading: Reading): JsonValue {
  if (field.fieldKind === "list") {
    if (tree.kind !== "list" && field.message) throw mismatch(tree, path, 'a list, with "- " before each entry');
    const items = tree.kind === "list" ? tree.items : [tree];
    return items.map((item, index) => toElement(field, item, `${path}[${index}]`, reading));
  }
  if (field.fieldKind === "map") {
    if (tree.kind !== "mapping") throw mismatch(tree, path, "a mapping");
    const lost = tree.entries.get("__proto__");
    if (lost) throw faultAt(lost.place, `${path} ${PROTO_KEY}`);
    return Object.fromEntries(
      [...tree.entries].map(([key, { place, value }]) => {
        // The server's errors also write a plain key in brackets.
        reading.places.set(`${path}[${quote(key)}]`, place);
        return [storable(key, place), toElement(field, value, path + pathStep(key), reading)];
      }),
    );
  }
  return toElement(field, tree, path, reading);
}

function toObject(schema: DescMessage, tree: Tree, path: string, reading: Reading): JsonObject {
  const fields = schema.fields.filter(reading.isKey);
  const names = (): string[] => fields.map(({ name }) => name);
  if (tree.kind !== "mapping") {
    throw mismatch(tree, path || "the file", `a mapping with keys such as ${names().slice(0, 4).join(", ")}`);
  }
  const json: JsonObject = {};
  const seen = new Map<DescField, Entry>();
  for (const entry of tree.entries.values()) {
    const key = looseKey(entry.key);
    const field = fields.find(({ localName }) => localName.toLowerCase() === key);
    if (!field) {
      throw faultAt(
        entry.place,
        `unknown key "${entry.key}"${path && ` in ${path}`}; ${spellingHint(entry.key, names())}`,
      );
    }
    const earlier = seen.get(field);
    if (earlier) throw repeatedKey(entry, earlier);
    seen.set(field, entry);
    // Only a Value can be null.
    if (isNull(entry.value) && field.message?.name !== "Value") continue;
    const rival = field.oneof?.fields.find(({ name }) => name in json);
    if (rival) throw faultAt(entry.place, `${path} has both ${rival.name} and ${field.name}; keep one of the two`);
    const fieldPath = path ? `${path}.${field.name}` : field.name;
    reading.places.set(fieldPath, entry.place);
    json[field.name] = toField(field, entry.value, fieldPath, reading);
  }
  return json;
}

/**
 * Reads a message by its descriptor, so that a field added to the contract needs no code here.
 * `places` tells where each field was written, under the path that the server's errors give it.
 */
export function readMessage<Schema extends DescMessage>(
  schema: Schema,
  tree: Tree,
  isKey: Reading["isKey"] = () => true,
): { message: MessageShape<Schema>; places: Map<string, Place> } {
  const places = new Map<string, Place>();
  return { message: fromJson(schema, toObject(schema, tree, "", { isKey, places }), READ_OPTIONS), places };
}
