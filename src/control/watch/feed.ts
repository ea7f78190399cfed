import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../api/context.js";
import { cursorAt } from "../../api/cursor.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { Lane } from "../../store/database.js";
import type { Position } from "../../store/watch-log/position.js";
import { readEnd, readStretch, type Subject } from "../../store/watch-log/read.js";
import { rejectionFor } from "./breaks.js";
import { Page } from "./page.js";
import { RecentWork } from "./recent-work.js";

/** Watchers are woken this often with no news too, to move their cursors on. */
export const QUIET_MS = 5_000;
/** The rest after a look at the log, in which changes gather. Many watchers make it longer. */
const REST_MS = { least: 50, perWatcher: 0.2, most: 1_000 };
const KEPT_PAGES = { count: 16, millis: 2_000 };

/**
 * Follows one namespace's log for this replica's watchers. It wakes them together and at one end, so that they come to
 * stand at the same positions and share each page. A watcher that falls behind reads for itself: nothing is kept for it.
 */
export class Feed {
  /** How often it has woken the watchers. */
  round = 0;
  /** Where the log ended at the last round. Unset if that could not be read. */
  #end: Position | undefined;
  /** Where it ended at the round before, which is where the watchers that keep up stand. */
  #lastEnd = "";
  readonly #watchers = new Set<() => void>();
  readonly #pages = new Map<string, Promise<Page>>();
  readonly #recent: RecentWork;
  readonly #lane: Lane;
  #isStale = true;
  #resume: (() => void) | undefined;

  constructor(
    private readonly context: Context,
    private readonly subject: Subject,
  ) {
    this.#recent = new RecentWork(subject.namespace);
    this.#lane = context.database.forJob("watch", subject.namespace);
  }

  get isWatched(): boolean {
    return this.#watchers.size > 0;
  }

  /** Calls `wake` at each round, until the returned function is called. */
  join(wake: () => void): () => void {
    this.#watchers.add(wake);
    return () => {
      this.#watchers.delete(wake);
      if (!this.isWatched) this.#resume?.();
    };
  }

  /** The namespace has a new revision, or was loaded again. */
  hear(changes: readonly Change[] | undefined): void {
    if (this.subject.routine) this.#recent.hear(changes);
    this.#isStale = true;
    this.#resume?.();
  }

  endsAt(cursor: string): boolean {
    return this.#end !== undefined && cursorAt(this.#end) === cursor;
  }

  /** Pages are found by their whole position, so one of another history is never taken for it. */
  pageAfter(from: Position, asker: Asker): Promise<Page> {
    const cursor = cursorAt(from);
    // Catching up comes out of the watcher's own share of the connections.
    const read = () => this.#read(cursor === this.#lastEnd ? this.#lane : this.context.database.for(asker), from);
    const shared = this.#pages.get(cursor);
    if (shared) return shared.catch(read);
    const page = read();
    const forget = (): unknown => this.#pages.get(cursor) === page && this.#pages.delete(cursor);
    this.#pages.set(cursor, page);
    if (this.#pages.size > KEPT_PAGES.count) this.#pages.delete(this.#pages.keys().next().value as string);
    page.then(({ end }) => (cursorAt(end) === cursor ? forget() : this.#forgetLater(cursor)), forget);
    return page;
  }

  #forgetLater(cursor: string): void {
    setTimeout(() => this.#pages.delete(cursor), KEPT_PAGES.millis).unref();
  }

  async #read(lane: Lane, from: Position): Promise<Page> {
    const { namespace } = this.subject;
    const stretch = await readStretch(
      lane,
      this.subject,
      from,
      this.#end && Math.max(this.#end.revision, from.revision),
    );
    if (typeof stretch === "string") throw rejectionFor(stretch, namespace);
    const page = new Page(this.context, from, stretch, (notices) => this.#recent.rowsFor(lane, notices));
    if (page.beginsNamespace) throw rejectionFor("another history", namespace);
    return page;
  }

  /** Runs for as long as anyone watches, and then calls `ended` with no pause in which another could join. */
  async run(ended: () => void): Promise<void> {
    const { engine, stopping } = this.context;
    const unfollow = engine.follow(this.subject.namespace);
    const stop = (): void => this.#resume?.();
    stopping.addEventListener("abort", stop);
    let [roundAt, seen] = [-Infinity, 0];
    while (this.isWatched && !stopping.aborted) {
      const isQuiet = performance.now() - roundAt >= QUIET_MS;
      if (!this.#isStale && !isQuiet) {
        await this.#pause(roundAt + QUIET_MS - performance.now());
        continue;
      }
      this.#isStale = false;
      if (isQuiet) this.#recent.age();
      // If this fails, each watcher reads for itself, and so learns why.
      const found = await readEnd(this.#lane, this.subject, seen).catch(() => undefined);
      if (!found || found.hasNews || found.end.revision < seen || isQuiet) {
        this.#lastEnd = this.#end ? cursorAt(this.#end) : "";
        this.#end = found?.end;
        this.round++;
        roundAt = performance.now();
        for (const wake of this.#watchers) wake();
      }
      seen = found?.end.revision ?? seen;
      await sleep(Math.min(REST_MS.most, Math.max(REST_MS.least, this.#watchers.size * REST_MS.perWatcher)));
    }
    stopping.removeEventListener("abort", stop);
    for (const wake of this.#watchers) wake();
    unfollow();
    ended();
  }

  async #pause(millis: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#resume = resolve;
      timer = setTimeout(resolve, millis);
    });
    clearTimeout(timer);
    this.#resume = undefined;
  }
}
