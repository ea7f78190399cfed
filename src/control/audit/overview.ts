import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { HOUR, millisOf, SECOND } from "../../api/fields.js";
import { readInParts } from "../../api/read-in-parts.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { WaiterRow } from "../../core/fleet/rows/work.js";
import { waitReason } from "../../core/routing/wait-reason.js";
import { firstOf } from "../../core/shortlist.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { GetOverviewRequest, GetOverviewResponseSchema } from "../../gen/caproute/v1/audit_pb.js";
import { waiterMessage } from "../../scheduling/leases/message.js";
import { queuedDemandIn } from "../../scheduling/leases/queued-demand.js";
import { quotaMessage } from "../../scheduling/policy/quota.js";
import { workIntervals } from "./intervals.js";

const MOST_LISTED = 20;

const PENDING = `select
  (select count(*)::int from approval where namespace = $1 and state = 'PENDING' and end_time > now())
    as "pendingApprovalCount",
  (select count(*)::int from connection where namespace = $1 and secret is null) as "pendingConnectionCount"`;

type Overview = MessageInitShape<typeof GetOverviewResponseSchema> & { $typeName?: undefined };

function healthyGroup(group: string) {
  return { group, agentCount: 0, offlineCount: 0, ejectedCount: 0, downCount: 0, streamClosedCount: 0 };
}

type Group = ReturnType<typeof healthyGroup>;

function troubleIn({ offlineCount, ejectedCount, downCount, streamClosedCount }: Group): number {
  return offlineCount + ejectedCount + downCount + streamClosedCount;
}

function* agentsIn({ agents, scorecards }: Fleet): Sliced<Overview> {
  const ejected = new Set<string>();
  yield* forEachOf(scorecards.ejections.values(), ({ agent }) => ejected.add(agent));
  const groups = new Map<string, Group>();
  let slots = 0;
  yield* forEachOf(agents.byName.values(), ({ name, group, online, disabled, draining, capacity, row }) => {
    const counts = groups.get(group) ?? healthyGroup(group);
    groups.set(group, counts);
    counts.agentCount++;
    if (ejected.has(name)) counts.ejectedCount++;
    if (!online) counts.offlineCount++;
    if (online && row.downCapabilities.length > 0) counts.downCount++;
    if (online && row.streamClosed) counts.streamClosedCount++;
    if (online && !disabled && !draining) slots += capacity;
  });
  const troubled = [...groups.values()].filter(troubleIn);
  const worstFirst = (a: Group, b: Group): number => troubleIn(b) - troubleIn(a) || compareText(a.group, b.group);
  const troubledGroups = yield* firstOf(troubled, MOST_LISTED, worstFirst, (group) => group);
  return { agentCount: agents.byName.size, slots, troubledGroups, troubledGroupCount: troubled.length };
}

interface Awaited {
  readonly capability: string;
  waiterCount: number;
  /** Those that wait for a slot, and not for a time. */
  ready: number;
  oldest: WaiterRow;
}

function longestWaitFirst(a: WaiterRow, b: WaiterRow): number {
  return Number(a.startTime !== null) - Number(b.startTime !== null) || a.arrival - b.arrival;
}

function* queueIn(fleet: Fleet): Sliced<Overview> {
  const { waiters, delayed } = fleet.queue;
  const all = new Map<string, Awaited>();
  yield* forEachOf(waiters.values(), (waiter) => {
    for (const capability of waiter.route.requirements) {
      const awaited = all.get(capability) ?? { capability, waiterCount: 0, ready: 0, oldest: waiter };
      all.set(capability, awaited);
      awaited.waiterCount++;
      if (waiter.startTime === null) awaited.ready++;
      if (longestWaitFirst(waiter, awaited.oldest) < 0) awaited.oldest = waiter;
    }
  });
  const mostFirst = (a: Awaited, b: Awaited): number => b.ready - a.ready || compareText(a.capability, b.capability);
  const awaitedCapabilities = [];
  for (const { capability, waiterCount, oldest } of yield* firstOf(all.values(), MOST_LISTED, mostFirst, (it) => it)) {
    const routingReason = yield* fleet.agents.partitions.patiently(() => waitReason(fleet, oldest, false));
    const { waiterId, createTime } = waiterMessage(oldest, oldest.route, routingReason);
    awaitedCapabilities.push({ capability, waiterCount, oldest: { waiterId, createTime, routingReason } });
    yield;
  }
  return {
    waiterCount: waiters.size,
    delayedCount: delayed.size,
    awaitedCapabilities,
    awaitedCapabilityCount: all.size,
  };
}

function* quotasIn(fleet: Fleet, now: number): Sliced<Overview> {
  const demand = fleet.quotas.byName.size > 0 ? yield* queuedDemandIn(fleet, now) : undefined;
  const tight = [];
  for (const { name, row } of fleet.quotas.byName.values()) {
    const quota = quotaMessage({ ...row, principals: [], capabilities: [], groups: [] }, fleet, 1);
    const waiterCount = demand?.byQuota.get(name) ?? 0;
    if (waiterCount > 0 || quota.allowances?.[0]?.full) tight.push({ name, quota, waiterCount });
    yield;
  }
  tight.sort((a, b) => b.waiterCount - a.waiterCount || compareText(a.name, b.name));
  return { tightQuotas: tight, quotaWaitersTruncated: demand?.truncated };
}

export async function getOverview(context: Context, asker: Asker, request: GetOverviewRequest): Promise<Overview> {
  const window = millisOf(request.window, "window", 60 * SECOND, 168 * HOUR);
  const present = await readInParts(context, asker, function* (fleet, now) {
    const parts = { ...(yield* agentsIn(fleet)), ...(yield* queueIn(fleet)), ...(yield* quotasIn(fleet, now)) };
    return { ...parts, activeLeaseCount: fleet.leases.size };
  });
  const [pending] = await context.database.for(asker).query<Overview>(PENDING, [asker.namespace]);
  return { ...present, ...pending, ...(window && (await workIntervals(context, asker, window))) };
}
