import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { EntityManager, FilterQuery } from "@mikro-orm/core";
import { canonical, normaliseName } from "../../core/capability/normalise.js";
import { mapInSlices } from "../../core/slices.js";
import type { Stored } from "../../store/entities/namespaces.js";
import { eachRow } from "../../store/scan.js";
import type { Transaction } from "../../store/transaction.js";
import type { Context } from "../context.js";
import { idOf, queryOf } from "../fields.js";
import { type CountedPage, type Paging, pagerOf, type Search } from "../paging.js";
import { readInParts } from "../read-in-parts.js";
import { type Asker, keyOf, type OrmHome, type Resource, type Storage, type View } from "./declaration.js";
import { etagFor } from "./etag.js";

/** The key that a request gives, and the field that holds it, such as `rule_name`. */
export function keyIn<Row>({ kind, key }: Storage<Row>, text: string, field = `${kind}_${key}`) {
  return { key: (key === "id" ? idOf : normaliseName)(text, field), field };
}

async function findInOrm<Row>(em: EntityManager, { entity }: OrmHome<Row>, where: object): Promise<Row[]> {
  return (await em.find(entity, where as FilterQuery<Stored<Row>>)) as Row[];
}

/** Reads the rows of the ORM that these keys or aliases name. */
export async function findByKeys<Row>(
  { em, namespace }: Pick<Transaction, "em" | "namespace">,
  { home, key, alias }: Storage<Row>,
  keys: readonly string[],
): Promise<(key: string) => Row | undefined> {
  const named = alias ? { $or: [{ [key]: keys }, { [alias]: keys.map(canonical) }] } : { [key]: keys };
  const rows = keys.length > 0 ? await findInOrm(em, home as OrmHome<Row>, { namespace, ...named }) : [];
  const byKey = new Map<unknown, Row>(rows.map((row) => [row[key], row]));
  const byAlias = new Map<unknown, Row>(alias && rows.map((row) => [row[alias], row]));
  return (text) => byKey.get(text) ?? byAlias.get(canonical(text));
}

/** The rows that the caller may see: all, or the one with this key. */
export async function visibleRows<Row>(
  { database, engine }: Context,
  storage: Storage<Row>,
  asker: Asker,
  key?: string,
): Promise<Row[]> {
  const { namespace, caller } = asker;
  const { home } = storage;
  const rows =
    "table" in home
      ? await engine.read(namespace, (fleet) => [...(key ? [fleet.get(home.table, key)] : fleet.rows(home.table))])
      : key
        ? [(await findByKeys({ em: database.for(asker).em(), namespace }, storage, [key]))(key)]
        : await findInOrm(database.for(asker).em(), home, { namespace });
  return (rows as (Row | undefined)[]).filter((row): row is Row => row !== undefined && storage.maySee(row, caller));
}

/** Looks at every row to pick a page, a part at a time. */
export function pageByKey<Row>(
  context: Context,
  storage: Storage<Row>,
  paging: Paging,
  asker: Asker,
  matches: (row: Row) => boolean = () => true,
): Promise<CountedPage<Row>> {
  const { namespace, caller } = asker;
  const { home } = storage;
  const pager = pagerOf(paging, `${storage.kind}s`);
  const key = (row: Row): string => keyOf(storage, row);
  const isListed = (row: Row): boolean => storage.maySee(row, caller) && matches(row);
  if ("table" in home)
    return readInParts(context, asker, (fleet) => pager.search(fleet.rows(home.table) as Iterable<Row>, key, isListed));
  return pager.gather(
    eachRow(context.database.for(asker), namespace, { entity: home.entity }) as AsyncIterable<Row>,
    key,
    isListed,
  );
}

/** The same, of the rows that have the request's `query` in one of their texts, which must be canonical. */
export function pageByText<Row>(
  context: Context,
  storage: Storage<Row>,
  request: Search,
  asker: Asker,
  textsOf: (row: Row) => readonly string[],
): Promise<CountedPage<Row>> {
  const query = queryOf(request.query ?? "");
  const matches = (row: Row): boolean => query === "" || textsOf(row).some((text) => text.includes(query));
  return pageByKey(context, storage, request, asker, matches);
}

export function messageOf<Row, Schema extends DescMessage, Related>(
  resource: Resource<Row, Schema, Related>,
  row: Row,
  view: View<Related>,
): MessageInitShape<Schema> {
  return { ...resource.message(row, view), etag: etagFor(resource, row, view.caller) };
}

/** Refuses an unknown namespace, even for no rows. */
export async function messagesOf<Row, Schema extends DescMessage, Related>(
  context: Context,
  resource: Resource<Row, Schema, Related>,
  asker: Asker,
  rows: readonly Row[],
): Promise<MessageInitShape<Schema>[]> {
  const { caller } = asker;
  const related = await resource.related(context, asker, rows);
  return readInParts(context, asker, (fleet) =>
    mapInSlices(rows, (row) => messageOf(resource, row, { fleet, caller, related })),
  );
}

export async function getResource<Row, Schema extends DescMessage, Related>(
  context: Context,
  resource: Resource<Row, Schema, Related>,
  text: string,
  asker: Asker,
): Promise<MessageInitShape<Schema>> {
  const { key, field } = keyIn(resource, text);
  const [message] = await messagesOf(context, resource, asker, await visibleRows(context, resource, asker, key));
  if (!message) throw resource.notFound(key, field);
  return message;
}
