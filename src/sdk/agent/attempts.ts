import { durationMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import type { Assignment } from "../../gen/caproute/v1/task_pb.js";
import { onAbort } from "../abort.js";
import { CaprouteError, isFault } from "../error.js";
import { keepRenewed, leaseLost } from "../renewal.js";
import { retrying } from "../retry.js";
import { createBell } from "./bell.js";
import { delegationFrom } from "./delegation.js";
import { type AgentTask, failure, messageOf, type Result, runHandler } from "./handler.js";
import type { Session } from "./session.js";

/** The attempts that this process runs, by lease. */
export interface Attempts {
  /** Does nothing for a lease that it has begun before. */
  begin(assignment: Assignment): void;
  end(leaseId: string, reason: string): void;
  keepOnly(leaseIds: readonly string[]): void;
  /** How many have not returned, aborted ones included. */
  running(): number;
}

/** How long an ended lease is remembered, in case a stream that lags still replays it. */
const MEMORY_MS = 60_000;
const FAULT_REST_MS = 1_000;
const BAD_OUTPUT = [Code.InvalidArgument, Code.ResourceExhausted];

export function createAttempts({ client, settings, capabilities, closing }: Session): Attempts {
  const { log } = settings;
  const running = new Map<string, AbortController>();
  const finished = new Map<string, number>();

  function end(leaseId: string, reason: string): void {
    running.get(leaseId)?.abort(leaseLost(leaseId, reason));
  }

  onAbort(closing, () => {
    for (const leaseId of running.keys()) end(leaseId, "its agent stopped");
  });

  async function resultOf(assignment: Assignment, signal: AbortSignal): Promise<Result> {
    const { taskId: id, leaseId, input = {}, route, labels, attempt, slot, fencingToken } = assignment;
    const [pattern = ""] = assignment.matchedCapabilities;
    const handler = capabilities.handlerOf(pattern);
    if (!handler) return failure(`${settings.name} has no handler for ${pattern}`);
    const task: AgentTask = {
      ...{ id, leaseId, input, labels, attempt, slot, fencingToken, signal },
      traceparent: assignment.traceparent || undefined,
      requirements: route?.requiredCapabilities ?? [],
      principal: route?.principal ?? "",
      ...delegationFrom(client, leaseId, signal),
    };
    return runHandler(handler, task, settings.maxOutputBytes);
  }

  async function record(assignment: Assignment, result: Result, signal: AbortSignal): Promise<void> {
    const { taskId, leaseId } = assignment;
    if (result.case === "error") log(`task ${taskId} failed: ${result.value}`);
    while (!signal.aborted) {
      try {
        // The call itself takes no signal: its own success ends the lease, and cutting it would cost the connection.
        await retrying(() => client.tasks.completeTask({ leaseId, result }), Infinity, closing, signal);
        return;
      } catch (error) {
        if (signal.aborted) return;
        if (isFault(error)) await createBell(signal).rest(FAULT_REST_MS);
        else if (result.case === "output" && error instanceof CaprouteError && BAD_OUTPUT.includes(error.code))
          return record(assignment, failure(`the output was refused: ${error.message}`), signal);
        else return log(`the result of task ${taskId} was refused: ${messageOf(error)}`);
      }
    }
  }

  async function run(assignment: Assignment, controller: AbortController): Promise<void> {
    const { leaseId, ttl, timeLeft } = assignment;
    const { signal } = controller;
    const ttlMs = ttl ? durationMs(ttl) : 0;
    const renewal = keepRenewed({
      leaseId,
      ttlMs,
      since: performance.now() - Math.max(0, ttlMs - (timeLeft ? durationMs(timeLeft) : 0)),
      graceMs: settings.outageGraceMs,
      renew: (timeoutMs) => client.renew(leaseId, { timeoutMs, retryMs: 0 }),
      onLost: (error) => controller.abort(error),
    });
    onAbort(signal, renewal.stop);
    const result = await resultOf(assignment, signal);
    if (signal.aborted) log(`task ${assignment.taskId} was stopped: ${messageOf(signal.reason)}`);
    else await record(assignment, result, signal);
    end(leaseId, "its handler has returned");
    running.delete(leaseId);
    finished.set(leaseId, performance.now());
  }

  return {
    end,
    running: () => running.size,
    begin(assignment) {
      if (running.has(assignment.leaseId) || finished.has(assignment.leaseId)) return;
      const controller = new AbortController();
      running.set(assignment.leaseId, controller);
      void run(assignment, controller);
    },
    keepOnly(leaseIds) {
      const open = new Set(leaseIds);
      for (const leaseId of running.keys()) if (!open.has(leaseId)) end(leaseId, "the server has ended it");
      const cutoff = performance.now() - MEMORY_MS;
      for (const [leaseId, time] of finished) if (time < cutoff && !open.has(leaseId)) finished.delete(leaseId);
    },
  };
}
