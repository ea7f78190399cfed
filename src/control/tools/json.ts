import {
  create,
  type DescMessage,
  type JsonObject,
  type JsonValue,
  type MessageInitShape,
  type MessageShape,
  mergeFromJson,
  toJson,
} from "@bufbuild/protobuf";
import { DurationSchema, TimestampSchema } from "@bufbuild/protobuf/wkt";
import { invalid } from "../../core/rejection.js";

/** Arguments have been bounded in depth by the time they are read. */
const READING = { recursionLimit: Number.MAX_SAFE_INTEGER };

/** A tool's arguments as the message whose fields they are named after. */
export function messageOf<Schema extends DescMessage>(schema: Schema, values: object): MessageShape<Schema> {
  const message = create(schema);
  // One at a time, since the library's error does not always say which field it was reading.
  for (const [name, value] of Object.entries<JsonValue>(JSON.parse(JSON.stringify(values)))) {
    try {
      mergeFromJson(schema, message, { [name]: value }, READING);
    } catch (error) {
      const type = schema.fields.find((field) => field.name === name)?.message?.typeName;
      if (type === DurationSchema.typeName) throw invalid(name, 'is not a duration; give seconds, such as "90s"');
      if (type === TimestampSchema.typeName)
        throw invalid(
          name,
          "is not an RFC 3339 time; give one with seconds and an offset, such as 2030-01-31T09:00:00Z",
        );
      throw invalid(name, `cannot be read: ${error instanceof Error ? error.message : error}`);
    }
  }
  return message;
}

/** A response, with its fields named as tools' arguments are. */
export function jsonOf(schema: DescMessage, response: unknown): JsonObject {
  const message = create(schema, response as MessageInitShape<DescMessage>);
  return toJson(schema, message, { useProtoFieldName: true, alwaysEmitImplicit: true }) as JsonObject;
}
