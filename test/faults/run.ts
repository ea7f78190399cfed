import { setTimeout as sleep } from "node:timers/promises";
import { audit } from "./audit.js";
import type { Caller } from "./caller.js";
import { type LoadShape, startLoad } from "./callers.js";
import type { Cluster } from "./cluster.js";
import { carryOn, FAULTS, type FaultName, STICKY_FAULTS } from "./faults.js";
import { checkHistory, type History, type Violation } from "./history.js";
import { inRounds, pick, seeded } from "./random.js";
import { startWatchers, type Watchers } from "./watchers.js";

export interface Verdict {
  readonly history: History;
  readonly violations: readonly Violation[];
}

interface LoadOptions extends LoadShape {
  readonly patienceMs?: number;
  readonly watched?: boolean;
}

/** Keeps the cluster under load while `play` runs, and then checks what the callers and watchers were told. */
export async function underLoad(
  cluster: Cluster,
  { patienceMs = 20_000, watched = true, ...shape }: LoadOptions,
  play: (caller: Caller) => Promise<unknown>,
): Promise<Verdict> {
  const { caller, stop } = startLoad(cluster.replicas, shape);
  let watchers: Watchers | undefined;
  let copies: Violation[] | undefined;
  try {
    try {
      if (watched) watchers = await startWatchers(caller);
      await play(caller);
    } finally {
      await stop(patienceMs);
    }
    copies = await watchers?.check();
  } finally {
    watchers?.close();
  }
  const { history } = caller;
  history.errors.push(...cluster.crashes.map((words) => `a replica crashed: ${words}`));
  // A broken replica may fail the audit's own calls, which must not hide what the history shows.
  const audited = await audit(cluster.replicas, history).catch((error: unknown): Violation[] => [
    { kind: "error", detail: `the audit failed: ${error}` },
  ]);
  return { history, violations: [...checkHistory(history), ...audited, ...(copies ?? [])] };
}

/** For each fault, the milliseconds that the others took to carry on each time. */
export type Recoveries = Map<FaultName, number[]>;

/** Plays rounds of every fault, in an order and on victims that the seed picks: one round, and more while `goesOn`. */
export async function playFaults(
  cluster: Cluster,
  caller: Caller,
  seed: number,
  goesOn = () => false,
): Promise<Recoveries> {
  const random = seeded(seed, "faults");
  const recoveries: Recoveries = new Map();
  const { home } = caller;
  const faults = { ...FAULTS, ...STICKY_FAULTS };
  for (const name of inRounds(random, Object.keys(home ? STICKY_FAULTS : FAULTS) as FaultName[], goesOn)) {
    await sleep(300 + random(500));
    const { replicas } = cluster;
    // After the last fault the callers may still be on the move, so they are sent to the victim.
    const victim = pick(random, replicas);
    if (home) home.at = replicas.indexOf(victim);
    const took = await faults[name]({ cluster, caller, victim });
    recoveries.set(name, [...(recoveries.get(name) ?? []), took]);
    // The victim has to come back too.
    await carryOn(caller, cluster.replicas, performance.now());
  }
  return recoveries;
}
