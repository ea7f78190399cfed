import { createAgent } from "../src/sdk/agent/agent.js";
import { createClient } from "../src/sdk/client.js";
import type { Measure } from "./contestant.js";
import { startRouter } from "./contestants.js";
import { whole } from "./report.js";
import { median } from "./rounds.js";

const requiredCapabilities = ["job:bench-dispatch"];

/** A lone Lease and a lone Dispatch in turn. The agent is in this process, so that one clock times both ends. */
export const dispatch: Measure = async ({ rounds, seconds, warmUpSeconds }, defer) => {
  const { server, clients, database } = await startRouter(defer);
  const connection = { url: server.url, namespace: clients.namespace };
  const client = createClient(connection);
  defer(() => client.close());
  let handlerStart = Number.NaN;
  const agent = createAgent({ ...connection, group: "bench", version: "1.0.0" });
  agent.capability("job:bench-dispatch", async () => {
    handlerStart = performance.now();
    return {};
  });
  await agent.start();
  defer(() => agent.stop());

  async function timeLease(): Promise<number> {
    const start = performance.now();
    const { leaseId } = await client.routing.lease({ requiredCapabilities });
    const elapsed = performance.now() - start;
    await client.routing.release({ leaseId });
    return elapsed;
  }
  async function timeDispatch(): Promise<number> {
    const start = performance.now();
    const { task } = await client.tasks.dispatch({ requiredCapabilities });
    await client.tasks.getTask({ taskId: task?.taskId, maxWait: { seconds: 10n } });
    if (!(handlerStart > start)) throw new Error(`the handler did not start: ${task?.routingReason}`);
    return handlerStart - start;
  }
  async function sample(duration: number): Promise<{ lease: number; handler: number; count: number }> {
    const leases: number[] = [];
    const handlers: number[] = [];
    for (const end = performance.now() + duration * 1_000; performance.now() < end; ) {
      leases.push(await timeLease());
      handlers.push(await timeDispatch());
    }
    return { lease: median(leases), handler: median(handlers), count: leases.length };
  }

  await sample(warmUpSeconds);
  const { lease, handler, count } = await sample(rounds * seconds);
  return [
    `From Dispatch to the handler's start (target: a ratio of at most 3): ${whole(count)} pairs, ${database}`,
    "",
    `Lease ${lease.toFixed(2)} ms, Dispatch to handler ${handler.toFixed(2)} ms, ratio ${(handler / lease).toFixed(2)}`,
  ];
};
