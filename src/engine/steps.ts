import { isUnsettled, settleQueue } from "../core/commands/waiting.js";
import type { Draft, Mark } from "../core/fleet/draft.js";
import { isSliced, type Sliced } from "../core/slices.js";
import type { Notice } from "../store/watch-log/notice.js";
import type { Command, Observer, Turn } from "./command.js";
import { History } from "./history.js";
import { type Batch, HEAVY } from "./inbox.js";

export type Outcome = { readonly result: unknown } | { readonly error: unknown };

export interface Callback {
  run(): void;
  /** Whether it still runs when the commit is found only in the log. */
  readonly evenLate: boolean;
}

/** Runs a turn's steps against memory, and shows each to the observers. */
export class Steps implements Turn {
  readonly history = new History();
  readonly notices: Notice[] = [];
  readonly onCommit: Callback[] = [];
  /** The commands that have run, in that order. */
  readonly outcomes = new Map<Batch[number], Outcome>();

  constructor(
    readonly namespace: string,
    readonly draft: Draft,
    private readonly observers: readonly Observer[],
  ) {}

  readonly notify = (notice: Notice): void => void this.notices.push(notice);

  readonly afterCommit = (run: () => void): void => void this.onCommit.push({ run, evenLate: false });

  readonly onceStored = (run: () => void): void => void this.onCommit.push({ run, evenLate: true });

  readonly savepoint = (): (() => void) => {
    const { draft, history, notices, onCommit } = this;
    const [mark, rows, told, callbacks] = [draft.mark(), history.journal.length, notices.length, onCommit.length];
    return () => {
      draft.undo(mark);
      history.journal.length = rows;
      notices.length = told;
      onCommit.length = callbacks;
    };
  };

  /** Runs what time has brought about. Returns whether that is all done. */
  *due(work: Sliced<boolean>): Sliced<boolean> {
    const mark = this.draft.mark();
    const done = yield* work;
    if (this.draft.rows > mark.changes + mark.heartbeats + mark.refusals) yield* this.#observe(undefined, mark);
    return done;
  }

  /**
   * Runs commands for as long as a budget lasts. Returns false if one left the queue unsettled. Urgent commands take no
   * slot, so they leave the queue to be settled once, after them all.
   */
  *commands(batch: Batch): Sliced<boolean> {
    const { draft } = this;
    const budget = draft.budget();
    for (const pending of batch) {
      if (!budget.allowsStep()) break;
      const mark = draft.mark();
      this.outcomes.set(pending, yield* this.#execute(pending.work));
      const settled = pending.work.urgent || !isUnsettled(draft) || (yield* settleQueue(draft));
      yield* this.#observe(pending.work.actor, mark);
      if (!settled) return false;
      yield;
    }
    return true;
  }

  *#observe(actor: string | undefined, mark: Mark): Sliced<void> {
    const { draft } = this;
    const step = { actor, changes: draft.changes(mark), refusals: draft.refusals.slice(mark.refusals) };
    if (step.changes.length + step.refusals.length === 0) return;
    for (const observe of this.observers) {
      if (step.changes.length + step.refusals.length >= HEAVY) yield;
      const work = observe(this, step);
      if (isSliced(work)) yield* work;
    }
  }

  *#execute(command: Command<unknown>): Sliced<Outcome> {
    const undo = this.savepoint();
    const restoreQueue = command.dryRun ? this.draft.fleet.queue.savepoint() : undefined;
    let outcome: Outcome;
    try {
      const work = yield* this.draft.fleet.agents.partitions.patiently(() => command.run(this), undo);
      outcome = { result: isSliced(work) ? yield* work : work };
    } catch (error) {
      outcome = { error };
    }
    if (command.dryRun || "error" in outcome) undo();
    restoreQueue?.();
    return outcome;
  }
}
