import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { onTestFinished } from "vitest";
import type {
  DispatchRequestSchema,
  Task,
  WatchAssignmentsResponse,
  WatchTaskResponse,
} from "../../src/gen/caproute/v1/task_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import type { Clients } from "./clients.js";
import type { AgentFields, Fleet } from "./fleet.js";

export type DispatchFields = Exclude<MessageInitShape<typeof DispatchRequestSchema>, { $typeName: string }>;

async function taskOf(reply: Promise<{ task?: Task }>): Promise<Task> {
  const { task } = await reply;
  if (!task) throw new Error("the reply has no task");
  return task;
}

export function putWorker(fleet: Fleet, name = "w", fields: AgentFields = {}): Promise<unknown> {
  return fleet.put(name, ["job:*"], { acceptsTasks: true, ...fields });
}

export function dispatch({ tasks }: Clients, fields: DispatchFields = {}): Promise<Task> {
  return taskOf(tasks.dispatch({ requiredCapabilities: ["job:a"], ...fields }));
}

export function getTask({ tasks }: Clients, { taskId }: Task, seconds = 0n): Promise<Task> {
  return taskOf(tasks.getTask({ taskId, maxWait: { seconds } }));
}

export function cancel({ tasks }: Clients, { taskId }: Task): Promise<Task> {
  return taskOf(tasks.cancelTask({ taskId }));
}

export function succeed({ tasks }: Clients, { leaseId }: { leaseId: string }, value: JsonObject = {}): Promise<Task> {
  return taskOf(tasks.completeTask({ leaseId, result: { case: "output", value } }));
}

export function fail({ tasks }: Clients, { leaseId }: { leaseId: string }, value = "it broke"): Promise<Task> {
  return taskOf(tasks.completeTask({ leaseId, result: { case: "error", value } }));
}

/** Opens an agent's stream until the test ends, and returns a function that reads its next event. */
export function watch(
  { tasks }: Clients,
  request: { agentName: string; registrationId?: string; batched?: boolean } = { agentName: "w" },
): () => Promise<WatchAssignmentsResponse["event"]> {
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const stream = tasks.watchAssignments(request, { signal: abort.signal })[Symbol.asyncIterator]();
  return async () => (await stream.next()).value?.event;
}

/** Appends `{n}` for each number. */
export function append({ tasks }: Clients, { leaseId }: { leaseId: string }, offset: number, ...numbers: number[]) {
  return tasks.appendTaskEvents({ leaseId, offset, events: numbers.map((n) => ({ n })) });
}

/** A state's name, or an event's `n`. */
export function gistOf({ update }: WatchTaskResponse): unknown {
  return update.case === "task" ? TaskState[update.value.state] : update.value?.n;
}

/** Watches a task until the test ends. Keepalives are left out. */
export function watchTask({ tasks }: Clients, { taskId }: Task, after = "") {
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const stream = tasks.watchTask({ taskId, after }, { signal: abort.signal })[Symbol.asyncIterator]();
  /** So many updates, or all that are left. */
  async function take(count = Infinity): Promise<WatchTaskResponse[]> {
    const taken: WatchTaskResponse[] = [];
    while (taken.length < count) {
      const { done, value } = await stream.next();
      if (done) break;
      if (value.update.case) taken.push(value);
    }
    return taken;
  }
  return { take, gists: async (count?: number) => (await take(count)).map(gistOf) };
}
