import { blockWaiters, registerBeating } from "./burden-workload.js";
import type { Contestant, Measure } from "./contestant.js";
import { batchCalls, type Router, singleCalls, startRouter } from "./contestants.js";
import { settle } from "./history.js";
import { tableOf, targetsOf, whole } from "./report.js";
import { median, race } from "./rounds.js";
import { AGENT_COUNT } from "./workload.js";

const WAITERS = 100_000;
const BEATING = 10_000;
const HISTORY = 5_000_000;

/** Four servers with the same fleet and load: a clean one, and one under each burden. */
export const burdens: Measure = async (settings, defer) => {
  const scaled = (count: number): number => Math.ceil(count * settings.scale);
  const [waiters, beaters, history] = [scaled(WAITERS), scaled(BEATING), scaled(HISTORY)];
  const start = (): Promise<Router> => startRouter(defer, { auth: true });
  const [clean, queued, alive] = [await start(), await start(), await start()];
  const [old, beating] = await Promise.all([
    startRouter(defer, { auth: true, history }),
    blockWaiters(queued, waiters, defer).then(() => registerBeating(alive, beaters, defer)),
  ]);
  for (const { databaseUrl } of [clean, queued, alive]) await settle(databaseUrl);

  const report = [
    `Lease-and-release cycles under burdens: ${whole(AGENT_COUNT)} agents, token auth, ${clean.database}`,
  ];
  for (const [way, calls] of Object.entries({ "Single calls": singleCalls, "Batch RPCs": batchCalls })) {
    const on = (name: string, { server, token }: Router): Contestant => calls(name, server.grpcPort, defer, { token });
    const amidBeats = on(`${whole(beaters)} more agents heartbeating`, alive);
    const amidWaiters = on(`${whole(waiters)} blocked waiters`, queued);
    const contestants = [
      on("clean", clean),
      amidWaiters,
      { ...amidBeats, beside: [beating] },
      on(`${whole(history)} rows of history`, old),
    ];
    const results = await race(contestants, settings);
    const [baseline = 0, ...speeds] = results.map(({ cyclesPerSecond }) => median(cyclesPerSecond));
    const targets = results.slice(1).map(({ name }, at) => {
      const levels =
        calls === singleCalls && name === amidWaiters.name ? { must: 0.8, aim: 0.95 } : { must: 0.7, aim: 0.9 };
      return { name, ratio: (speeds[at] ?? 0) / baseline, ...levels };
    });
    report.push("", way, "", ...tableOf(results), "", ...targetsOf(targets));
  }
  return [...report, "", `Heartbeats: ${whole(beating.rate())} a second, one RPC each, on the same cores`];
};
