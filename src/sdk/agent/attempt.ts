import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Assignment } from "../../gen/caproute/v1/task_pb.js";
import { onAbort, Stop } from "../abort.js";
import { leaseLost } from "../renewal.js";
import { inSpan, type SpanPlan } from "../tracing.js";
import { complete, decline, eventsOf } from "./answers.js";
import { createBell } from "./bell.js";
import { delegationFrom } from "./delegation.js";
import { type Completion, failure, type GivenTask, messageOf, runHandler } from "./handler.js";
import { type Progress, progressTo } from "./outbox.js";
import type { Session } from "./session.js";
import { beginTenure, type Cutoff } from "./tenure.js";

/** One assignment, from its arrival until its handler has returned and the server has been told. */
export interface Attempt {
  /** Starts the handler when that is safe, or gives the assignment back. Never rejects. */
  run(): Promise<void>;
  isWaiting(): boolean;
  /** Whether it has a handler at work, or a handler's result that is not recorded yet. */
  isBusy(): boolean;
  /** Looks again at whether it can start. */
  wake(): void;
  /** Aborts its handler, or gives it back if none has started. A result that is ready is still recorded. */
  stop(reason: string): void;
  /** Its lease has ended, so there is nothing more to tell the server. */
  end(reason: string): void;
}

/** Keeps an assignment that the server hands straight back from going round in a hot loop. */
const LEAST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 10_000;
const CUTOFF_REASONS: Record<Cutoff, string> = {
  timeout: "it ran into its timeout",
  "lost touch": "its agent lost touch with the server",
};

/**
 * With a slot free, a task that waits for its own earlier handler may be handed straight back, so it is offered to
 * others only now and then. Giving it back would restart a timeout, which then could never end it.
 */
function longestWaitMs({ ttl, timeoutTime }: Assignment): number {
  return timeoutTime || !ttl ? Infinity : Math.min(durationMs(ttl), LONGEST_WAIT_MS);
}

function handlerSpan({ settings }: Session, assignment: Assignment, pattern: string): SpanPlan {
  const attributes = {
    "caproute.agent": settings.name,
    "caproute.task.id": assignment.taskId,
    "caproute.lease.id": assignment.leaseId,
    "caproute.attempt": assignment.attempt,
  };
  return { name: `handle ${pattern}`, kind: "CONSUMER", parent: assignment.traceparent, attributes };
}

async function completionOf(
  session: Session,
  assignment: Assignment,
  stop: Stop,
  progress: Progress,
): Promise<Completion> {
  const { client, settings, capabilities } = session;
  const [pattern = ""] = assignment.matchedCapabilities;
  const handler = capabilities.handlerOf(pattern);
  if (!handler) return failure(`${settings.name} has no handler for ${pattern}`);
  const { taskId: id, leaseId, input = {}, route, labels, attempt, maxAttempts, slot, fencingToken } = assignment;
  const task: GivenTask = {
    id,
    leaseId,
    input,
    labels,
    attempt,
    maxAttempts,
    slot,
    fencingToken,
    traceparent: assignment.traceparent || undefined,
    requirements: route?.requiredCapabilities ?? [],
    principal: route?.principal ?? "",
    lastCheckpoint: assignment.checkpoint,
    emit: progress.emit,
    checkpoint: progress.checkpoint,
    ...delegationFrom(client, leaseId, stop),
  };
  const plan = (): SpanPlan => handlerSpan(session, assignment, pattern);
  return runHandler((given) => inSpan(plan, () => handler(given)), task, stop, settings.maxOutputBytes);
}

/** `onSlotChange` is called when its handler gets stuck, and when it returns. */
export function createAttempt(session: Session, assignment: Assignment, onSlotChange: () => void): Attempt {
  const { settings, slots, presence } = session;
  const { taskId, leaseId } = assignment;
  const over = new Stop();
  // The handler's own, which may abort while the lease is still live.
  const work = new Stop();
  const bell = createBell(over);
  const tenure = beginTenure(session, assignment, bell.ring, (error) => over.abort(() => error));
  const stop = (reason: string): void => work.abort(() => leaseLost(leaseId, reason));
  let phase: "waiting" | "running" | "recording" | "leaving" = "waiting";
  onAbort(over, () => {
    tenure.stop();
    work.abort(() => over.reason);
  });

  function onStuck(): void {
    settings.log(`the handler of task ${taskId} ignores its signal, and keeps its slot until it returns`);
    tenure.stop();
    onSlotChange();
  }

  async function handle(): Promise<void> {
    let cutoff: Cutoff | undefined;
    phase = "running";
    const unwatch = tenure.watch((why) => {
      if (!work.aborted) cutoff = why;
      stop(CUTOFF_REASONS[why]);
    });
    const progress = progressTo(() => eventsOf(session, assignment, over), work);
    const run = () => completionOf(session, assignment, work, progress);
    const completion = await slots.occupy(taskId, work, run, onStuck);
    unwatch();
    phase = work.aborted ? "leaving" : "recording";
    onSlotChange();
    if (phase === "recording") return complete(session, assignment, await progress.finish(completion), over);
    settings.log(`task ${taskId} was stopped: ${messageOf(work.reason)}`);
    // After an outage the lease may still be live, and the task would wait for it to run out.
    if (cutoff !== "lost touch") return;
    const lost = failure(`${settings.name} lost touch with the server`);
    await complete(session, assignment, await progress.finish({ ...lost, used: completion.used }), over);
  }

  function shouldDecline(waitedMs: number): boolean {
    if (waitedMs < LEAST_WAIT_MS) return false;
    if (work.aborted) return true;
    if (slots.admits(taskId)) return false;
    const { draining, stuckHandlerCount } = presence.known();
    return draining || slots.looksFull(stuckHandlerCount) || waitedMs >= longestWaitMs(assignment);
  }

  async function startOrDecline(): Promise<void> {
    const received = performance.now();
    while (!over.aborted) {
      // Nothing may be awaited between this check and the handler's start.
      if (!work.aborted && slots.admits(taskId) && tenure.isSafeToStart()) return handle();
      if (shouldDecline(performance.now() - received)) return decline(session, assignment, over);
      tenure.confirm();
      await bell.rest(LEAST_WAIT_MS);
    }
  }

  return {
    run: () => startOrDecline().finally(() => over.abort(() => leaseLost(leaseId, "its handler has returned"))),
    isWaiting: () => phase === "waiting",
    isBusy: () => phase === "recording" || (phase === "running" && !work.aborted),
    wake() {
      tenure.confirm();
      bell.ring();
    },
    stop(reason) {
      stop(reason);
      bell.ring();
    },
    end: (reason) => over.abort(() => leaseLost(leaseId, reason)),
  };
}
