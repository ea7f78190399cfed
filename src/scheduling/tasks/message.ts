import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Caller, isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import { timestampOf } from "../../api/fields.js";
import { REPLY_BYTES } from "../../api/page-bytes.js";
import { readInParts } from "../../api/read-in-parts.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Call } from "../../api/service.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { waitReason } from "../../core/routing/wait-reason.js";
import { mapInSlices } from "../../core/slices.js";
import { TaskSchema, TaskState } from "../../gen/caproute/v1/task_pb.js";
import { asSeenBy, chainAsSeenBy, readerOf } from "../leases/assignee-view.js";
import { routeMessage } from "../leases/message.js";
import { isHiddenFrom, needsFleet } from "./access.js";
import type { Payload } from "./stored-payloads.js";

const BRIEF_ERROR = 256;

export type TaskMessage = Exclude<MessageInitShape<typeof TaskSchema>, { $typeName: string }>;

/** What anyone who may know of a task is told. */
function outline(task: TaskRow): TaskMessage {
  const { chain } = task.route;
  return {
    taskId: task.id,
    state: TaskState[task.state],
    maxAttempts: task.maxAttempts,
    parentTaskId: chain?.findLast((hop) => hop.taskId)?.taskId,
    rootTaskId: task.rootId,
    detached: chain?.at(-1)?.detached,
    createTime: timestampOf(task.createTime),
    startTime: timestampOf(task.startTime),
    readyTime: timestampOf(task.outcome === "DELAYED" && task.state === "QUEUED" ? task.readyTime : null),
    endTime: timestampOf(task.endTime),
    retryOfTaskId: task.retryOf ?? "",
    retriedByTaskId: task.retriedBy ?? "",
  };
}

/** The task as the caller may see it now. A queued task's stored reason is as old as its wait, so it is decided again. */
export function presentMessage(task: TaskRow, fleet: Fleet, caller: Caller, payload?: Payload): TaskMessage {
  if (isHiddenFrom(caller, task, fleet)) {
    const { requirements, principal } = chainAsSeenBy(caller, task.route, fleet);
    return { ...outline(task), route: routeMessage({ requirements, principal }), hidden: true };
  }
  const waiter = task.state === "QUEUED" ? fleet.queue.waiters.get(task.id) : undefined;
  return taskMessage(
    waiter ? { ...task, reason: waitReason(fleet, waiter, isRestricted(caller)) } : task,
    fleet,
    caller,
    payload,
  );
}

function briefly(error = ""): string {
  return [...error].slice(0, BRIEF_ERROR).join("");
}

/** For a task that is not hidden from the caller. */
function taskMessage(task: TaskRow, fleet: Fleet | undefined, caller: Caller, payload: Payload = {}): TaskMessage {
  const { route, terms } = asSeenBy(caller, task, fleet);
  // Earlier attempts can name groups that are hidden from the assignee.
  const attempts = readerOf(caller, task) === undefined ? task.attempts : task.attempts.slice(-1);
  const message = {
    input: payload.input,
    output: payload.output,
    error: task.error ?? "",
    leaseId: task.leaseId ?? "",
    selectedAgent: task.agent ?? "",
    matchedCapabilities: [...task.matched],
    routingReason: task.reason,
    attempts: attempts.map(({ leaseId, agent, startTime, endTime, error }) => ({
      leaseId,
      agent,
      error,
      startTime: timestampOf(startTime),
      endTime: timestampOf(endTime),
    })),
    route: routeMessage(route),
    owner: terms.owner,
    priority: terms.priority,
    labels: { ...terms.labels },
    traceparent: terms.traceparent,
    workloadId: terms.workloadId,
    workflow: terms.workflow,
    ...outline(task),
  };
  const mayBeLong = attempts.length > 1 || route.chain !== undefined;
  if (!mayBeLong || encodedSizeAtMost(TaskSchema, message) <= REPLY_BYTES) return message;
  // A task's past gives way, so that its payloads can always be read.
  const chain = route.chain?.map(({ scope: _scope, ...hop }) => hop);
  return {
    ...message,
    attempts: message.attempts.map((attempt) => ({ ...attempt, error: briefly(attempt.error) })),
    route: routeMessage({ ...route, chain }),
  };
}

export async function presentMessages(
  { engine }: Context,
  tasks: readonly TaskRow[],
  asker: Asker,
  payloads: readonly Payload[] = [],
): Promise<TaskMessage[]> {
  const { namespace, caller } = asker;
  if (!tasks.some((task) => needsFleet(caller, task)))
    return tasks.map((task, at) => taskMessage(task, engine.peek(namespace), caller, payloads[at]));
  return readInParts({ engine }, asker, (fleet) =>
    mapInSlices([...tasks.entries()], ([at, task]) => presentMessage(task, fleet, caller, payloads[at])),
  );
}

/** For a task that the caller has just made. */
export function madeMessage({ engine }: Context, task: TaskRow, { namespace, caller }: Call): { task: TaskMessage } {
  return { task: taskMessage(task, engine.peek(namespace), caller) };
}
