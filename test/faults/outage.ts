import { setTimeout as sleep } from "node:timers/promises";
import { OUTAGE_AFTER } from "../../src/core/commands/due.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { type Caller, insist } from "./caller.js";
import type { Cluster } from "./cluster.js";
import { carryOn } from "./faults.js";

export const HOLDERS = 10;
const OUTAGE_MS = 40_000;
const TTL = { seconds: 10n };
const RENEW_MS = 3_000;
/** Its TTL and one grace are over well within these. */
const MOST_RESTARTS = 5;

async function hold(caller: Caller, name: string): Promise<{ leaseId: string }> {
  const agent = { name, capabilities: [`job:${name}`] };
  const request = { requiredCapabilities: agent.capabilities, ttl: TTL, requestId: name };
  await insist(caller, ({ agents }, options) => agents.putAgent({ agent }, options));
  const { leaseId } = await insist(caller, ({ routing }, options) => routing.lease(request, options));
  return { leaseId };
}

/** Stops the database for 40 s, and returns how many of the holders that went on renewing kept their leases. */
export async function holdersThroughOutage({ postgres, replicas }: Cluster, caller: Caller): Promise<number> {
  const leases = await Promise.all(Array.from({ length: HOLDERS }, (_, at) => hold(caller, `holder-${at}`)));
  const patient = { ...caller, signal: AbortSignal.timeout(2 * OUTAGE_MS) };
  let over = false;
  const holders = Promise.allSettled(
    leases.map(async (lease) => {
      while (!over) {
        await sleep(RENEW_MS);
        await insist(patient, ({ routing }, options) => routing.renew(lease, options));
      }
      return (await insist(patient, ({ routing }, options) => routing.release(lease, options))).state;
    }),
  );
  await postgres.stop("immediate");
  await sleep(OUTAGE_MS);
  await postgres.start();
  over = true;
  await carryOn(caller, replicas, performance.now());
  return (await holders).filter((held) => held.status === "fulfilled" && held.value === LeaseState.RELEASED).length;
}

/** Makes one outage after another. Returns after how many a lease that nobody renews had expired, if it did. */
export async function deadHolderThroughRestarts({ replicas }: Cluster, caller: Caller): Promise<number | undefined> {
  const dead = await hold(caller, "dead-holder");
  for (let restarts = 1; restarts <= MOST_RESTARTS; restarts++) {
    await Promise.all(replicas.map((replica) => replica.kill()));
    await sleep(OUTAGE_AFTER);
    await Promise.all(replicas.map((replica) => replica.start()));
    const { lease } = await insist(caller, ({ routing }, options) => routing.getLease(dead, options));
    if (lease?.state === LeaseState.EXPIRED) return restarts;
  }
  return undefined;
}
