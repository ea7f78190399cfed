import { TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { type Delivery, DeliveryOutcome } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Tone } from "../../ui/loaded.js";
import { wordsOf } from "../../ui/marks.js";

const TONES: Partial<Record<TaskState, Tone>> = {
  [TaskState.QUEUED]: "warn",
  [TaskState.RUNNING]: "info",
  [TaskState.SUCCEEDED]: "good",
  [TaskState.FAILED]: "bad",
  [TaskState.UNROUTABLE]: "bad",
};

/** What came of a firing. Making a task is no success yet, so one that did stands as its task does. */
export function endingOf({ outcome, taskState }: Pick<Delivery, "outcome" | "taskState">): {
  words: string;
  tone?: Tone;
} {
  if (taskState) return { words: `task ${wordsOf(TaskState[taskState])}`, tone: TONES[taskState] };
  return { words: wordsOf(DeliveryOutcome[outcome]), tone: outcome === DeliveryOutcome.FAILED ? "bad" : "plain" };
}
