import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "../src/sdk/agent/agent.js";
import { connect } from "../test/support/clients.js";
import { query } from "../test/support/postgres.js";
import type { Cycle, Measure } from "./contestant.js";
import { startRouter } from "./contestants.js";
import { memoryOf, PROBE_ARGS } from "./probed-server.js";
import { whole } from "./report.js";
import { mixedCycle, SCARCE, WORKED } from "./soak-traffic.js";
import { AGENT_COUNT, NAMESPACE } from "./workload.js";

const SAMPLES = 20;
const CALLERS = 32;

interface Sample {
  readonly minute: number;
  readonly leasesPerSecond: number;
  readonly rss: number;
  readonly heap: number;
  readonly logRows: number;
  readonly logSize: number;
}

/** Loads the server for a while, at no more than `rate` leases a second, and answers with the rate reached. */
export async function drive(cycle: Cycle, millis: number, rate: number): Promise<number> {
  const start = performance.now();
  const elapsed = (): number => performance.now() - start;
  let leases = 0;
  const callers = Array.from({ length: CALLERS }, async () => {
    while (elapsed() < millis) {
      const early = (leases * 1_000) / rate - elapsed();
      const granted = early > 0 ? await sleep(early + Math.random() * 100, 0) : await cycle();
      leases += granted;
    }
  });
  await Promise.all(callers);
  return (leases * 1_000) / elapsed();
}

/** The least-squares slope, in MB a minute. */
function slopeOf(samples: readonly Sample[], part: "rss" | "heap"): string {
  const middle = samples.reduce((sum, { minute }) => sum + minute, 0) / samples.length;
  const rise = samples.reduce((sum, sample) => sum + (sample.minute - middle) * sample[part], 0);
  return (rise / samples.reduce((sum, { minute }) => sum + (minute - middle) ** 2, 0)).toFixed(2);
}

function rowOf({ minute, leasesPerSecond, rss, heap, logRows, logSize }: Sample): string {
  const cells = [
    minute.toFixed(1),
    whole(leasesPerSecond),
    whole(rss),
    heap.toFixed(1),
    whole(logRows),
    whole(logSize),
  ];
  return `| ${cells.join(" | ")} |`;
}

/** Whether memory and the change log stay level under long, mixed use. */
export const soak: Measure = async ({ minutes, rate = Infinity }, defer) => {
  const { server, databaseUrl } = await startRouter(defer, { server: { nodeArgs: PROBE_ARGS } });
  const clients = connect(server, { namespace: NAMESPACE, protocol: "grpc" });
  await clients.admin.applyFleet({ agents: [{ name: "scarce", capabilities: [SCARCE], capacity: 1 }] });
  const worker = createAgent({ url: server.url, namespace: NAMESPACE, group: "soak", version: "1.0.0", capacity: 8 });
  worker.capability(WORKED, async () => ({}));
  await worker.start();
  defer(() => worker.stop());

  const cycle = mixedCycle(clients);
  const start = performance.now();
  const samples: Sample[] = [];
  while (samples.length < SAMPLES) {
    const leasesPerSecond = await drive(cycle, (minutes * 60_000) / SAMPLES, rate);
    const { rss, heapUsed } = await memoryOf(server, `sample-${samples.length}`);
    const [log] = await query<Pick<Sample, "logRows" | "logSize">>(
      databaseUrl,
      `select count(*)::int as "logRows", pg_total_relation_size('change_log')::float8 / 1e6 as "logSize" from change_log`,
    );
    if (!log) throw new Error("the size of change_log could not be read");
    const minute = (performance.now() - start) / 60_000;
    const sample = { minute, leasesPerSecond, rss: rss / 1e6, heap: heapUsed / 1e6, ...log };
    samples.push(sample);
    console.error(`soak: ${rowOf(sample)}`);
  }
  const late = samples.slice(SAMPLES / 2);
  return [
    `Soak: ${minutes} minutes of single and batch calls, expiries, waits and tasks on ${whole(AGENT_COUNT)} agents; ` +
      "memory after collection (target: flat)",
    "",
    "| Minute | Leases/s | RSS MB | Heap MB | change_log rows | change_log MB |",
    "| - | - | - | - | - | - |",
    ...samples.map(rowOf),
    "",
    `Slope of the second half: RSS ${slopeOf(late, "rss")} MB a minute, heap ${slopeOf(late, "heap")} MB a minute`,
  ];
};
