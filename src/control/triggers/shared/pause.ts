// Neither a file nor a Put undoes what was done in an emergency.

import { isDeepStrictEqual } from "node:util";
import { quote } from "../../../core/words.js";
import type { TriggerRow } from "../../../store/entities/triggers.js";

type Pause = Pick<TriggerRow, "paused" | "pausedBy">;
type Writer = NonNullable<Pause["pausedBy"]>;

/** A file lifts only a file's pause, and a Put also a Put's. */
function holdsAgainst({ paused, pausedBy }: Pause, writer: Writer): boolean {
  return paused && pausedBy !== "FILE" && pausedBy !== writer;
}

function hasSameTask(a: TriggerRow, b: TriggerRow): boolean {
  return a.workloadId === b.workloadId && isDeepStrictEqual(a.requirements, b.requirements);
}

/**
 * The pause of a trigger that is put, with `kept` if that is not as asked. A new one with the task of a file's that is pruned
 * is taken to be that one renamed.
 */
export function pauseOf(
  asked: TriggerRow,
  writer: Writer,
  before: TriggerRow | undefined,
  pruned: readonly TriggerRow[],
): Pause & { readonly kept?: string } {
  if (asked.paused) return { paused: true, pausedBy: before?.paused ? before.pausedBy : writer };
  const held =
    before ?? pruned.find((row) => row.namespaceOwned && holdsAgainst(row, writer) && hasSameTask(row, asked));
  if (!held || !holdsAgainst(held, writer)) return { paused: false, pausedBy: null };
  const subject = before ? "it" : `it replaces ${quote(held.name ?? held.id)}, which`;
  return { paused: true, pausedBy: held.pausedBy, kept: `${subject} was paused by hand` };
}
