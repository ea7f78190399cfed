import { Heap } from "../heap.js";
import { compareText } from "../words.js";
import type { Allowance } from "./allowances.js";
import type { Fleet } from "./fleet.js";
import { fromMillionths } from "./quota.js";

export interface QuotaUse {
  /** The fullest first. */
  readonly fullest: { readonly key: string; readonly used: number; readonly reserved: number }[];
  /** How many allowances are in use. */
  readonly count: number;
  /** Over all of them. */
  readonly total: number;
}

function emptiestFirst(a: Allowance, b: Allowance): number {
  return a.used - b.used || compareText(b.key, a.key);
}

/** A quota's present use, with up to `most` of its allowances. */
export function useOf({ quotas }: Fleet, name: string, most: number): QuotaUse {
  const quota = quotas.byName.get(name);
  const kept = new Heap(emptiestFirst);
  let [count, total] = [0, 0];
  for (const allowance of quota ? quotas.allowancesOf(quota).values() : []) {
    total += allowance.used;
    if (++count > most && emptiestFirst(allowance, kept.first as Allowance) < 0) continue;
    kept.add(allowance);
    if (count > most) kept.takeFirst();
  }
  const fullest = [...kept.items()]
    .sort((a, b) => emptiestFirst(b, a))
    .map(({ key, used, reservations }) => ({
      key,
      used: fromMillionths(used),
      reserved: fromMillionths(reservations.reduce((sum, { millionths }) => sum + millionths, 0)),
    }));
  return { fullest, count, total: fromMillionths(total) };
}
