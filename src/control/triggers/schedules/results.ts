import type { TaskRow } from "../../../core/fleet/rows/work.js";
import { isLongerThan } from "../../../core/words.js";
import type { Observer, Turn } from "../../../engine/command.js";
import type { RunFailure, ScheduleStatusRow } from "../../../store/entities/triggers.js";

/** Every schedule of a page may show an error. The task and the delivery hold the whole of it. */
const ERROR_CHARACTERS = 500;

export function failureOf({ draft }: Turn, taskId: string | null, cause: string | null): RunFailure {
  const whole = cause ?? "";
  const error = isLongerThan(whole, ERROR_CHARACTERS) ? `${[...whole].slice(0, ERROR_CHARACTERS).join("")}...` : whole;
  return { time: draft.now, taskId, error };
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
