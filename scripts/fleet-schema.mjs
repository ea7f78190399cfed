// Writes the JSON Schema of a fleet file from the contract, to schema/fleet.schema.json or to the path given.
// It describes the spelling that `export` writes. Draft 7 is the one that every editor knows.
import { writeFileSync } from "node:fs";
import { isFileKey, isReadOnly } from "../dist/src/cli/input/fleet-keys.js";
import { enumWords } from "../dist/src/cli/shared/enums.js";
import { ApplyFleetRequestSchema } from "../dist/src/gen/caproute/v1/admin_pb.js";
import { schemaOf } from "../dist/src/server/http/message-schema.js";

/** Where a file's form is not that of the API's JSON. */
const WELL_KNOWN = {
  Duration: { type: "string", pattern: "^(0|([0-9]+(\\.[0-9]+)?(ms|[dhms]))+)$", examples: ["30s", "1h30m"] },
  Timestamp: {
    type: "string",
    pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]+(Z|[+-][0-9]{2}:[0-9]{2})$",
    examples: ["2030-03-01T09:00Z"],
  },
};
/** The key decides the type, so `version: 1.10` is text. */
const TEXT = { type: ["string", "number", "boolean"] };
const SCALARS = { string: TEXT, boolean: { type: "boolean" }, integer: { type: "integer" } };
/** Where a key means more in a file than its field does in the API. */
const DESCRIPTIONS = {
  "ApplyFleetRequest.namespace":
    "The only namespace that these files are for. It is created if it is new. Leave it out to choose one with --namespace.",
  "Agent.disabled": "The operator's switch that stops new work. Left out means no change.",
  "Agent.draining": "The operator's switch that lets its work end and gives it no more. Left out means no change.",
  "Schedule.schedule_id": "What a schedule without a name goes by.",
  "Subscription.subscription_id": "What a subscription without a name goes by.",
};

const definitions = {};

function elementOf(field, inApi) {
  if (field.enum) return { enum: enumWords(field.enum) };
  const { message } = field;
  if (!message) return SCALARS[inApi.type] ?? { type: "number" };
  if (message.typeName.startsWith("google.protobuf.")) return WELL_KNOWN[message.name] ?? schemaOf(message, true);
  definitions[message.name] ??= objectOf(message);
  // Draft 7 ignores a description beside a $ref.
  return { allOf: [{ $ref: `#/definitions/${message.name}` }] };
}

function shapeOf(field, inApi) {
  if (field.fieldKind === "map")
    return { type: "object", additionalProperties: elementOf(field, inApi.additionalProperties) };
  if (field.fieldKind !== "list") return elementOf(field, inApi);
  const items = elementOf(field, inApi.items);
  return field.message ? { type: "array", items } : { anyOf: [{ type: "array", items }, items] };
}

function objectOf(message) {
  const { description, properties } = schemaOf(message, true);
  const keys = message.fields
    .filter((field) => isFileKey(field) && !isReadOnly(field))
    .map((field) => {
      const inApi = properties[field.jsonName];
      const about = DESCRIPTIONS[`${message.name}.${field.name}`] ?? inApi.description;
      return [field.name, { ...shapeOf(field, inApi), description: about }];
    });
  return { type: "object", description, properties: Object.fromEntries(keys), additionalProperties: false };
}

const schema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "caproute fleet file",
  ...objectOf(ApplyFleetRequestSchema),
  description: "A namespace's configuration, or a part of it, for caproute apply and caproute diff.",
  patternProperties: { "^x-": { description: "Ignored: a place for YAML anchors." }, "^\\$schema$": TEXT },
  definitions,
};
writeFileSync(process.argv[2] ?? "schema/fleet.schema.json", `${JSON.stringify(schema, null, 2)}\n`);
