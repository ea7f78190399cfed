import { settleQueue } from "../core/commands/waiting.js";
import type { Draft } from "../core/fleet/draft.js";
import type { Command, Observer, Turn } from "./command.js";
import { History } from "./history.js";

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

  observed<Result>(actor: string | undefined, work: () => Result): Result {
    const { draft } = this;
    const mark = draft.mark();
    const result = work();
    const step = { actor, changes: draft.changes(mark), refusals: draft.refusals.slice(mark.refusals) };
    if (step.changes.length + step.refusals.length > 0) for (const observe of this.observers) observe(this, step);
    return result;
  }

  execute(command: Command<unknown>): Outcome {
    return this.observed(command.actor, () => {
      const { draft, history, onCommit } = this;
      const [mark, rows, callbacks] = [draft.mark(), history.journal.length, onCommit.length];
      let outcome: Outcome;
      try {
        outcome = { result: command.run(this) };
      } catch (error) {
        outcome = { error };
      }
      if (command.dryRun || "error" in outcome) {
        draft.undo(mark);
        history.journal.length = rows;
        onCommit.length = callbacks;
      }
      settleQueue(draft);
      return outcome;
    });
  }
}
