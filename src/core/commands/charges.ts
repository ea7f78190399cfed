// What quotas with a window have admitted. Those without one count the live leases, and need no rows.
import type { Draft } from "../fleet/draft.js";
import { amountIn, type Quota, toMillionths } from "../fleet/quota.js";
import type { ChargeRow, Costs, Estimate } from "../fleet/rows/policy.js";
import type { LeaseRow } from "../fleet/rows/work.js";

/** A charge counts for up to this share of a window too long, which is all that steady demand loses. */
const CHARGES_PER_WINDOW = 64;

type Placed = Pick<LeaseRow, "route" | "terms" | "agent" | "group">;

function windowedQuotas({ fleet }: Draft, { route, group }: Placed): Quota[] {
  return fleet.quotas.covering(route).filter((quota) => quota.row.window !== null && quota.covers(group));
}

function addCharge(draft: Draft, quota: Quota, { route, terms, agent, group }: Placed, millionths: number): string {
  const { fleet, now } = draft;
  const [window, key] = [quota.row.window ?? 0, quota.keyOf(route, terms, agent, group)];
  const latest = fleet.quotas.allowancesOf(quota).get(key)?.charges.at(-1);
  const times = { expireTime: now + window, window };
  const row: ChargeRow =
    latest && now - latest.createTime < window / CHARGES_PER_WINDOW
      ? { ...latest, millionths: latest.millionths + millionths, ...times }
      : {
          id: draft.next().id,
          meter: quota.meter,
          key,
          millionths,
          createTime: now,
          ...times,
          tokenId: terms.tokenId ?? null,
        };
  draft.put("charge", row);
  return row.id;
}

/** Charges a grant. Returns the estimates that its lease must keep. */
export function charge(draft: Draft, placed: Placed): Estimate[] {
  const estimates: Estimate[] = [];
  for (const quota of windowedQuotas(draft, placed)) {
    const millionths = quota.costOf(placed.route);
    if (millionths === 0) continue;
    const chargeId = addCharge(draft, quota, placed, millionths);
    if (quota.row.unit !== null) estimates.push({ quota: quota.name, chargeId, millionths });
  }
  return estimates;
}

/** Replaces a lease's estimates. Where one has left its window, what it fell short by counts from now. */
export function chargeUsed(draft: Draft, lease: LeaseRow, used: Costs | undefined): void {
  for (const quota of used ? windowedQuotas(draft, lease) : []) {
    const amount = quota.row.unit === null ? undefined : amountIn(used, quota.row.unit);
    if (amount === undefined) continue;
    const estimate = lease.terms.estimates?.find((each) => each.quota === quota.name);
    const charged = estimate && draft.fleet.get("charge", estimate.chargeId);
    // The quota may count something else by now.
    const more = toMillionths(amount) - (charged && charged.meter !== quota.meter ? 0 : (estimate?.millionths ?? 0));
    if (charged?.meter === quota.meter) draft.put("charge", { ...charged, millionths: charged.millionths + more });
    else if (more > 0) addCharge(draft, quota, lease, more);
  }
}
