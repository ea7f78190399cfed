import type { Database } from "../../store/database.js";
import { literal, toMillis } from "../../store/sql.js";

/** How many rows of a table one statement may look at. */
const STRETCH = 20_000;

/** A table of the record, or the part of it that has an index of its own. */
export interface Source {
  readonly table: "lease" | "decision";
  readonly changesOnly?: boolean;
  /** Whatever the span, its rows below this number are left out. */
  readonly floor?: number;
}

/** The numbers that ids start with, from `from` up to but not including `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export const BOTH: readonly Source[] = [{ table: "lease" }, { table: "decision" }];

export function numberOf(id: string): number {
  return Number.parseInt(id.slice(0, 12), 16);
}

/** The random part of an id, which all the ids of one turn share. */
export function turnOf(id: string): string {
  return id.slice(13);
}

/** Sorts after every id of a lower number, and before the others. */
export function boundOf(number: number): string {
  return number.toString(16).padStart(12, "0");
}

/** One namespace's leases and decisions as one sequence, read by primary key alone and in short statements. */
export class Ledger {
  constructor(
    private readonly database: Database,
    private readonly namespace: string,
  ) {}

  /** Runs one statement over the union of the selects. */
  async ask(selects: readonly string[], columns = "*", rest = ""): Promise<readonly Record<string, unknown>[]> {
    const union = selects.map((select) => `(${select})`).join(" union all ");
    const statement = `select ${columns} from (${union}) merged ${rest}`;
    const [result] = await this.database.withSession((session) => session.run(statement));
    return result?.rows ?? [];
  }

  /** The `from` and `where` of a source's rows within a span. */
  rows({ table, changesOnly, floor = 0 }: Source, span?: Span): string {
    const conditions = [`namespace = ${literal(this.namespace)}`];
    if (changesOnly) conditions.push("kind = 'CHANGE'");
    if (span)
      conditions.push(`id >= ${literal(boundOf(Math.max(span.from, floor)))}`, `id < ${literal(boundOf(span.to))}`);
    return `from ${table} where ${conditions.join(" and ")}`;
  }

  /** All that is recorded now. Ids are committed in order, so nothing can appear within it later. */
  async whole(): Promise<Span & { now: number }> {
    const ends = BOTH.flatMap((source) =>
      ["asc", "desc"].map((order) => `select id ${this.rows(source)} order by id ${order} limit 1`),
    );
    const [row] = await this.ask(ends, `min(id) as oldest, max(id) as newest, ${toMillis("clock_timestamp()")} as now`);
    const now = Number(row?.now);
    if (typeof row?.oldest !== "string") return { from: 0, to: 0, now };
    return { from: numberOf(row.oldest), to: numberOf(String(row.newest)) + 1, now };
  }

  /** The number that parts a span into the entries before a time and the others. Ids sort by time, so it bisects. */
  async numberAt(time: number, span: Span): Promise<number> {
    let { from, to } = span;
    while (from < to) {
      const middle = Math.floor((from + to) / 2);
      const firsts = BOTH.map(
        (source) => `select id, create_time ${this.rows(source, { from: middle, to })} order by id limit 1`,
      );
      const [first] = await this.ask(firsts, `id, ${toMillis("create_time")} as time`, "order by id limit 1");
      if (first && Number(first.time) < time) from = numberOf(String(first.id)) + 1;
      else to = middle;
    }
    return from;
  }

  /** The newest part of a span that one statement may read. */
  async stretch(sources: readonly Source[], span: Span): Promise<Span> {
    const lasts = sources.map(
      (source) => `select id ${this.rows(source, span)} order by id desc offset ${STRETCH - 1} limit 1`,
    );
    const [row] = await this.ask(lasts, "max(id) as id");
    return typeof row?.id === "string" ? { from: numberOf(row.id), to: span.to } : span;
  }
}
