import { setTimeout as sleep } from "node:timers/promises";
import { audit } from "./audit.js";
import { type Caller, startLoad } from "./callers.js";
import type { Cluster } from "./cluster.js";
import { carryOn, FAULTS, type FaultName } from "./faults.js";
import { checkHistory, type History, type Violation } from "./history.js";
import { pick, seeded } from "./random.js";

export interface Verdict {
  readonly history: History;
  readonly violations: readonly Violation[];
}

/** Keeps the cluster under load while `play` runs, and then checks what the callers were told. */
export async function underLoad(
  cluster: Cluster,
  { seed, patienceMs = 20_000 }: { seed: number; patienceMs?: number },
  play: (caller: Caller) => Promise<unknown>,
): Promise<Verdict> {
  const { caller, stop } = startLoad(cluster.replicas, seed);
  await play(caller).finally(() => stop(patienceMs));
  const { history } = caller;
  history.errors.push(...cluster.crashes.map((words) => `a replica crashed: ${words}`));
  return { history, violations: [...checkHistory(history), ...(await audit(cluster.replicas, history))] };
}

/** For each fault, the milliseconds that the others took to carry on each time. */
export type Recoveries = Map<FaultName, number[]>;

/** Plays rounds of every fault, in an order and on victims that the seed picks: one round, and more until `forMs`. */
export async function playFaults(cluster: Cluster, caller: Caller, seed: number, forMs = 0): Promise<Recoveries> {
  const random = seeded(seed, "faults");
  const recoveries: Recoveries = new Map();
  const end = performance.now() + forMs;
  do {
    const left = Object.keys(FAULTS) as FaultName[];
    while (left.length > 0) {
      const [name] = left.splice(random(left.length), 1) as [FaultName];
      await sleep(300 + random(500));
      const took = await FAULTS[name]({ cluster, caller, victim: pick(random, cluster.replicas) });
      recoveries.set(name, [...(recoveries.get(name) ?? []), took]);
      // The victim has to come back too.
      await carryOn(caller, cluster.replicas, performance.now());
    }
  } while (performance.now() < end);
  return recoveries;
}
