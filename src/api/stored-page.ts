import type { EntitySchema } from "@mikro-orm/core";
import { type Fragment, sql, verbatim } from "../store/fragment.js";
import { scanRows } from "../store/scan.js";
import type { Context } from "./context.js";
import { type Period, queryOf } from "./fields.js";
import { boundOf, Ledger, type Span } from "./ledger.js";
import type { Page, Pager, Search } from "./paging.js";
import type { Asker } from "./resource/declaration.js";

interface Listing {
  readonly asker: Asker;
  readonly pager: Pager;
  readonly first: "newest" | "oldest";
  /** Conditions, all of which must hold. */
  readonly filters?: readonly Fragment[];
  /** Runs of indexes that between them hold every match, each once. Unset means all of the namespace. */
  readonly runs?: readonly Fragment[];
  /** When the rows were made. Only for a list that goes from the newest. */
  readonly period?: Period;
}

/** The filter for the rows that have the request's `query` in one of these columns. */
export function mentioning(request: Search, columns: readonly string[]): Fragment[] {
  const query = queryOf(request.query ?? "");
  const texts = verbatim(columns.join(", "));
  return query ? [sql`strpos(lower(concat_ws(chr(10), ${texts})), lower(${query})) > 0`] : [];
}

/** The keys that are left to a list that goes from the newest, after its last page and within a span. */
export function olderKeys(after: string | undefined, span?: Span): { above?: string; below?: string } {
  if (!span) return { below: after };
  const end = boundOf(span.to);
  return { above: boundOf(span.from), below: after !== undefined && after < end ? after : end };
}

/** One page of a table whose ids sort by age. With rare matches it is short, or empty, though more follow. */
export async function storedPage<Row extends { readonly id: string }>(
  { database, engine }: Pick<Context, "database" | "engine">,
  entity: EntitySchema<Row>,
  { asker, pager, first, filters, runs, period }: Listing,
): Promise<Page<Row>> {
  const { namespace } = asker;
  await engine.catchUp(namespace);
  const { start = null, end = null } = period ?? {};
  const ledger = new Ledger(database.for(asker), namespace, [entity]);
  const span = start === null && end === null ? undefined : await ledger.between(start, end);
  const { rows, reached } = await scanRows<Row>(database.for(asker), {
    namespace,
    sources: (runs ?? [undefined]).map((run) => ({ entity, run, filters })),
    ...(first === "newest" ? { order: "desc", ...olderKeys(pager.after, span) } : { order: "asc", above: pager.after }),
    most: pager.size,
  });
  return { items: rows, nextPageToken: reached === undefined ? "" : pager.tokenAfter(reached) };
}
