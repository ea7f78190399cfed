import type { Bucket } from "../../core/fleet/bucket.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { perShape } from "../../core/fleet/per-shape.js";
import type { WaiterRow } from "../../core/fleet/rows/work.js";
import { standpointOf } from "../../core/fleet/standpoint.js";
import { alikeIn } from "../../core/routing/alike.js";
import { Demand } from "../../core/routing/demand.js";
import { obstaclesOf } from "../../core/routing/gates.js";
import { type Inquiry, inquire, signatureIn } from "../../core/routing/inquiry.js";
import { firstOf } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";

/** How many of one namespace's buckets are looked at, and for how long in all. The largest go first. */
const MOST_BUCKETS = 2_000;
const ATTRIBUTION_MS = 50;

/** A namespace's waiters. */
export class QueuedDemand {
  readonly byGroup = new Map<string, number>();
  readonly byCapability = new Map<string, number>();
  readonly byQuota = new Map<string, number>();
  /** The buckets that `byQuota` counts. */
  readonly heldBy = new Map<string, Bucket[]>();
  /** Some buckets are in neither of those, nor in `byGroup`. */
  truncated = false;
}

type Wanted = Pick<Demand, "shares" | "quotas">;

const kept = perShape<Wanted>(({ shares }) => 256 * (1 + shares.size));

function add(counts: Map<string, number>, key: string, more: number): void {
  counts.set(key, (counts.get(key) ?? 0) + more);
}

function survey(inquiry: Inquiry): Wanted {
  const demand = new Demand(inquiry);
  for (const alike of alikeIn(inquiry)) demand.consider(alike, obstaclesOf(alike.sample, inquiry));
  return { shares: demand.shares, quotas: demand.quotas };
}

/** Only a quota makes the answer depend on load. */
function wantedBy(inquiry: Inquiry): Wanted {
  if (inquiry.quotas.length > 0) return survey(inquiry);
  const key = signatureIn(inquiry) + JSON.stringify(inquiry.route.preferred ?? []);
  return kept(inquiry.fleet).get(key, () => survey(inquiry));
}

export function* queuedDemandIn(fleet: Fleet, now: number): Sliced<QueuedDemand> {
  const demand = new QueuedDemand();
  let place = 0;
  const largest = yield* firstOf(
    fleet.queue.buckets.all(),
    MOST_BUCKETS,
    (a: { size: number; place: number; first: WaiterRow; bucket: Bucket }, b) => b.size - a.size || a.place - b.place,
    (bucket) => {
      const { size, first } = bucket.waiters;
      for (const requirement of bucket.route.requirements) add(demand.byCapability, requirement, size);
      return first && { bucket, first, size, place: place++ };
    },
  );
  let [spent, surveyed] = [0, 0];
  for (const { bucket, first, size } of largest) {
    if (spent > ATTRIBUTION_MS) break;
    surveyed++;
    const started = performance.now();
    const wanted = (): Wanted => wantedBy(inquire(fleet, first.route, standpointOf(first, now)));
    const { shares, quotas } = yield* fleet.agents.partitions.patiently(wanted);
    for (const [group, share] of shares) add(demand.byGroup, group, size * share);
    for (const { name } of quotas) {
      add(demand.byQuota, name, size);
      const held = demand.heldBy.get(name) ?? [];
      held.push(bucket);
      demand.heldBy.set(name, held);
    }
    spent += performance.now() - started;
    yield;
  }
  demand.truncated = surveyed < place;
  return demand;
}

export function* waitersHeldBy(quota: string, fleet: Fleet, now: number): Sliced<WaiterRow[]> {
  const { heldBy } = yield* queuedDemandIn(fleet, now);
  return (heldBy.get(quota) ?? []).flatMap(({ waiters }) => [...waiters.items()]);
}
