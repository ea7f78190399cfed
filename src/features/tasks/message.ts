import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { TaskRow } from "../../core/fleet/rows.js";
import { decide } from "../../core/routing/decide.js";
import { inquire } from "../../core/routing/inquiry.js";
import { type TaskSchema, TaskState } from "../../gen/caproute/v1/task_pb.js";
import { type Caller, isRestricted } from "../caller.js";
import { timestampOf } from "../fields.js";
import { asSeenBy, readerOf } from "../leases/assignee-view.js";
import { routeMessage } from "../leases/message.js";
import type { Payload } from "./payload.js";

export type TaskMessage = MessageInitShape<typeof TaskSchema>;

/** A queued task's stored reason is as old as its wait, so it is decided again for whoever reads it. */
export function withPresentReason(task: TaskRow, fleet: Fleet, caller: Caller): TaskRow {
  if (task.state !== "QUEUED" || !fleet.queue.waiters.get(task.id)) return task;
  const route = { ...task.route, restricted: isRestricted(caller) || undefined };
  return { ...task, reason: decide(inquire(fleet, route)).reason };
}

export function taskMessage(task: TaskRow, caller: Caller, payload: Payload = {}): TaskMessage {
  const { route, terms } = asSeenBy(caller, task);
  // Earlier attempts can name groups that are hidden from the assignee.
  const attempts = readerOf(caller, task) === undefined ? task.attempts : task.attempts.slice(-1);
  return {
    taskId: task.id,
    state: TaskState[task.state],
    input: payload.input,
    // The payload is read after the task, and may be newer.
    output: task.state === "SUCCEEDED" ? payload.output : undefined,
    error: task.error ?? "",
    leaseId: task.leaseId ?? "",
    selectedAgent: task.agent ?? "",
    matchedCapabilities: [...task.matched],
    routingReason: task.reason,
    attempts: attempts.map(({ leaseId, agent, startTime, endTime, error }) => ({
      ...{ leaseId, agent, error },
      startTime: timestampOf(startTime),
      endTime: timestampOf(endTime),
    })),
    maxAttempts: task.maxAttempts,
    route: routeMessage(route),
    owner: terms.owner,
    priority: terms.priority,
    labels: { ...terms.labels },
    traceparent: terms.traceparent,
    workloadId: terms.workloadId,
    workflow: terms.workflow,
    parentTaskId: route.chain?.findLast((hop) => hop.taskId)?.taskId,
    rootTaskId: task.rootId,
    detached: route.chain?.at(-1)?.detached,
    createTime: timestampOf(task.createTime),
    endTime: timestampOf(task.endTime),
  };
}
