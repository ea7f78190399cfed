import { Heap } from "../heap.js";
import { compareText } from "../words.js";
import type { Allowance } from "./allowances.js";
import type { Fleet } from "./fleet.js";
import { fromMillionths, type Quota } from "./quota.js";

interface AllowanceUse {
  readonly key: string;
  readonly used: number;
  readonly reserved: number;
  /** It has no room for work of the default cost. */
  readonly full: boolean;
  readonly roomTime: number | undefined;
}

interface QuotaUse {
  /** The fullest first. */
  readonly fullest: AllowanceUse[];
  /** How many allowances are in use. */
  readonly count: number;
  /** Over all of them. */
  readonly total: number;
}

function emptiestFirst(a: Allowance, b: Allowance): number {
  return a.used - b.used || compareText(b.key, a.key);
}

function allowanceUse(allowance: Allowance, quota: Quota): AllowanceUse {
  const { key, used, reservations } = allowance;
  const reserved = reservations.reduce((sum, { millionths }) => sum + millionths, 0);
  const missing = used + reserved + quota.costOf({}) - quota.limit;
  const roomTime = missing > 0 ? allowance.timeToFree(missing, quota.row.window ?? 0) : undefined;
  return { key, used: fromMillionths(used), reserved: fromMillionths(reserved), full: missing > 0, roomTime };
}

/** A quota's present use, with up to `most` of its allowances. */
export function useOf({ quotas }: Fleet, name: string, most: number): QuotaUse {
  const quota = quotas.byName.get(name);
  if (!quota) return { fullest: [], count: 0, total: 0 };
  const kept = new Heap(emptiestFirst);
  let [count, total] = [0, 0];
  for (const allowance of quotas.allowancesOf(quota).values()) {
    total += allowance.used;
    if (++count > most && emptiestFirst(allowance, kept.first as Allowance) < 0) continue;
    kept.add(allowance);
    if (count > most) kept.takeFirst();
  }
  const fullest = [...kept.items()]
    .sort((a, b) => emptiestFirst(b, a))
    .map((allowance) => allowanceUse(allowance, quota));
  return { fullest, count, total: fromMillionths(total) };
}
