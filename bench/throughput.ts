import { writeFile } from "node:fs/promises";
import { BASELINE } from "./builds.js";
import { barChart } from "./chart.js";
import type { Contestant, Measure, Schedule } from "./contestant.js";
import {
  BATCH_CALLERS,
  BATCH_SIZE,
  batchCalls,
  constantAnswers,
  type Router,
  SDK_CALLERS,
  sdkCalls,
  singleCalls,
  startRouter,
} from "./contestants.js";
import { cpuOf, postmasterOf } from "./cpu.js";
import { etcdLeases } from "./etcd.js";
import { markdownTable, tableOf, targetsOf, whole } from "./report.js";
import { race, speedsIn } from "./rounds.js";
import { tunedSqlAlternative } from "./sql-alternative.js";
import { AGENT_COUNT, CALLERS, HISTORY_ROWS, PATTERNS_PER_AGENT } from "./workload.js";

/** One more round of each, for the processor time of a cycle in the server and in PostgreSQL. */
async function costsOf(contestants: readonly Contestant[], router: Router, settings: Schedule): Promise<string[]> {
  const pids = [router.server.process.pid, await postmasterOf(router.databaseUrl)];
  const rows: string[][] = [];
  for (const contestant of contestants) {
    let cycles = 0;
    async function cycle(): Promise<number> {
      const completed = await contestant.cycle();
      cycles += completed;
      return completed;
    }
    const before = cpuOf(pids);
    await race([{ ...contestant, cycle }], { ...settings, warmUpSeconds: 0, rounds: 1, seconds: 3 * settings.seconds });
    rows.push([contestant.name, ...cpuOf(pids).map((micros, at) => whole((micros - (before[at] ?? 0)) / cycles))]);
  }
  return markdownTable(["CPU for each cycle, µs", "Server", "PostgreSQL"], rows);
}

/** caproute's three ways in, beside the ceiling and the alternatives. */
export const throughput: Measure = async (settings, defer) => {
  const router = await startRouter(defer, { auth: true, history: HISTORY_ROWS });
  const { server, token } = router;
  const ceiling = await constantAnswers(router, defer);
  const { port, poolSize, token: sqlToken } = await tunedSqlAlternative(settings, defer);
  const sql = singleCalls(`SKIP LOCKED, pool of ${poolSize}`, port, defer, { token: sqlToken });
  const etcd = await etcdLeases(defer);
  const single = singleCalls("caproute, single calls", server.grpcPort, defer, { token });
  const batch = batchCalls("caproute, batch RPCs", server.grpcPort, defer, { token });
  const sdk = sdkCalls("caproute, SDK", router, defer);
  const cli = settings.baseline;
  const old = cli ? await startRouter(defer, { auth: true, history: HISTORY_ROWS, server: { cli } }) : undefined;
  const oldSingle = old && singleCalls(`${BASELINE}, single calls`, old.server.grpcPort, defer, { token: old.token });
  const oldBatch = old && batchCalls(`${BASELINE}, batch RPCs`, old.server.grpcPort, defer, { token: old.token });

  const contestants = [ceiling, sql, etcd, single, oldSingle, batch, oldBatch, sdk].filter((one) => one !== undefined);
  const results = await race(contestants, settings);
  const held = (await router.clients.admin.getNamespace({})).namespace?.activeLeases;
  if (held !== 0) throw new Error(`${held} leases are still held, so the cycles were not all whole`);

  const speedOf = speedsIn(results);
  const ratio = (ours: Contestant, theirs: Contestant | undefined) => theirs && speedOf(ours) / speedOf(theirs);
  if (settings.chart !== undefined) {
    const bars = contestants.map((one) => ({
      name: one.name,
      value: speedOf(one),
      highlighted: one.name.startsWith("caproute"),
    }));
    await writeFile(settings.chart, barChart("Leases granted and released per second", bars));
  }
  return [
    `Lease-and-release cycles over gRPC: ${whole(AGENT_COUNT)} agents of ${PATTERNS_PER_AGENT} patterns, ` +
      `${whole(HISTORY_ROWS)} ended leases, token auth, request ids, ${router.database}`,
    `${CALLERS} callers; batches: ${BATCH_CALLERS} callers of ${BATCH_SIZE} a call; SDK: ${SDK_CALLERS} withLease callers. ` +
      "Latency is of a whole cycle.",
    etcd ? "etcd does no matching, keeps no history and checks no token." : "etcd is absent: it is not on PATH.",
    "",
    ...tableOf(results),
    "",
    ...(await costsOf([single, batch], router, settings)),
    "",
    ...targetsOf([
      { name: "Single calls to the ceiling", ratio: ratio(single, ceiling), must: 0.7, aim: 0.85 },
      { name: "Batch RPCs to etcd", ratio: ratio(batch, etcd), must: 2.5, aim: 5 },
      { name: "SDK to etcd", ratio: ratio(sdk, etcd), must: 2, aim: 3 },
      ...(old
        ? [
            { name: "Single calls to the baseline's", ratio: ratio(single, oldSingle), must: 1 },
            { name: "Batch RPCs to the baseline's", ratio: ratio(batch, oldBatch), must: 1.2 },
          ]
        : []),
    ]),
  ];
};
