import { LeaseState, Outcome } from "../../gen/caproute/v1/routing_pb.js";
import { TaskState } from "../../gen/caproute/v1/task_pb.js";
import type { Tone } from "./loaded.js";

export const TASK_TONES: Partial<Record<TaskState, Tone>> = {
  [TaskState.QUEUED]: "warn",
  [TaskState.RUNNING]: "info",
  [TaskState.SUCCEEDED]: "good",
  [TaskState.FAILED]: "bad",
  [TaskState.UNROUTABLE]: "bad",
};

export const LEASE_TONES: Partial<Record<LeaseState, Tone>> = {
  [LeaseState.ACTIVE]: "info",
  [LeaseState.EXPIRED]: "warn",
  [LeaseState.REVOKED]: "bad",
};

export const OUTCOME_TONES: Partial<Record<Outcome, Tone>> = {
  [Outcome.GRANTED]: "good",
  [Outcome.BUSY]: "warn",
  [Outcome.UNROUTABLE]: "bad",
};
