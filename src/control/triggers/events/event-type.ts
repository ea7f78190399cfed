import type { JsonObject } from "@bufbuild/protobuf";
import type { EventTypeRow } from "../../../store/entities/triggers.js";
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
  /** Only the operator's own have one. */
  readonly etag?: string;
}

/** An event type without its sample, which may be large. */
export type Listed = Pick<EventType, "name" | "description" | "provider" | "builtIn">;

export function providerOf(name: string): EventType["provider"] {
  return name.startsWith(GITHUB_PREFIX) ? "GITHUB" : "STANDARD_WEBHOOKS";
}

export function ownEventType({ name, description, sample: json }: EventTypeRow): EventType {
  const sample: JsonObject = JSON.parse(json);
  const provider = providerOf(name);
  const filterFields = provider === "GITHUB" ? githubFilterFields(sample) : filterFieldsOf(sample);
  return { name, description, provider, builtIn: false, sample, filterFields };
}
