import type { EntitySchema } from "@mikro-orm/core";
import { compareText } from "../core/words.js";
import { counterFloor } from "../engine/counter-floor.js";
import type { Lane } from "../store/database.js";

/** How many rows of a table one statement may look at. */
const STRETCH = 20_000;

interface Entry {
  readonly id: string;
  readonly createTime?: number;
}

interface Reading {
  readonly order: "asc" | "desc";
  readonly span?: Span;
  /** Counted within each table. */
  readonly offset?: number;
  /** Without the time, an index alone can answer. */
  readonly withTime?: boolean;
}

/** The numbers that ids start with, from `from` up to but not including `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

function numberOf(id: string): number {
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

/** One namespace's rows of some tables of history as one sequence, read by primary key alone and in short statements. */
export class Ledger {
  constructor(
    private readonly database: Lane,
    private readonly namespace: string,
    private readonly entities: readonly EntitySchema[],
  ) {}

  /** All that is recorded now. Ids are committed in order, so nothing can appear within it later. */
  async whole(): Promise<Span> {
    const oldest = await this.#first({ order: "asc" });
    const newest = await this.#first({ order: "desc" });
    return oldest && newest ? { from: numberOf(oldest.id), to: numberOf(newest.id) + 1 } : { from: 0, to: 0 };
  }

  /** The entries from a time, and before another. */
  async between(start: number | null, end: number | null): Promise<Span> {
    let { from, to } = await this.whole();
    if (end !== null) to = await this.numberAt(end, { from, to });
    if (start !== null) from = await this.numberAt(start, { from, to });
    return { from, to };
  }

  /** The number that parts a span into the entries before a time and the others. Ids sort by time, so it bisects. */
  async numberAt(time: number, span: Span): Promise<number> {
    let { from, to } = await this.#narrow(time, span);
    while (from < to) {
      const middle = Math.floor((from + to) / 2);
      const first = await this.#first({ order: "asc", span: { from: middle, to }, withTime: true });
      if (first && isBefore(first, time)) from = numberOf(first.id) + 1;
      else to = middle;
    }
    return from;
  }

  /** The newest part of a span that one statement may read. */
  async stretch(span: Span): Promise<Span> {
    const last = await this.#first({ order: "desc", span, offset: STRETCH - 1 });
    return last ? { from: numberOf(last.id), to: span.to } : span;
  }

  /**
   * Numbers follow the clock, so they are sparse and a bisection takes some thirty steps. But the clock's own number
   * nearly always parts the entries, and the span that is left is then empty.
   */
  async #narrow(time: number, { from, to }: Span): Promise<Span> {
    const guess = Math.min(Math.max(counterFloor(time) + 1, from), to);
    const below = await this.#first({ order: "desc", span: { from, to: guess }, withTime: true });
    if (below && !isBefore(below, time)) return { from, to: numberOf(below.id) };
    const above = await this.#first({ order: "asc", span: { from: guess, to }, withTime: true });
    if (above && isBefore(above, time)) return { from: numberOf(above.id) + 1, to };
    const number = below ? numberOf(below.id) + 1 : from;
    return { from: number, to: number };
  }

  /** The first of the tables' rows in the order of their ids. */
  async #first({ order, span, offset, withTime }: Reading): Promise<Entry | undefined> {
    const fields: (keyof Entry)[] = withTime ? ["id", "createTime"] : ["id"];
    const options = { fields, orderBy: { id: order }, limit: 1, offset, disableIdentityMap: true };
    const where = {
      namespace: this.namespace,
      ...(span && { id: { $gte: boundOf(span.from), $lt: boundOf(span.to) } }),
    };
    const em = this.database.em();
    const entries: Entry[] = [];
    for (const entity of this.entities)
      entries.push(...(await em.find<Entry, never, keyof Entry>(entity, where, options)));
    return entries.sort((a, b) => compareText(a.id, b.id)).at(order === "asc" ? 0 : -1);
  }
}
