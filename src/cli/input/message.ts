import {
  type DescField,
  type DescMessage,
  fromJson,
  type JsonObject,
  type JsonValue,
  type MessageShape,
} from "@bufbuild/protobuf";
import { faultAt, type Place } from "../../files/place.js";
import { looseKey, spellingHint } from "../../files/spelling.js";
import { type Entry, isNull, jsonOfTree, repeatedKey, type Tree } from "../../files/tree.js";
import { messageOf } from "../shared/failure.js";
import { mismatch, toDuration, toEnum, toScalar } from "./scalars.js";

type Places = Map<string, Place>;

/** Well-known types have a JSON form of their own, which the library checks. */
function toWellKnown(schema: DescMessage, tree: Tree, path: string): JsonValue {
  const json = schema.name === "Duration" ? toDuration(tree, path) : jsonOfTree(tree);
  try {
    fromJson(schema, json);
  } catch (error) {
    throw faultAt(tree.place, `${path}: ${messageOf(error)}`);
  }
  return json;
}

function toElement(field: DescField, tree: Tree, path: string, places: Places): JsonValue {
  places.set(path, tree.place);
  if (field.enum) return toEnum(field.enum, tree, path);
  if (!field.message) return toScalar(field.scalar, tree, path);
  if (field.message.typeName.startsWith("google.protobuf.")) return toWellKnown(field.message, tree, path);
  return toObject(field.message.fields, tree, path, places);
}

function toField(field: DescField, tree: Tree, path: string, places: Places): JsonValue {
  if (field.fieldKind === "list") {
    if (tree.kind !== "list" && field.message) throw mismatch(tree, path, 'a list, with "- " before each entry');
    const items = tree.kind === "list" ? tree.items : [tree];
    return items.map((item, index) => toElement(field, item, `${path}[${index}]`, places));
  }
  if (field.fieldKind === "map") {
    if (tree.kind !== "mapping") throw mismatch(tree, path, "a mapping");
    return Object.fromEntries(
      [...tree.entries].map(([key, { value }]) => [key, toElement(field, value, `${path}.${key}`, places)]),
    );
  }
  return toElement(field, tree, path, places);
}

function toObject(fields: readonly DescField[], tree: Tree, path: string, places: Places): JsonObject {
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
    if (isNull(entry.value)) continue;
    const fieldPath = path ? `${path}.${field.name}` : field.name;
    places.set(fieldPath, entry.place);
    json[field.name] = toField(field, entry.value, fieldPath, places);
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
  withheld: readonly DescField[] = [],
): { message: MessageShape<Schema>; places: Places } {
  const places: Places = new Map();
  const fields = schema.fields.filter((field) => !withheld.includes(field));
  return { message: fromJson(schema, toObject(fields, tree, "", places)), places };
}
