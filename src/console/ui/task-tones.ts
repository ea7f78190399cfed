import { TaskState } from "../../gen/caproute/v1/task_pb.js";
import type { Tone } from "./loaded.js";

export const TASK_TONES: Partial<Record<TaskState, Tone>> = {
  [TaskState.QUEUED]: "warn",
  [TaskState.RUNNING]: "info",
  [TaskState.SUCCEEDED]: "good",
  [TaskState.FAILED]: "bad",
  [TaskState.UNROUTABLE]: "bad",
};
