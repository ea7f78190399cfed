import { randomUUID } from "node:crypto";
import { Outcome } from "../src/gen/caproute/v1/routing_pb.js";
import { type Clients, connect, freshNamespace } from "../test/support/clients.js";
import { startPostgres } from "../test/support/postgres.js";
import { startServerProcess } from "../test/support/process.js";
import type { Measure } from "./contestant.js";
import { inParallel } from "./in-parallel.js";
import { memoryOf, PROBE_ARGS } from "./probed-server.js";
import { verdict, whole } from "./report.js";
import { NAMESPACE, PATTERNS_PER_AGENT, patternsOf, requirementSets } from "./workload.js";

const SIZE = 100_000;
const PER_CALL = 500;

async function fill({ admin, routing }: Clients, calls: number): Promise<void> {
  const numbers = (call: number): number[] => Array.from({ length: PER_CALL }, (_, at) => call * PER_CALL + at);
  await inParallel(calls, 2, (call) =>
    admin.applyFleet({
      agents: numbers(call).map((n) => ({ name: `agent-${n}`, capabilities: patternsOf(n), capacity: 4 })),
    }),
  );
  const sets = requirementSets();
  await inParallel(calls, 2, (call) =>
    routing.batchLease({
      requests: numbers(call).map((n) => ({
        requiredCapabilities: sets[n % sets.length],
        requestId: randomUUID(),
        ttl: { seconds: 3_600n },
      })),
    }),
  );
}

function lineOf(name: string, { rss, heapUsed }: NodeJS.MemoryUsage): string {
  const judged = verdict(rss / 1e6, { must: 1_000, aim: 400 });
  return `${name}: heap ${whole(heapUsed / 1e6)} MB, RSS ${whole(rss / 1e6)} MB (${judged})`;
}

/** A large fleet in the server that built it call by call, and in one that starts afterwards and loads it. */
export const memory: Measure = async ({ scale }, defer) => {
  const calls = Math.ceil((SIZE * scale) / PER_CALL);
  const size = calls * PER_CALL;
  const postgres = await startPostgres();
  defer(() => postgres.close());
  const options = { databaseUrl: await postgres.createDatabase(), nodeArgs: PROBE_ARGS };
  const first = await startServerProcess(options);
  defer(() => first.kill("SIGTERM"));
  await fill(await freshNamespace(first, { namespace: NAMESPACE }), calls);
  const built = await memoryOf(first, "built");
  await first.kill("SIGTERM");

  const start = performance.now();
  const second = await startServerProcess(options);
  defer(() => second.kill("SIGTERM"));
  const listening = performance.now() - start;
  const { admin, routing } = connect(second, { namespace: NAMESPACE });
  const { outcome, leaseId } = await routing.lease({ requiredCapabilities: ["action:review-0"] });
  const answered = performance.now() - start;
  if (outcome !== Outcome.GRANTED) throw new Error(`the first lease was refused: ${Outcome[outcome]}`);
  await routing.release({ leaseId });
  const { namespace } = await admin.getNamespace({});
  if (namespace?.agentCount !== size || namespace.activeLeases !== size)
    throw new Error(`${namespace?.agentCount} agents and ${namespace?.activeLeases} leases were loaded, not ${size}`);
  return [
    `Memory with ${whole(size)} agents of ${PATTERNS_PER_AGENT} patterns and ${whole(size)} live leases, after collection`,
    "",
    lineOf("The server that granted them", built),
    lineOf("After a restart", await memoryOf(second, "loaded")),
    `Start-up: listening after ${(listening / 1e3).toFixed(1)} s, first lease after ${(answered / 1e3).toFixed(1)} s`,
  ];
};
