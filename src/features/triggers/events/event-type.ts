import type { JsonObject } from "@bufbuild/protobuf";
import { EntitySchema } from "@mikro-orm/core";
import { inNamespace, orderedText, primary, text } from "../../../db/columns.js";
import type { Stored } from "../../../turn/entities.js";
import { filterFieldsOf } from "./filter-fields.js";

export interface EventType {
  readonly name: string;
  readonly description: string;
  readonly provider: "GITHUB" | "STANDARD_WEBHOOKS";
  readonly sample: JsonObject;
  readonly filterFields: string[];
}

/** One of an operator's own event types. */
export interface EventTypeRow {
  readonly name: string;
  readonly description: string;
  /** JSON text. */
  readonly sample: string;
}

export const EventTypeEntity = new EntitySchema<Stored<EventTypeRow>>({
  name: "EventType",
  properties: { namespace: inNamespace(), name: primary(orderedText()), description: text(), sample: text() },
});

export function ownEventType({ name, description, sample: json }: EventTypeRow): EventType {
  const sample: JsonObject = JSON.parse(json);
  return { name, description, provider: "STANDARD_WEBHOOKS", sample, filterFields: filterFieldsOf(sample) };
}
