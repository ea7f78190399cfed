import type { EntitySchema, FilterQuery, FindOptions } from "@mikro-orm/core";
import type { Context } from "./context.js";
import type { Page, Pager } from "./paging.js";
import type { Asker } from "./resource/declaration.js";

interface Listing {
  readonly asker: Asker;
  readonly pager: Pager;
  readonly first: "newest" | "oldest";
  /** Conditions of the ORM, all of which must hold. */
  readonly filters?: readonly object[];
}

/** One page of a table whose ids sort by age. */
export async function storedPage<Row extends { readonly id: string }>(
  { database, engine }: Pick<Context, "database" | "engine">,
  entity: EntitySchema<Row>,
  { asker, pager, first, filters = [] }: Listing,
): Promise<Page<Row>> {
  const { namespace } = asker;
  await engine.catchUp(namespace);
  const [beyond, order] = first === "newest" ? ["$lt", "desc"] : ["$gt", "asc"];
  const where = { $and: [{ namespace }, pager.after ? { id: { [beyond]: pager.after } } : {}, ...filters] };
  const options = { orderBy: { id: order }, limit: pager.size + 1, disableIdentityMap: true };
  const rows = await database
    .for(asker)
    .em()
    .find(entity, where as FilterQuery<Row>, options as FindOptions<Row>);
  return pager.cut(rows as Row[], (row) => row.id);
}
