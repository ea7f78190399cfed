import { TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { type Delivery, DeliveryOutcome } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Tone } from "../../ui/loaded.js";
import { wordsOf } from "../../ui/marks.js";
import { TASK_TONES } from "../../ui/tones.js";

/** What came of a firing. Making a task is no success yet, so one that did stands as its task does. */
export function endingOf({ outcome, taskState }: Pick<Delivery, "outcome" | "taskState">): {
  words: string;
  tone?: Tone;
} {
  if (taskState) return { words: `task ${wordsOf(TaskState[taskState])}`, tone: TASK_TONES[taskState] };
  return { words: wordsOf(DeliveryOutcome[outcome]), tone: outcome === DeliveryOutcome.FAILED ? "bad" : "plain" };
}
