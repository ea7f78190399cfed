// The bystanders have a thread of their own, so that a case's driver cannot make them late.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type MessagePort, parentPort } from "node:worker_threads";
import { Code, ConnectError } from "@connectrpc/connect";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { type Clients, connect } from "../../test/support/clients.js";
import type { Experience, Orders } from "./bystanders.js";

const TTL = { seconds: 3n };
const RENEW_EVERY_MS = 1_000;
const WORK_EVERY_MS = 200;
/** Long enough for a GetTask to be waiting when its task ends. */
const TASK_MS = 20;
const PATIENCE = { timeoutMs: 10_000 };
/** The server counts a request against its bytes in flight only above 4 KiB. */
const INPUTS = [{ text: "small" }, { text: "x".repeat(16 * 1024) }];

const seen: Experience = { lost: 0, errors: 0, slowestMs: 0 };
let stopping = false;

async function timed<Reply>(name: string, call: Promise<Reply>): Promise<Reply | undefined> {
  const start = performance.now();
  try {
    return await call;
  } catch (error) {
    seen.errors++;
    seen.firstError ??= `${name}: ${ConnectError.from(error).message}`;
    return undefined;
  } finally {
    if (performance.now() - start > seen.slowestMs) [seen.slowestMs, seen.slowest] = [performance.now() - start, name];
  }
}

/** A step that takes a lease if it has none, and otherwise renews it. */
function holder(who: string, { routing }: Clients, requiredCapabilities: string[]): () => Promise<unknown> {
  let leaseId = "";
  async function take(): Promise<void> {
    const reply = await routing.lease({ requiredCapabilities, ttl: TTL }, PATIENCE);
    if (!reply.leaseId) throw new Error(reply.routingReason);
    leaseId = reply.leaseId;
  }
  function noteLoss(error: unknown): void {
    if (ConnectError.from(error).code !== Code.FailedPrecondition) throw error;
    seen.lost++;
    leaseId = "";
  }
  return () =>
    leaseId
      ? timed(`${who}'s Renew`, routing.renew({ leaseId }, PATIENCE).catch(noteLoss))
      : timed(`${who}'s Lease`, take());
}

async function work({ tasks, routing }: Clients, agent: Clients, requiredCapabilities: string[]): Promise<void> {
  async function awaitSuccess(taskId: string): Promise<void> {
    const { task } = await tasks.getTask({ taskId, maxWait: { seconds: 9n } }, PATIENCE);
    if (task?.state !== TaskState.SUCCEEDED) throw new Error(`the task is ${TaskState[task?.state ?? 0]}`);
  }
  for (const input of INPUTS) {
    const task = (await timed("Dispatch", tasks.dispatch({ requiredCapabilities, input }, PATIENCE)))?.task;
    if (!task) continue;
    const ended = timed("GetTask", awaitSuccess(task.taskId));
    await sleep(TASK_MS);
    await timed("CompleteTask", agent.tasks.completeTask({ leaseId: task.leaseId }, PATIENCE));
    await ended;
  }
  await timed("ListTasks", tasks.listTasks({ pageSize: 10 }, PATIENCE));
  await timed("ListLeases", routing.listLeases({ pageSize: 10 }, PATIENCE));
}

/** The last step begins after the order to stop, so it meets all that the case left behind. */
async function repeat(step: () => Promise<unknown>, everyMs: number, stop: Promise<unknown>): Promise<void> {
  while (!stopping) await Promise.all([step(), Promise.race([sleep(everyMs), stop])]);
  await step();
}

const port = parentPort as MessagePort;
const [{ address, neighbourAddress, tokens, requirement }] = (await once(port, "message")) as [Orders];
const stop = once(port, "message").then(() => {
  stopping = true;
});
const stranger = connect(address, { token: tokens.stranger, protocol: "grpc" });
const agent = connect(address, { token: tokens.agent, protocol: "grpc" });
const neighbour = connect(neighbourAddress, { token: tokens.neighbour, protocol: "grpc" });
const holders = [holder("stranger", stranger, [requirement]), holder("neighbour", neighbour, [requirement])];
// One renews while the other still waits for its namespace to load.
const held = holders.map((hold) => hold());
const renewing = holders.map(async (hold, at) => {
  await held[at];
  await repeat(hold, RENEW_EVERY_MS, stop);
});
await Promise.all(held);
port.postMessage("holding");
await Promise.all([...renewing, repeat(() => work(stranger, agent, [requirement]), WORK_EVERY_MS, stop)]);
port.postMessage(seen);
