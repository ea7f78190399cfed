import { type DescField, type DescMessage, type JsonObject, type JsonValue, toJson } from "@bufbuild/protobuf";
import { type ApplyFleetRequest, ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import { durationText } from "../../sdk/duration.js";
import { enumWord } from "../shared/enums.js";
import { isFileKey, isReadOnly, SECTIONS } from "./fleet-keys.js";

function elementOf({ enum: words, message }: DescField, json: JsonValue): JsonValue {
  if (words) return enumWord(words, Number(json)).replaceAll(" ", "_");
  if (message?.name === "Duration") return durationText(Math.round(1_000 * Number.parseFloat(String(json))));
  return message && !message.typeName.startsWith("google.protobuf.") ? entryOf(message, json as JsonObject) : json;
}

function fieldOf(field: DescField, json: JsonValue): JsonValue {
  if (field.fieldKind === "list") return (json as JsonValue[]).map((item) => elementOf(field, item));
  if (field.fieldKind !== "map") return elementOf(field, json);
  return Object.fromEntries(Object.entries(json as JsonObject).map(([key, item]) => [key, elementOf(field, item)]));
}

/** A message as people write it: by its descriptor, as it is read, with its name first. */
function entryOf({ fields }: DescMessage, json: JsonObject): JsonObject {
  const entry: JsonObject = json.name === undefined ? {} : { name: json.name };
  for (const field of fields) {
    const value = json[field.name];
    if (value !== undefined && isFileKey(field) && !isReadOnly(field)) entry[field.name] = fieldOf(field, value);
  }
  return entry;
}

/** The fleet file that reads as this request. A list that `prune` calls complete is written even if it is empty. */
export function fleetFileOf(fleet: ApplyFleetRequest): JsonObject {
  const json = toJson(ApplyFleetRequestSchema, fleet, { useProtoFieldName: true, enumAsInteger: true });
  const file = entryOf(ApplyFleetRequestSchema, json as JsonObject);
  for (const { name } of SECTIONS) {
    const entries = file[name] ?? (fleet.prune.includes(name) ? [] : undefined);
    // The settings come first.
    delete file[name];
    if (entries) file[name] = entries;
  }
  return file;
}
