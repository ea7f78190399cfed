// A task's states and events have one order, which any replica works out from what is stored: by lease, since lease ids
// sort by age, and within a lease its start, its events, and the wait in the queue that follows.
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { invalid } from "../../core/rejection.js";
import { type Attempt, TaskState } from "../../gen/caproute/v1/task_pb.js";
import type { TaskMessage } from "./message.js";

/** A point in that order. `count` is 0 for the lease's start, and then the number of each of its events. */
export interface Point {
  readonly leaseId: string;
  readonly count: number;
}

/** The count of the wait after a lease, which is past all its events. */
const QUEUED = 2 ** 31 - 1;
const BEGINNING: Point = { leaseId: "", count: 0 };
export const END: Point = { leaseId: "z", count: 0 };

export interface StateChange {
  readonly point: Point;
  readonly attempt: number;
  readonly task: TaskMessage;
}

export function queuedAfter(leaseId: string): Point {
  return { leaseId, count: QUEUED };
}

function isBefore(a: Point, b: Point): boolean {
  return a.leaseId === b.leaseId ? a.count < b.count : a.leaseId < b.leaseId;
}

export function cursorOf(taskId: string, { leaseId, count }: Point): string {
  return `${taskId}.${leaseId}.${count}`;
}

export function pointOf(taskId: string, cursor: string): Point {
  if (cursor === "") return BEGINNING;
  const [, task, leaseId = "", count] = /^([^.]+)\.(z|[0-9a-f]{12}-[\w-]{1,64}|)\.(\d{1,10})$/.exec(cursor) ?? [];
  if (task === taskId && Number(count) <= QUEUED) return { leaseId, count: Number(count) };
  throw invalid("after", "is not a cursor of this task; give the last one that its stream sent, or none");
}

/** The task as it was with these attempts. It is cut from the present message, so it tells nothing that GetTask does not. */
function earlier(present: TaskMessage, attempts: readonly Attempt[], state: TaskState): TaskMessage {
  const running = state === TaskState.RUNNING ? attempts.at(-1) : undefined;
  const isLatest = running !== undefined && running.leaseId === present.leaseId;
  return {
    ...present,
    state,
    attempts: attempts.map((each) => (each === running ? { ...each, endTime: undefined, error: "" } : each)),
    leaseId: running?.leaseId,
    selectedAgent: running?.agent,
    matchedCapabilities: isLatest ? present.matchedCapabilities : [],
    routingReason: isLatest ? present.routingReason : "",
    error: "",
    endTime: undefined,
    readyTime: undefined,
  };
}

/** The first state after a point, of those that the task has been in and that `present` shows. */
export function nextState(task: TaskRow, present: TaskMessage, after: Point): StateChange | undefined {
  const shown = (present.attempts ?? []) as Attempt[];
  const unshown = task.attempts.length - shown.length;
  for (let count = unshown; count <= task.attempts.length; count++) {
    const [last, next] = [task.attempts[count - 1], task.attempts[count]];
    const past = (point: Point, state: TaskState): StateChange => ({
      point,
      attempt: count,
      task: earlier(present, shown.slice(0, count - unshown), state),
    });
    if (count === unshown && (unshown > 0 || present.hidden)) continue;
    const leaseId = last?.leaseId ?? "";
    if (last?.endTime !== undefined && isBefore(after, { leaseId, count: 0 }))
      return past({ leaseId, count: 0 }, TaskState.RUNNING);
    const [from, until] = [last ? last.endTime : task.createTime, next?.startTime ?? task.endTime];
    const waited = from !== undefined && until !== null && until > from;
    if (waited && isBefore(after, queuedAfter(leaseId))) return past(queuedAfter(leaseId), TaskState.QUEUED);
  }
  const point = presentPoint(task, after);
  return isBefore(after, point)
    ? { point, attempt: present.hidden ? 0 : task.attempts.length, task: present }
    : undefined;
}

function presentPoint({ endTime, leaseId, attempts }: TaskRow, after: Point): Point {
  if (endTime !== null) return END;
  if (leaseId !== null) return { leaseId, count: 0 };
  // An assignment that was given back is not among the attempts, but the watcher may have been told of it.
  const waiting = queuedAfter(attempts.at(-1)?.leaseId ?? "");
  return isBefore(waiting, after) ? queuedAfter(after.leaseId) : waiting;
}
