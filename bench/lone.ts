import { randomUUID } from "node:crypto";
import type { CaprouteClient, LeaseResponse } from "../src/sdk/client.js";
import { BASELINE } from "./builds.js";
import type { Measure } from "./contestant.js";
import { channelTo, sdkClient, singleCalls, startRouter } from "./contestants.js";
import type { Channel } from "./grpc-channel.js";
import { leaseCycle, standardWorks } from "./lease-cycle.js";
import { markdownTable, targetsOf, whole } from "./report.js";
import { median, quantile, race } from "./rounds.js";
import { startSqlAlternative } from "./sql-alternative.js";
import { AGENT_COUNT, HISTORY_ROWS, NAMESPACE, requirementSets } from "./workload.js";

const CALLS_PER_TURN = 25;
const WARM_UP_CALLERS = 4;

interface Probe {
  readonly name: string;
  /** Makes a Lease, releases it, and answers with the time of the Lease alone. */
  time(): Promise<number>;
}

function overChannel(name: string, channel: Channel): Probe {
  let granted = Number.NaN;
  const cycle = leaseCycle(channel, standardWorks(), NAMESPACE, () => {
    granted = performance.now();
  });
  async function time(): Promise<number> {
    const start = performance.now();
    if ((await cycle()) !== 1) throw new Error(`${name} did not grant and release a lone Lease`);
    return granted - start;
  }
  return { name, time };
}

function overSdk(name: string, client: CaprouteClient, lease: (needs: string[]) => Promise<LeaseResponse>): Probe {
  const sets = requirementSets();
  let sent = 0;
  async function time(): Promise<number> {
    const start = performance.now();
    const { leaseId } = await lease(sets[sent++ % sets.length] as string[]);
    const elapsed = performance.now() - start;
    await client.release(leaseId);
    return elapsed;
  }
  return { name, time };
}

async function sample(probes: readonly Probe[], seconds: number): Promise<number[][]> {
  const entries = probes.map((probe) => ({ probe, times: [] as number[] }));
  for (const end = performance.now() + seconds * 1_000; performance.now() < end; ) {
    for (const { probe, times } of entries) {
      for (let call = 0; call < CALLS_PER_TURN; call++) times.push(await probe.time());
    }
  }
  return entries.map(({ times }) => times);
}

/** One Lease at a time, on servers that are otherwise idle. */
export const lone: Measure = async (schedule, defer) => {
  const router = await startRouter(defer, { auth: true, history: HISTORY_ROWS });
  const rivals = [
    { name: "SKIP LOCKED", ...(await startSqlAlternative(WARM_UP_CALLERS, defer)) },
    { name: "caproute", port: router.server.grpcPort, token: router.token },
  ];
  if (schedule.baseline) {
    const old = await startRouter(defer, { auth: true, history: HISTORY_ROWS, server: { cli: schedule.baseline } });
    rivals.push({ name: BASELINE, port: old.server.grpcPort, token: old.token });
  }
  const client = sdkClient(router, defer);
  const probes = [
    ...rivals.map(({ name, port, token }) => overChannel(name, channelTo(port, defer, token))),
    overSdk("caproute, SDK without batching", client, (requiredCapabilities) =>
      client.routing.lease({ requiredCapabilities, requestId: randomUUID() }),
    ),
    overSdk("caproute, SDK", client, (requirements) => client.lease(requirements)),
  ];

  // Lone calls alone are too few to get a server's code compiled in the time.
  const crowds = rivals.map(({ name, port, token }) =>
    singleCalls(name, port, defer, { token, callers: WARM_UP_CALLERS }),
  );
  await race(crowds, { ...schedule, rounds: 0 });
  await sample(probes, schedule.warmUpSeconds * 2);
  const times = await sample(probes, schedule.rounds * schedule.seconds);
  const medians = times.map(median);
  const [sql = Number.NaN] = medians;
  const [unbatched = Number.NaN, batched = Number.NaN] = medians.slice(rivals.length);
  const targets = rivals.map(({ name }, at) => {
    return {
      name: `${name}: median to SQL's`,
      ratio: (medians[at] ?? Number.NaN) / sql,
      must: 1.5,
      aim: 1,
      atMost: true,
    };
  });
  return [
    `A lone Lease: ${whole(times[0]?.length ?? 0)} calls each, in turns of ${CALLS_PER_TURN}, ${whole(AGENT_COUNT)} agents, ` +
      `${whole(HISTORY_ROWS)} ended leases, token auth, request ids, ${router.database}`,
    "",
    ...markdownTable(
      ["Server", "p50 ms", "p99 ms"],
      probes.map(({ name }, at) => [name, ...[0.5, 0.99].map((share) => quantile(times[at] ?? [], share).toFixed(2))]),
    ),
    "",
    ...targetsOf(targets.slice(1)),
    "",
    `The SDK's median with batching is ${(batched / unbatched).toFixed(2)} of that without.`,
  ];
};
