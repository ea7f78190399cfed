import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { onTestFinished } from "vitest";
import type { DispatchRequestSchema, Task, WatchAssignmentsResponse } from "../../src/gen/caproute/v1/task_pb.js";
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
