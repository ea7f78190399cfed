import type { TaskRow } from "../../../core/fleet/rows/work.js";
import type { Observer, Turn } from "../../../engine/command.js";
import type { RunFailure, ScheduleStatusRow } from "../../../store/entities/triggers.js";
import { shortError } from "../shared/failure.js";

export function failureOf({ draft }: Turn, taskId: string | null, cause: string | null): RunFailure {
  return { time: draft.now, taskId, error: shortError(cause ?? "") };
}

function resultOf(turn: Turn, { id, state, error }: TaskRow): Partial<ScheduleStatusRow> {
  if (state === "SUCCEEDED") return { failure: null, successTime: turn.draft.now };
  return state === "CANCELLED" ? {} : { failure: failureOf(turn, id, error) };
}

/** Writes the end of a schedule's task into its status, in the same commit. A deleted schedule has none to change. */
export const recordScheduleResults: Observer = (turn, { changes }) => {
  for (const { table, row } of changes) {
    if (table !== "task" || !row?.terms.scheduleId || row.endTime === null) continue;
    turn.history.update("scheduleStatus", row.terms.scheduleId, { skips: 0, ...resultOf(turn, row) });
  }
};
