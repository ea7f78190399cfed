import { setTimeout as sleep } from "node:timers/promises";
import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { type Lease, LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { type Fleet, pagesOf } from "../support/fleet.js";
import type { Replica } from "./cluster.js";
import { CAPACITIES, type History, type Violation } from "./history.js";
import { checkQuotas } from "./quotas.js";

/** Covers a lease that was walked away from, its outage grace, and a grant that waits for a dead replica. */
const SETTLE_MS = 5_000;

async function slotsInUse({ agents, policy }: Fleet): Promise<Violation[]> {
  const held = (await policy.listQuotas({})).quotas.find(({ window, allowanceCount }) => !window && allowanceCount > 0);
  if (held) return [{ kind: "leaked slot", detail: `quota ${held.name} is still in use` }];
  const found = await Promise.all(Object.keys(CAPACITIES).map((agentName) => agents.getAgent({ agentName })));
  return found.flatMap(({ agent }): Violation[] =>
    agent?.activeLeases ? [{ kind: "leaked slot", detail: `${agent.name} has ${agent.activeLeases} in use` }] : [],
  );
}

async function leakedSlots(replicas: readonly Replica[]): Promise<Violation[]> {
  const deadline = Date.now() + SETTLE_MS;
  for (;;) {
    const leaks = (await Promise.all(replicas.map(({ fleet }) => slotsInUse(fleet)))).flat();
    if (leaks.length === 0 || Date.now() > deadline) return leaks;
    await sleep(100);
  }
}

async function lostPuts({ agents }: Fleet, { puts }: History): Promise<Violation[]> {
  const pages = await pagesOf((pageToken) => agents.listAgents({ pageToken, pageSize: 1_000 }));
  const names = new Set(pages.flatMap((page) => page.agents.map(({ name }) => name)));
  return puts.filter((name) => !names.has(name)).map((name) => ({ kind: "lost write", detail: `agent ${name}` }));
}

/** Also counts the grants that no caller heard of. */
function exceededQuotas(leases: readonly Lease[], holdings: History["holdings"]): Violation[] {
  const usedUnder = new Map(holdings.map(({ grant, used }) => [grant.leaseId, used]));
  return checkQuotas(
    leases
      .toSorted((a, b) => Number(a.fencingToken - b.fencingToken))
      .map(({ leaseId, createTime, endTime, route }) => ({
        leaseId,
        start: createTime ? timestampMs(createTime) : 0,
        end: endTime ? timestampMs(endTime) : Infinity,
        costs: route?.costs ?? {},
        used: usedUnder.get(leaseId),
      })),
  );
}

async function wrongLeases({ routing }: Fleet, { holdings, start }: History): Promise<Violation[]> {
  const startTime = timestampFromMs(start);
  const pages = await pagesOf((pageToken) => routing.listLeases({ startTime, pageToken, pageSize: 1_000 }));
  const stored = new Map(pages.flatMap((page) => page.leases.map((lease) => [lease.leaseId, lease] as const)));
  const violations = exceededQuotas([...stored.values()], holdings);
  for (const { grant, expires, letGo, ended } of holdings) {
    const lease = stored.get(grant.leaseId);
    // Only short leases are walked away from, and no long one can expire within a run.
    const due = letGo === undefined ? LeaseState.EXPIRED : LeaseState.RELEASED;
    const { fencingToken, selectedAgent, slot, leaseId } = grant;
    if (lease?.fencingToken !== fencingToken || lease.selectedAgent !== selectedAgent || lease.slot !== slot)
      violations.push({ kind: "lost write", detail: `the grant of ${leaseId}` });
    else if (!lease.expireTime || timestampMs(lease.expireTime) < expires)
      violations.push({ kind: "lost write", detail: `the renewal of ${leaseId}` });
    else if (lease.state !== due || (ended ?? due) !== due)
      violations.push({
        kind: "lost write",
        detail: `${leaseId} is ${LeaseState[lease.state]}, not ${LeaseState[due]}`,
      });
  }
  for (const { state, leaseId } of stored.values())
    if (state === LeaseState.ACTIVE) violations.push({ kind: "leaked slot", detail: `${leaseId} is still live` });
  return violations;
}

/** Once the callers have stopped, holds what every replica says to what they were told. */
export async function audit(replicas: readonly Replica[], history: History): Promise<Violation[]> {
  const leaks = await leakedSlots(replicas);
  const checks = replicas.flatMap(({ fleet }) => [lostPuts(fleet, history), wrongLeases(fleet, history)]);
  const all = [...leaks, ...(await Promise.all(checks)).flat()];
  return [...new Map(all.map((violation) => [violation.detail, violation])).values()];
}
