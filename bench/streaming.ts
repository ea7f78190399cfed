import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { fileURLToPath } from "node:url";
import { TaskService, WatchTaskRequestSchema } from "../src/gen/caproute/v1/task_pb.js";
import { startChild } from "../test/support/child.js";
import type { ServerProcess } from "../test/support/process.js";
import type { Contestant, Defer, Measure, Settings } from "./contestant.js";
import { type Router, singleCalls, startReplica, startRouter } from "./contestants.js";
import { frame } from "./grpc-channel.js";
import { memoryOf, PROBE_ARGS } from "./probed-server.js";
import { tableOf, targetsOf, whole } from "./report.js";
import { median, race, speedsIn } from "./rounds.js";
import type { Order, Outcome } from "./streaming-load.js";
import { AGENT_COUNT, NAMESPACE } from "./workload.js";

const TASKS = 100;
const EVENTS_A_SECOND = 20;
const IDLE_WATCHERS = 50;
/** All but a little of what an attempt may emit, in events of 1 kB. */
const UNREAD_EVENTS = 16_000;

/** The agent and the watchers are in a process of their own, where one clock times both ends. */
function startLoad(defer: Defer): (order: Order) => Promise<Outcome> {
  const child = startChild(process.execPath, [fileURLToPath(new URL("streaming-load.js", import.meta.url))]);
  defer(() => child.kill());
  let orders = 0;
  return async (order) => {
    child.process.stdin?.write(`${JSON.stringify(order)}\n`);
    const [, outcome = ""] = await child.waitFor(new RegExp(`^${++orders} (.+)\n`, "m"));
    return JSON.parse(outcome);
  };
}

/** A server's heap and buffers once they stand still. Until the sockets' buffers are full, it goes on sending. */
async function settledBytes(server: ServerProcess): Promise<number> {
  for (let [tries, last] = [0, Number.NaN]; tries < 60; tries++) {
    const { heapUsed, external } = await memoryOf(server, randomUUID());
    if (Math.abs(heapUsed + external - last) < 50_000) return heapUsed + external;
    last = heapUsed + external;
  }
  throw new Error("the server's memory does not settle");
}

/** Watchers whose sockets are never read, of a task that then emits all that it may. */
async function unreadBytes(
  { clients }: Router,
  replica: ServerProcess,
  { scale }: Settings,
  defer: Defer,
): Promise<string> {
  await clients.admin.applyFleet({ agents: [{ name: "talker", capabilities: ["job:talk"], acceptsTasks: true }] });
  const { task } = await clients.tasks.dispatch({ requiredCapabilities: ["job:talk"], ttl: { seconds: 3_600n } });
  const before = await settledBytes(replica);
  for (let n = 0; n < IDLE_WATCHERS; n++) {
    const headers = { "content-type": "application/connect+proto" };
    const call = request(`${replica.url}/${TaskService.typeName}/WatchTask`, { method: "POST", headers, agent: false });
    defer(() => call.on("error", () => {}).destroy());
    await once(call.end(frame(WatchTaskRequestSchema, { namespace: NAMESPACE, taskId: task?.taskId })), "response");
  }
  const events = Array.from({ length: 100 }, () => ({ text: "x".repeat(1_000) }));
  const lines: string[] = [];
  let offset = 0;
  for (const share of [0.5, 1]) {
    for (; offset < UNREAD_EVENTS * share * Math.min(scale, 1); offset += events.length)
      await clients.tasks.appendTaskEvents({ leaseId: task?.leaseId, offset, events });
    const added = (await settledBytes(replica)) - before;
    lines.push(`${whole(added / IDLE_WATCHERS / 1e3)} kB after ${(offset / 1e3).toFixed(1)} MB of events`);
  }
  return `Each of ${IDLE_WATCHERS} watchers that do not read holds ${lines.join(", and ")}`;
}

export const streaming: Measure = async (settings, defer) => {
  const agents = Math.ceil(AGENT_COUNT * settings.scale);
  const router = await startRouter(defer, { agents, server: { nodeArgs: PROBE_ARGS } });
  const [own, other] = [router.server, await startReplica(router, defer)];
  const load = startLoad(defer);
  const order = { namespace: NAMESPACE, tasks: TASKS, perSecond: EVENTS_A_SECOND };
  const rates: number[] = [];

  function beside(name: string, agentUrl: string, watcherUrl?: string): Contestant {
    async function run(seconds: number): Promise<void> {
      rates.push((await load({ ...order, seconds, agentUrl, watcherUrl })).rate);
    }
    return { ...singleCalls(name, own.grpcPort, defer), beside: [{ run, rate: () => median(rates) }] };
  }
  const quiet = singleCalls("No events", own.grpcPort, defer);
  const emitting = [beside("Events to the same replica", own.url), beside("Events to the other replica", other.url)];
  const watched = beside("Events to the same replica, watched from the other", own.url, other.url);
  const results = await race([quiet, ...emitting, watched], settings);
  const speedOf = speedsIn(results);

  const seconds = settings.rounds * settings.seconds;
  const { p50, p99 } = await load({ ...order, seconds, agentUrl: own.url, watcherUrl: other.url });
  return [
    `Leases on one of two replicas while ${TASKS} tasks each emit ${EVENTS_A_SECOND} events a second, ${router.database}`,
    "",
    ...tableOf(results),
    "",
    `The median round stored ${whole(median(rates))} events a second`,
    `From emit to a watcher on the other replica, with no leases: p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms`,
    await unreadBytes(router, other, settings, defer),
    "",
    ...targetsOf([
      { name: "Median ms to a watcher on another replica", ratio: p50, must: 50, atMost: true },
      ...emitting.map((each) => ({
        name: `Leases: ${each.name.toLowerCase()}`,
        ratio: speedOf(each) / speedOf(quiet),
        must: 0.7,
      })),
    ]),
  ];
};
