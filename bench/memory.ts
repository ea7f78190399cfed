import { randomUUID } from "node:crypto";
import { Outcome } from "../src/gen/caproute/v1/routing_pb.js";
import { type Clients, connect, freshNamespace } from "../test/support/clients.js";
import { startPostgres } from "../test/support/postgres.js";
import { startServerProcess } from "../test/support/process.js";
import { type Build, forEachBuild } from "./builds.js";
import type { Defer, Measure } from "./contestant.js";
import { inParallel } from "./in-parallel.js";
import { memoryOf, PROBE_ARGS } from "./probed-server.js";
import { targetsOf, verdict, whole } from "./report.js";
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
async function fillAndRestart({ name, cli }: Build, calls: number, defer: Defer) {
  const size = calls * PER_CALL;
  const postgres = await startPostgres();
  defer(() => postgres.close());
  const options = { databaseUrl: await postgres.createDatabase(), nodeArgs: PROBE_ARGS, cli };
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
  const loaded = await memoryOf(second, "loaded");
  // Its upkeep must not slow the next build.
  await second.kill("SIGTERM");
  await postgres.stop();
  const lines = [
    "",
    lineOf(`${name}, the server that granted them`, built),
    lineOf(`${name}, after a restart`, loaded),
    `${name}, start-up: listening after ${(listening / 1e3).toFixed(1)} s, first lease after ${(answered / 1e3).toFixed(1)} s`,
  ];
  return { lines, answered };
}

export const memory: Measure = async (settings, defer) => {
  const calls = Math.ceil((SIZE * settings.scale) / PER_CALL);
  const size = whole(calls * PER_CALL);
  const [ours, old] = await forEachBuild(settings, (build) => fillAndRestart(build, calls, defer));
  const ratio = old && ours.answered / old.answered;
  return [
    `Memory with ${size} agents of ${PATTERNS_PER_AGENT} patterns and ${size} live leases, after collection`,
    ...ours.lines,
    ...(old?.lines ?? []),
    "",
    ...targetsOf([
      { name: "First Lease after a restart, to the baseline's", ratio, must: 0.5, aim: 0.2, atMost: true },
    ]),
  ];
};
