import type { EntitySchema } from "@mikro-orm/core";
import { compareText } from "../../core/words.js";
import { counterFloor } from "../../engine/counter-floor.js";
import type { Lane } from "../../store/database.js";
import { LeaseEntity } from "../../store/entities/fleet.js";
import { DecisionEntity } from "../../store/entities/record.js";

/** How many rows of a table one statement may look at. */
const STRETCH = 20_000;

interface Entry {
  readonly id: string;
  readonly createTime?: number;
}

interface Reading {
  readonly order: "asc" | "desc";
  readonly span?: Span;
  readonly limit?: number;
  /** Counted within each source. */
  readonly offset?: number;
  /** Without the time, an index alone can answer. */
  readonly withTime?: boolean;
}

const ENTITIES: Record<Source["table"], EntitySchema> = { lease: LeaseEntity, decision: DecisionEntity };

/** A table of the record, or the part of it that has an index of its own. */
export interface Source {
  readonly table: "lease" | "decision";
  readonly changesOnly?: boolean;
  /** Whatever the span, its rows below this number are left out. */
  readonly floor?: number;
  /** Conditions of the ORM that a match must meet. No index serves them. */
  readonly filters?: readonly object[];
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

function isBefore({ createTime }: Entry, time: number): boolean {
  return createTime !== undefined && createTime < time;
}

/** One namespace's leases and decisions as one sequence, read by primary key alone and in short statements. */
export class Ledger {
  constructor(
    private readonly database: Lane,
    private readonly namespace: string,
  ) {}

  /** All that is recorded now. Ids are committed in order, so nothing can appear within it later. */
  async whole(): Promise<Span> {
    const [oldest] = await this.#read(BOTH, { order: "asc" });
    const [newest] = await this.#read(BOTH, { order: "desc" });
    return oldest && newest ? { from: numberOf(oldest.id), to: numberOf(newest.id) + 1 } : { from: 0, to: 0 };
  }

  /** The number that parts a span into the entries before a time and the others. Ids sort by time, so it bisects. */
  async numberAt(time: number, span: Span): Promise<number> {
    let { from, to } = await this.#narrow(time, span);
    while (from < to) {
      const middle = Math.floor((from + to) / 2);
      const [first] = await this.#read(BOTH, { order: "asc", span: { from: middle, to }, withTime: true });
      if (first && isBefore(first, time)) from = numberOf(first.id) + 1;
      else to = middle;
    }
    return from;
  }

  /** The newest part of a span that one statement may read. */
  async stretch(sources: readonly Source[], span: Span): Promise<Span> {
    const unfiltered = sources.map((source) => ({ ...source, filters: [] }));
    const [last] = await this.#read(unfiltered, { order: "desc", span, offset: STRETCH - 1 });
    return last ? { from: numberOf(last.id), to: span.to } : span;
  }

  /** The ids of the newest matches within a stretch, newest first. */
  async newest(sources: readonly Source[], stretch: Span, limit: number): Promise<string[]> {
    return (await this.#read(sources, { order: "desc", span: stretch, limit })).map(({ id }) => id);
  }

  /**
   * Numbers follow the clock, so they are sparse and a bisection takes some thirty steps. But the clock's own number
   * nearly always parts the entries, and the span that is left is then empty.
   */
  async #narrow(time: number, { from, to }: Span): Promise<Span> {
    const guess = Math.min(Math.max(counterFloor(time) + 1, from), to);
    const [below] = await this.#read(BOTH, { order: "desc", span: { from, to: guess }, withTime: true });
    if (below && !isBefore(below, time)) return { from, to: numberOf(below.id) };
    const [above] = await this.#read(BOTH, { order: "asc", span: { from: guess, to }, withTime: true });
    if (above && isBefore(above, time)) return { from: numberOf(above.id) + 1, to };
    const number = below ? numberOf(below.id) + 1 : from;
    return { from: number, to: number };
  }

  /** Merges the sources' rows in the order of their ids. */
  async #read(sources: readonly Source[], { order, span, limit = 1, offset, withTime }: Reading): Promise<Entry[]> {
    const fields: (keyof Entry)[] = withTime ? ["id", "createTime"] : ["id"];
    const options = { fields, orderBy: { id: order }, limit, offset, disableIdentityMap: true };
    const em = this.database.em();
    const entries: Entry[] = [];
    for (const { table, changesOnly, floor = 0, filters = [] } of sources) {
      const conditions = [{ namespace: this.namespace }, ...filters];
      if (changesOnly) conditions.push({ kind: "CHANGE" });
      if (span) conditions.push({ id: { $gte: boundOf(Math.max(span.from, floor)), $lt: boundOf(span.to) } });
      entries.push(...(await em.find<Entry, never, keyof Entry>(ENTITIES[table], { $and: conditions }, options)));
    }
    entries.sort((a, b) => compareText(a.id, b.id));
    return (order === "asc" ? entries : entries.reverse()).slice(0, limit);
  }
}
