import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { query } from "../support/postgres.js";
import type { Caller } from "./caller.js";
import { putOnce } from "./callers.js";
import type { Cluster, Replica } from "./cluster.js";
import type { Intercepted } from "./proxy.js";

/** A read that begins a transaction and leaves it open, and the commit that ends one. */
const LOCKING = /caproute_read\((?!.*\*\/commit\0)/s;
const COMMITTING = /caproute_commit\(.*\*\/commit\0/s;
/** A commit that is a transaction of its own. */
export const OPTIMISTIC = /caproute_commit\((?!.*\*\/commit\0)/s;
export const PATIENCE_MS = 40_000;

export interface Scene {
  readonly cluster: Cluster;
  readonly victim: Replica;
  readonly caller: Caller;
}

/** Strikes, mends, and returns how many milliseconds the replicas that it spared took to commit a write again. */
export type Fault = (scene: Scene) => Promise<number>;

/** The milliseconds from `since` until each of these replicas has committed a write of its own. */
export async function carryOn(caller: Caller, replicas: readonly Replica[], since: number): Promise<number> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  await Promise.all(
    replicas.map((replica) => putOnce({ ...caller, replicas: [replica], home: undefined, signal }, randomUUID())),
  );
  return performance.now() - since;
}

function othersCarryOn({ cluster, victim, caller }: Scene, since: number): Promise<number> {
  const others = cluster.replicas.filter((replica) => replica !== victim);
  return carryOn(caller, others, since);
}

function intercept({ victim, caller: { home, replicas } }: Scene, text: RegExp): Promise<Intercepted> {
  // One slow answer sends sticky callers on to the next replica, and the victim would then have no turns.
  const recall = setInterval(() => {
    if (home) home.at = replicas.indexOf(victim);
  }, 100);
  const overdue = sleep(PATIENCE_MS, undefined, { ref: false }).then(() => {
    throw new Error(`the replica sent no statement like ${text}`);
  });
  return Promise.race([victim.network.intercept(text), overdue]).finally(() => clearInterval(recall));
}

/** Taking the row lock is what gives a turn its transaction id. */
async function holdsLock({ cluster, victim }: Scene): Promise<boolean> {
  const holders = `select from pg_stat_activity where application_name like 'caproute turn %'
    and wait_event = 'ClientRead' and backend_xid is not null and client_port = any($1)`;
  return (await query(cluster.postgres.url, holders, [victim.network.clientPorts()])).length > 0;
}

/** Stops the victim as it sends `text`, and returns when that was, once the database confirms that it has the lock. */
async function stopHolder(scene: Scene, text: RegExp, share: number): Promise<{ since: number; thaw(): void }> {
  for (let attempt = 0; attempt < 50; attempt++) {
    const { bytes, forward, resume } = await intercept(scene, text);
    scene.victim.signal("SIGSTOP");
    const since = performance.now();
    const cut = Math.floor(bytes.length * share);
    forward(bytes.subarray(0, cut));
    const thaw = (): void => {
      forward(bytes.subarray(cut));
      resume();
      scene.victim.signal("SIGCONT");
    };
    if (await holdsLock(scene)) return { since, thaw };
    thaw();
  }
  throw new Error("the replica was never caught holding the lock");
}

function freeze(text: RegExp, share: number): Fault {
  return async (scene) => {
    const { since, thaw } = await stopHolder(scene, text, share);
    return othersCarryOn(scene, since).finally(thaw);
  };
}

function blackHole(commitArrives: boolean, text = COMMITTING): Fault {
  return async (scene) => {
    const { bytes, forward, resume } = await intercept(scene, text);
    if (commitArrives) forward(bytes);
    scene.victim.network.blackHole();
    resume();
    return othersCarryOn(scene, performance.now());
  };
}

export const FAULTS = {
  async "kill -9 of the lock holder"(scene) {
    const { thaw } = await stopHolder(scene, LOCKING, 1);
    const since = performance.now();
    await scene.victim.kill();
    thaw();
    const took = await othersCarryOn(scene, since);
    await scene.victim.start();
    return took;
  },
  "SIGSTOP of the lock holder": freeze(LOCKING, 1),
  "SIGSTOP in the middle of a statement": freeze(COMMITTING, 0.5),
  async "immediate database restart"({ cluster, caller }) {
    const since = performance.now();
    await cluster.postgres.restart("immediate");
    return carryOn(caller, cluster.replicas, since);
  },
  "black hole before a commit": blackHole(false),
  "black hole after a commit": blackHole(true),
} satisfies Record<string, Fault>;

/** Strikes as an optimistic turn reaches the database. */
function inOptimisticTurn(strike: Fault): Fault {
  return async (scene) => {
    const { bytes, forward, resume } = await intercept(scene, OPTIMISTIC);
    forward(bytes);
    resume();
    return strike(scene);
  };
}

/** An optimistic turn is one message, so its replica cannot be caught holding the lock. */
export const STICKY_FAULTS = {
  "kill -9 in an optimistic turn": inOptimisticTurn(async (scene) => {
    const since = performance.now();
    await scene.victim.kill();
    const took = await othersCarryOn(scene, since);
    await scene.victim.start();
    return took;
  }),
  "SIGSTOP in an optimistic turn": inOptimisticTurn((scene) => {
    scene.victim.signal("SIGSTOP");
    return othersCarryOn(scene, performance.now()).finally(() => scene.victim.signal("SIGCONT"));
  }),
  "database restart in an optimistic turn": inOptimisticTurn(FAULTS["immediate database restart"]),
  "black hole after an optimistic turn": blackHole(true, OPTIMISTIC),
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS | keyof typeof STICKY_FAULTS;
