// Gives the queue's waiters the room that changes have made.
import type { Budget } from "../budget.js";
import type { Agent } from "../fleet/agent.js";
import type { Awakening, Next, Prospects } from "../fleet/awakening.js";
import type { Bucket } from "../fleet/bucket.js";
import type { AllowanceLine, Shelf } from "../fleet/buckets.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import { type Quota, toMillionths } from "../fleet/quota.js";
import { valuesDiffer } from "../fleet/route-fields.js";
import type { WaiterRow } from "../fleet/rows/work.js";
import { isAwaited, standpointOf } from "../fleet/standpoint.js";
import { type Selection, select } from "../routing/decide.js";
import { passes } from "../routing/gates.js";
import { type Inquiry, inquire } from "../routing/inquiry.js";
import { lacksOnlySlot } from "../routing/refusal.js";
import type { Sliced } from "../slices.js";
import { awaitsSlotToClaim, claimOf } from "./claims.js";
import { grant } from "./grant.js";

/** Up to this many changed agents, asking each is cheaper than searching the fleet for a bucket that none fits. */
const FEW_AGENTS = 8;

export function inquireFor({ fleet, now }: Pick<Draft, "fleet" | "now">, waiter: WaiterRow): Inquiry {
  return inquire(fleet, waiter.route, standpointOf(waiter, Math.max(now, fleet.queue.now)));
}

export function place(draft: Draft, waiter: WaiterRow, selection: Selection): ReturnType<typeof grant> {
  draft.remove("waiter", waiter.id);
  return grant(draft, selection, { requestKey: waiter.id, ...waiter });
}

/** Whether an allowance could take any of the waiters from this one on, whatever their costs. */
function hasRoom(
  { quotas }: Fleet,
  { meter, key, passesClaims }: Omit<AllowanceLine, "id" | "line">,
  { priority }: Bucket,
): boolean {
  const quota = quotas.ofMeter(meter);
  const allowance = quota && quotas.allowancesOf(quota).get(key);
  if (!quota || !allowance) return true;
  const ahead = passesClaims
    ? []
    : allowance.reservations.filter(({ waiter }) => (waiter.terms.priority ?? 0) >= priority);
  const taken = ahead.reduce((sum, { millionths }) => sum + millionths, allowance.used);
  return taken + toMillionths(quota.row.unit === null ? 1 : 0) <= quota.limit;
}

/** Whether its allowances are the same for every principal's work. */
function isCommon({ row, isLocal }: Quota): boolean {
  return row.principals.length === 0 && (row.per === null || isLocal);
}

/**
 * Parks a free agent that a quota keeps from the whole shelf. Else, where slots and a window run short in turn, every
 * bucket would be tried each time, only to be filed under the other.
 */
function park(fleet: Fleet, agent: Agent, { quotas, passesClaims }: Shelf, first: Bucket): boolean {
  return quotas.some((name) => {
    const quota = fleet.quotas.byName.get(name);
    if (!quota?.covers(agent.group)) return false;
    const allowance = { meter: quota.meter, key: quota.keyOf(first.route, {}, agent.name, agent.group), passesClaims };
    return !hasRoom(fleet, allowance, first) && fleet.queue.park(agent, allowance);
  });
}

/** Only a whole search finds all the allowances and tiers that the work waits for. */
function isPlainlyUnfit(agents: readonly Agent[] | undefined, inquiry: Inquiry): boolean {
  if (!agents || agents.length > FEW_AGENTS || inquiry.quotas.length > 0 || inquiry.preference) return false;
  return !agents.some((agent) => passes(agent, inquiry));
}

/** A waiter whose claim changes moves to another bucket, and is tried again there. */
function noteFailure(draft: Draft, bucket: Bucket, inquiry: Inquiry, awakening: Awakening): void {
  const { queue, shape } = draft.fleet;
  const waiter = bucket.waiters.first as WaiterRow;
  const claim = claimOf(inquiry, waiter.claim);
  if (valuesDiffer(claim, waiter.claim)) {
    draft.put("waiter", { ...waiter, claim });
    return;
  }
  const blockage = {
    isStuck: !lacksOnlySlot(inquiry) && (claim !== null || !awaitsSlotToClaim(inquiry)),
    followsShape: claim !== null || (inquiry.heldAt ?? Infinity) < Infinity,
    allowances: [...(inquiry.shortfalls?.values() ?? [])],
    quotas: inquiry.quotas.filter(isCommon).map(({ name }) => name),
    passesClaims: claim !== null || isAwaited(waiter.route),
  };
  queue.buckets.file(bucket, blockage, shape);
  awakening.passOver(bucket);
}

function* tryFirst(draft: Draft, { bucket, agents }: Next, awakening: Awakening): Sliced<void> {
  const { partitions } = draft.fleet.agents;
  const waiter = bucket.waiters.first as WaiterRow;
  const inquiry = inquireFor(draft, waiter);
  const selection = isPlainlyUnfit(agents, inquiry) ? undefined : yield* partitions.patiently(() => select(inquiry));
  if (selection) place(draft, waiter, selection);
  else noteFailure(draft, bucket, inquiry, awakening);
}

/** Grants to the waiters that there is room for: by priority, then rotation, then arrival. Returns whether it tried all. */
export function* placeWaiters(draft: Draft, budget: Budget): Sliced<boolean> {
  const { fleet } = draft;
  const awakening = yield* fleet.queue.awaken(fleet.shape, draft.now);
  const prospects: Prospects = {
    hasRoom: (allowance, first) => hasRoom(fleet, allowance, first),
    park: (agent, shelf, first) => park(fleet, agent, shelf, first),
  };
  for (;;) {
    const next = awakening.next(prospects);
    if (!next) break;
    if (!budget.allowsStep()) return false;
    yield* tryFirst(draft, next, awakening);
    // A claim that is met or given up leaves room to others, who must take their turns with the rest.
    if (fleet.queue.hasFreed) yield* fleet.queue.wakeFreed(awakening);
    yield;
  }
  yield* awakening.end();
  fleet.queue.unfinished = undefined;
  return true;
}
