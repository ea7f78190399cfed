import { EntitySchema } from "@mikro-orm/core";
import { optional, orderedText, primary, text } from "./columns.js";
import type { Stored } from "./namespaces.js";

/** A task's input and output as JSON text. They are in neither the fleet nor the change log, and go when the task does. */
export interface PayloadRow {
  readonly id: string;
  readonly input: string;
  /** Null also where a task succeeded with an empty object. */
  readonly output: string | null;
}

export const PayloadEntity = new EntitySchema<Stored<PayloadRow>>({
  name: "TaskPayload",
  properties: { namespace: primary(text()), id: primary(orderedText()), input: text(), output: optional(text()) },
});
