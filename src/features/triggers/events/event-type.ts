import type { JsonObject } from "@bufbuild/protobuf";
import { EntitySchema } from "@mikro-orm/core";
import { inNamespace, orderedText, primary, text } from "../../../db/columns.js";
import type { Stored } from "../../../turn/entities.js";
import { filterFieldsOf, githubFilterFields } from "./filter-fields.js";

export const GITHUB_PREFIX = "github.";

export interface EventType {
  readonly name: string;
  readonly description: string;
  readonly provider: "GITHUB" | "STANDARD_WEBHOOKS";
  readonly builtIn: boolean;
  readonly sample: JsonObject;
  /** The event type that the sample was made from, if it has none of its own. */
  readonly borrowedFrom?: string | undefined;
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

export function providerOf(name: string): EventType["provider"] {
  return name.startsWith(GITHUB_PREFIX) ? "GITHUB" : "STANDARD_WEBHOOKS";
}

export function ownEventType({ name, description, sample: json }: EventTypeRow): EventType {
  const sample: JsonObject = JSON.parse(json);
  const provider = providerOf(name);
  const filterFields = provider === "GITHUB" ? githubFilterFields(sample) : filterFieldsOf(sample);
  return { name, description, provider, builtIn: false, sample, filterFields };
}
