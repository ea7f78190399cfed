import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { onTestFinished } from "vitest";
import type { DispatchRequestSchema, Task } from "../../src/gen/caproute/v1/task_pb.js";
import type { AgentOptions } from "../../src/sdk/agent/agent.js";
import { type Child, startChild } from "../support/child.js";
import { type Clients, freshNamespace } from "../support/clients.js";
import { bundled } from "../support/paths.js";
import type { ServerProcess } from "../support/process.js";

type DispatchFields = Exclude<MessageInitShape<typeof DispatchRequestSchema>, { $typeName: string }>;

/** What a handler did, and when by the wall clock. */
interface HandlerEvent {
  readonly event: "started" | "aborted" | "finished";
  readonly id: string;
  readonly leaseId: string;
  readonly by: string;
  readonly attempt: number;
  readonly time: number;
}

/** One group of agent processes, in a namespace of its own. They are killed when the test ends. */
export interface Workers {
  readonly clients: Clients;
  start(name: string, capacity?: number, options?: AgentOptions & { broken?: boolean }): Promise<Child>;
  dispatch(input: JsonObject, fields?: DispatchFields): Promise<Task>;
  ended(task: Task): Promise<Task>;
  /** The id of every task whose handler started, once for each start, sorted. */
  starts(): string[];
  /** Oldest first. */
  events(): HandlerEvent[];
}

export function idsOf(tasks: readonly Task[]): string[] {
  return tasks.map(({ taskId }) => taskId).sort();
}

async function taskOf(response: Promise<{ task?: Task }>): Promise<Task> {
  const { task } = await response;
  if (task === undefined) throw new Error("the response has no task");
  return task;
}

export async function workersOn(server: ServerProcess): Promise<Workers> {
  const clients = await freshNamespace(server);
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: clients.namespace };
  const children: Child[] = [];
  onTestFinished(async () => void (await Promise.all(children.map((child) => child.kill()))));
  const events = (): HandlerEvent[] =>
    children
      .flatMap((child) => child.stdout().match(/\{.*\}(?=\n)/g) ?? [])
      .map((line) => JSON.parse(line))
      .sort((a, b) => a.time - b.time);
  return {
    clients,
    events,
    async start(name, capacity = 1, options = {}) {
      const args = [bundled("test/agents/worker.js"), JSON.stringify({ name, capacity, ...options })];
      const child = startChild(process.execPath, args, { env });
      children.push(child);
      await child.waitFor(/^ready$/m);
      return child;
    },
    dispatch: (input, fields) =>
      taskOf(clients.tasks.dispatch({ requiredCapabilities: ["job:work"], input, ...fields })),
    ended: ({ taskId }) => taskOf(clients.tasks.getTask({ taskId, maxWait: { seconds: 30n } })),
    starts: () =>
      events()
        .flatMap(({ event, id }) => (event === "started" ? id : []))
        .sort(),
  };
}
