import type { JsonObject } from "@bufbuild/protobuf";
import { EntitySchema } from "@mikro-orm/core";
import { orderedText, primary, text } from "../../../db/columns.js";
import type { Stored } from "../../../turn/entities.js";
import type { Context } from "../../context.js";

/** The input of the task that a subscription's delivery failed to make. It is kept for a rerun, and no call returns it. */
export interface KeptInputRow {
  /** Its delivery's, with which it is pruned. */
  readonly id: string;
  /** JSON text. */
  readonly input: string;
}

export const KeptInputEntity = new EntitySchema<Stored<KeptInputRow>>({
  name: "DeliveryInput",
  properties: { namespace: primary(text()), id: primary(orderedText()), input: text() },
});

export async function readKeptInput(
  { database }: Context,
  namespace: string,
  id: string,
): Promise<JsonObject | undefined> {
  const row = await database.orm.em.fork().findOne(KeptInputEntity, { namespace, id });
  return row ? JSON.parse(row.input) : undefined;
}
