import type { EntitySchema } from "@mikro-orm/core";
import { settleQueue } from "../core/commands/waiting.js";
import type { Draft } from "../core/fleet/draft.js";
import type { Change } from "../core/fleet/rows.js";
import { LeaseEntity, TaskEntity } from "../store/entities/fleet.js";
import type { Carried, Command, Observer, Turn } from "./command.js";
import type { Opening } from "./opening.js";

export type Outcome = { readonly result: unknown } | { readonly error: unknown };

/** The middle of a turn: runs its steps against memory, and gathers what they add to the commit. */
export class Steps implements Turn {
  readonly created: boolean;
  readonly carried: Carried[] = [];
  readonly onCommit: (() => void)[] = [];

  constructor(
    readonly namespace: string,
    readonly draft: Draft,
    private readonly opening: Opening,
    replayed: readonly Change[],
    private readonly observers: readonly Observer[],
  ) {
    this.created = opening.created;
    for (const lease of this.found(LeaseEntity)) draft.endedLeases.add(lease);
    for (const task of this.found(TaskEntity)) draft.endedTasks.add(task);
    // A lease that was live in memory was not looked up, and another replica may have ended it since.
    for (const { table, row } of replayed) if (table === "lease" && row) draft.endedLeases.add(row);
  }

  readonly found = <Row extends object>(entity: EntitySchema<Row>): readonly Omit<Row, "namespace">[] =>
    (this.opening.found.get(entity) ?? []) as Omit<Row, "namespace">[];

  readonly carry = (carried: Carried): void => void this.carried.push(carried);

  readonly afterCommit = (callback: () => void): void => void this.onCommit.push(callback);

  observed<Result>(actor: string | undefined, work: () => Result): Result {
    const { draft } = this;
    const mark = draft.mark();
    const carriedBefore = this.carried.length;
    const result = work();
    const carried = this.carried.slice(carriedBefore);
    const step = { actor, changes: draft.changes(mark), refusals: draft.refusals.slice(mark.refusals), carried };
    if (step.changes.length + step.refusals.length + carried.length > 0)
      for (const observe of this.observers) observe(this, step);
    return result;
  }

  execute(command: Command<unknown>): Outcome {
    return this.observed(command.actor, () => {
      const mark = this.draft.mark();
      const carriedBefore = this.carried.length;
      let outcome: Outcome;
      try {
        outcome = { result: command.run(this) };
      } catch (error) {
        outcome = { error };
      }
      if (command.dryRun || "error" in outcome) {
        this.draft.undo(mark);
        this.carried.length = carriedBefore;
      }
      settleQueue(this.draft);
      return outcome;
    });
  }
}
