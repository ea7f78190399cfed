// The spans of tasks and leases. Each is made whole, from stored times, by the replica whose turn ended it. So nothing is
// held open, and it does not matter who began it. They hold names and codes, and never an error's text or a label.
import { type Attributes, SpanStatusCode, type Tracer } from "@opentelemetry/api";
import type { Refused } from "../../core/fleet/refused.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { LeaseRow, TaskRow, WaiterRow } from "../../core/fleet/rows/work.js";
import { contextOf, spanIdOf } from "../../core/fleet/trace.js";
import type { Observer } from "../../engine/command.js";
import { parentOf } from "../../telemetry/context.js";
import { withIds } from "../../telemetry/ids.js";

type Work = Pick<TaskRow, "route" | "terms">;

interface EndedSpan {
  readonly name: string;
  readonly work: Work;
  /** What its id follows from. Unset means a random one. */
  readonly key?: string;
  /** Unset means that it takes no time. */
  readonly start?: number;
  readonly attributes: Attributes;
  /** A code, if it failed. */
  readonly error?: string | undefined;
}

function taskSpan(task: TaskRow): EndedSpan {
  const { state } = task;
  return {
    name: "task",
    work: task,
    key: task.id,
    start: task.createTime,
    attributes: {
      "caproute.state": state,
      "caproute.agent": task.agent ?? undefined,
      "caproute.attempts": task.attempts.length,
      "caproute.retry_of": task.retryOf ?? undefined,
    },
    error: state === "FAILED" || state === "UNROUTABLE" ? state : undefined,
  };
}

/** After an attempt, a task's reason can be how that ended, which is not the router's own text. */
function waitSpan(waiter: WaiterRow, task: TaskRow | null | undefined): EndedSpan {
  const isRefused = task?.outcome === "BUSY" || (task?.outcome === "UNROUTABLE" && task.attempts.length === 0);
  return {
    name: waiter.startTime === null ? "wait" : "delay",
    work: waiter,
    start: waiter.createTime,
    attributes: isRefused ? { "caproute.reason": task.reason } : {},
  };
}

function agentOf({ id, agent, group }: LeaseRow): Attributes {
  return { "caproute.lease.id": id, "caproute.agent": agent, "caproute.group": group };
}

function grantSpan(lease: LeaseRow): EndedSpan {
  const attributes = { "caproute.outcome": "GRANTED", "caproute.reason": lease.reason, ...agentOf(lease) };
  return { name: "decision", work: lease, key: `grant ${lease.id}`, attributes };
}

function refusalSpan(refused: Refused): EndedSpan {
  const { outcome, reason, retryable } = refused.refusal;
  const attributes = { "caproute.outcome": outcome, "caproute.reason": reason, "caproute.retryable": retryable };
  return { name: "decision", work: refused, attributes };
}

function leaseSpan(lease: LeaseRow): EndedSpan {
  const { state, endCode, result, terms } = lease;
  const failed = result === "FAILED" || state === "EXPIRED" || endCode === "TASK_FAILED";
  return {
    name: terms.taskId === undefined ? "lease" : "attempt",
    work: lease,
    key: lease.id,
    start: lease.createTime,
    attributes: {
      "caproute.state": state,
      "caproute.end_code": endCode ?? undefined,
      "caproute.attempt": terms.attempt,
      ...agentOf(lease),
    },
    error: failed ? (endCode ?? "FAILED") : undefined,
  };
}

function* spansEndedBy(changes: readonly Change[]): Iterable<EndedSpan> {
  const tasksBefore = new Map<string, TaskRow | null>();
  for (const { table, key, before } of changes) if (table === "task") tasksBefore.set(key, before);
  for (const { table, key, before, row } of changes) {
    if (table === "task" && row?.terms.traced && row.endTime !== null) yield taskSpan(row);
    if (table === "lease" && row?.terms.traced) {
      if (!before) yield grantSpan(row);
      if (row.endTime !== null) yield leaseSpan(row);
    }
    // A waiter whose delay is over begins again, as one that waits for a slot.
    if (table === "waiter" && before?.terms.traced && before.createTime !== row?.createTime)
      yield waitSpan(before, tasksBefore.get(key));
  }
}

function send(tracer: Tracer, namespace: string, end: Date, ended: EndedSpan): void {
  const { name, work, key, start, error } = ended;
  const { traceparent = "", taskId } = work.terms;
  const parent = taskId === undefined || key === taskId ? traceparent : contextOf(traceparent, taskId);
  const attributes = {
    "caproute.namespace": namespace,
    "caproute.capabilities": [...work.route.requirements],
    "caproute.task.id": taskId,
    "error.type": error,
    ...ended.attributes,
  };
  const options = { startTime: start === undefined ? end : new Date(start), attributes };
  const span = withIds(key === undefined ? undefined : { spanId: spanIdOf(key) }, () =>
    tracer.startSpan(name, options, parentOf(parent)),
  );
  if (error) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end(end);
}

export function workSpans(tracer: Tracer): Observer {
  return ({ namespace, draft: { now }, onceStored }, { changes, refusals }) => {
    const spans = [...spansEndedBy(changes), ...refusals.filter(({ terms }) => terms.traced).map(refusalSpan)];
    if (spans.length === 0) return;
    onceStored(() => {
      for (const span of spans) send(tracer, namespace, new Date(now), span);
    });
  };
}
