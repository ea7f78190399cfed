import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { DispatchRequestSchema, Task } from "../../src/gen/caproute/v1/task_pb.js";
import { type Caller, insist } from "./caller.js";
import { pick, type Random } from "./random.js";
import { hasEnded, type TaskHistory } from "./task-history.js";

type Terms = Exclude<MessageInitShape<typeof DispatchRequestSchema>, { $typeName: string }>;

/** A caller that dispatches tasks, and notes what it is told of them. */
export interface Dispatcher extends Caller {
  readonly tasks: TaskHistory["tasks"];
}

/** Shorter than the agents' heartbeat TTL and longer, so that each is at times the first to run out. */
const TTLS = [{ seconds: 2n }, { seconds: 5n }];
const SECOND = { seconds: 1n };
const BACKOFF = { nanos: 100_000_000 };

function note({ tasks }: Dispatcher, { task }: { task?: Task }): Task {
  if (!task) throw new Error("the reply has no task");
  tasks.set(task.taskId, task);
  return task;
}

export async function dispatch(caller: Dispatcher, terms: Terms): Promise<Task> {
  const fixed = { requiredCapabilities: ["task:work"], requestId: randomUUID(), initialBackoff: BACKOFF };
  const request = { ...fixed, ttl: pick(caller.random, TTLS), ...terms };
  return note(caller, await insist(caller, ({ tasks }, options) => tasks.dispatch(request, options)));
}

export async function cancel(caller: Dispatcher, { taskId }: Task): Promise<void> {
  note(caller, await insist(caller, ({ tasks }, options) => tasks.cancelTask({ taskId }, options)));
}

/** A reply to Dispatch has no output, so this asks at least once. */
export async function awaitEnd(caller: Dispatcher, { taskId }: Task): Promise<void> {
  const request = { taskId, maxWait: SECOND };
  while (!hasEnded(note(caller, await insist(caller, ({ tasks }, options) => tasks.getTask(request, options)))));
}

function randomTerms(random: Random): Terms {
  const maxAttempts = pick(random, [1, 1, 2, 3]);
  const kind = random(20);
  // These outlast their timeout, so the server frees a slot whose handler may still run.
  if (kind < 2) return { maxAttempts, timeout: SECOND, input: { ms: 2_500, ignoresSignal: kind === 0 } };
  return { maxAttempts, input: { ms: kind < 4 ? 1_500 : random(300), failures: kind < 18 ? 0 : 1 } };
}

/** Runs one task after another for as long as `goesOn`. */
export async function keepDispatching(caller: Dispatcher, goesOn: () => boolean): Promise<void> {
  while (goesOn())
    await dispatch(caller, randomTerms(caller.random))
      .then((task) => awaitEnd(caller, task))
      .catch((error: unknown) => {
        caller.history.errors.push(String(error));
        return sleep(50);
      });
}
