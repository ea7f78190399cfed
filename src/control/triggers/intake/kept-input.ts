import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import { KeptInputEntity } from "../../../store/entities/triggers.js";

export async function readKeptInput(
  { database }: Context,
  namespace: string,
  id: string,
): Promise<JsonObject | undefined> {
  const row = await database.orm.em.fork().findOne(KeptInputEntity, { namespace, id });
  return row ? JSON.parse(row.input) : undefined;
}
