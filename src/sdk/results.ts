import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { type Client, Code } from "@connectrpc/connect";
import type { Task, TaskService } from "../gen/caproute/v1/task_pb.js";
import { onAbort } from "./abort.js";
import { CaprouteError, cancelled, clientClosed, hasReason, isFault } from "./error.js";
import { backoffMs } from "./retry.js";
import type { CallOptions } from "./short-calls.js";
import { untraced } from "./tracing.js";

/** Short enough for a proxy's idle timeout, and to notice a silent replica. */
const STREAM_MS = 20_000;
/** Streams end at the same times, and what is left of them goes on together after this long. */
const REGROUP_MS = 25;
const MOST_IDS = 1_000;

type Where = Pick<CallOptions, "namespace" | "headers">;

interface Wait {
  readonly taskId: string;
  isOver: boolean;
  /** Tells its stream, if it is in one. */
  onAbandoned?: () => void;
  settle(outcome: Task | Error): void;
}

function notFound(taskId: string): CaprouteError {
  return new CaprouteError(Code.NotFound, "TASK_NOT_FOUND", `task ${taskId} does not exist, or is not yours`, {
    taskId,
  });
}

/** Waits for tasks to end, through any outage. The waits that begin together share a stream. */
function resultsAt(
  tasks: Client<typeof TaskService>,
  { namespace, headers }: Where,
  timeoutMs: number,
): (wait: Wait) => void {
  let gathered: Wait[] = [];
  let failures = 0;

  async function listen(waits: readonly Wait[]): Promise<void> {
    const byId = new Map<string, Wait[]>();
    const stream = new AbortController();
    let left = waits.length;
    for (const wait of waits) {
      if (!byId.get(wait.taskId)?.push(wait)) byId.set(wait.taskId, [wait]);
      wait.onAbandoned = () => --left === 0 && stream.abort();
    }
    function settle(taskId: string, outcome: Task | Error): void {
      for (const wait of byId.get(taskId) ?? []) {
        if (!wait.isOver) left--;
        wait.settle(outcome);
      }
    }
    const millis = Math.ceil(STREAM_MS - (performance.now() % STREAM_MS));
    const request = { namespace, taskIds: [...byId.keys()], maxWait: durationFromMs(millis) };
    for await (const reply of tasks.watchResults(request, {
      headers,
      signal: stream.signal,
      timeoutMs: millis + timeoutMs,
    })) {
      failures = 0;
      for (const task of reply.tasks) settle(task.taskId, task);
      for (const taskId of reply.unknownTaskIds) settle(taskId, notFound(taskId));
    }
  }

  async function follow(waits: Wait[]): Promise<void> {
    let pause = REGROUP_MS;
    try {
      await listen(waits);
    } catch (error) {
      // The server takes fewer at once.
      if (hasReason(error, "INVALID_FIELD") && waits.length > 1) {
        for (const half of [waits.splice(0, waits.length >> 1), waits]) void follow(half);
        return;
      }
      // A proxy can end a stream cleanly but too early, which reads as an answer that is not caproute's.
      if (isFault(error) || hasReason(error, "CALL_FAILED")) pause = backoffMs(failures++);
      else for (const wait of waits) wait.settle(error as Error);
    }
    for (const wait of waits) if (!wait.isOver) gather(wait, pause);
  }

  function flush(): void {
    const waits = gathered.filter(({ isOver }) => !isOver);
    gathered = [];
    while (waits.length > 0) void follow(waits.splice(0, MOST_IDS));
  }

  function gather(wait: Wait, pause = 0): void {
    wait.onAbandoned = undefined;
    if (gathered.push(wait) > 1) return;
    if (pause === 0) setImmediate(untraced, flush);
    else setTimeout(untraced, pause, flush);
  }

  return gather;
}

export function resultWaiter(
  tasks: Client<typeof TaskService>,
  own: { readonly namespace: string; readonly timeoutMs: number },
  closing: AbortSignal,
): (taskId: string, options: Where & Pick<CallOptions, "signal">) => Promise<Task> {
  const shared = resultsAt(tasks, own, own.timeoutMs);
  return (taskId, { namespace, headers, signal }) =>
    new Promise((resolve, reject) => {
      const watches: (() => void)[] = [];
      const wait: Wait = {
        taskId,
        isOver: false,
        settle(outcome) {
          wait.isOver = true;
          for (const unwatch of watches) unwatch();
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome);
        },
      };
      function abandon(error: Error): void {
        wait.settle(error);
        wait.onAbandoned?.();
      }
      watches.push(onAbort(closing, () => abandon(clientClosed())));
      if (signal) watches.push(onAbort(signal, () => abandon(cancelled(signal))));
      const where = { namespace: namespace || own.namespace, headers };
      const shares = headers === undefined && where.namespace === own.namespace;
      (shares ? shared : resultsAt(tasks, where, own.timeoutMs))(wait);
    });
}
