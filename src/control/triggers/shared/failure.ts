import { isLongerThan, timeText } from "../../../core/words.js";
import type { RunFailure } from "../../../store/entities/triggers.js";

/** Every trigger of a page may show an error. The task and the delivery hold the whole of it. */
export const ERROR_CHARACTERS = 500;

export function shortError(whole: string): string {
  return isLongerThan(whole, ERROR_CHARACTERS) ? `${[...whole].slice(0, ERROR_CHARACTERS).join("")}...` : whole;
}

export function failingText({ taskId, time, error }: RunFailure): string {
  return `${taskId ? `its task ${taskId} failed` : "it could make no task"} at ${timeText(time)}: ${error}`;
}
