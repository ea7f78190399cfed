import {
  create,
  type DescMessage,
  fromJson,
  type JsonObject,
  type MessageInitShape,
  type MessageShape,
  toJson,
} from "@bufbuild/protobuf";
import { invalid } from "../../core/rejection.js";

/** Arguments have been bounded in depth by the time they are read. */
const READING = { recursionLimit: Number.MAX_SAFE_INTEGER };

/** A tool's arguments as the message whose fields they are named after. */
export function messageOf<Schema extends DescMessage>(schema: Schema, values: object): MessageShape<Schema> {
  try {
    return fromJson(schema, JSON.parse(JSON.stringify(values)), READING);
  } catch (error) {
    throw invalid("arguments", `cannot be read: ${error instanceof Error ? error.message : error}`);
  }
}

/** A response, with its fields named as tools' arguments are. */
export function jsonOf(schema: DescMessage, response: unknown): JsonObject {
  const message = create(schema, response as MessageInitShape<DescMessage>);
  return toJson(schema, message, { useProtoFieldName: true, alwaysEmitImplicit: true }) as JsonObject;
}
