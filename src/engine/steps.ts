import { settleQueue } from "../core/commands/waiting.js";
import type { Draft, Mark } from "../core/fleet/draft.js";
import { isSliced, type Sliced } from "../core/slices.js";
import type { Command, Observer, Turn } from "./command.js";
import { History } from "./history.js";
import { HEAVY } from "./inbox.js";

export type Outcome = { readonly result: unknown } | { readonly error: unknown };

/** Runs a turn's steps against memory, and shows each to the observers. */
export class Steps implements Turn {
  readonly history = new History();
  readonly onCommit: (() => void)[] = [];

  constructor(
    readonly namespace: string,
    readonly draft: Draft,
    private readonly observers: readonly Observer[],
  ) {}

  readonly afterCommit = (callback: () => void): void => void this.onCommit.push(callback);

  /** Shows the observers what was done since the mark. */
  *observe(actor: string | undefined, mark: Mark): Sliced<void> {
    const { draft } = this;
    const step = { actor, changes: draft.changes(mark), refusals: draft.refusals.slice(mark.refusals) };
    if (step.changes.length + step.refusals.length === 0) return;
    for (const observe of this.observers) {
      if (step.changes.length + step.refusals.length >= HEAVY) yield;
      const work = observe(this, step);
      if (isSliced(work)) yield* work;
    }
  }

  *execute(command: Command<unknown>): Sliced<Outcome> {
    const { draft, history, onCommit } = this;
    const [mark, rows, callbacks] = [draft.mark(), history.journal.length, onCommit.length];
    let outcome: Outcome;
    try {
      const work = command.run(this);
      outcome = { result: isSliced(work) ? yield* work : work };
    } catch (error) {
      outcome = { error };
    }
    if (command.dryRun || "error" in outcome) {
      draft.undo(mark);
      history.journal.length = rows;
      onCommit.length = callbacks;
    }
    settleQueue(draft);
    yield* this.observe(command.actor, mark);
    return outcome;
  }
}
