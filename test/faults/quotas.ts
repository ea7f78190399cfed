import type { Violation } from "./history.js";
import type { Random } from "./random.js";

type Amounts = Readonly<Record<string, number>>;

const WINDOW_MS = 2_000;

export const QUOTAS = [
  { name: "memory", capabilities: ["job:work"], unit: "gb", limit: 12 },
  // At 1.5 a lease this is about as much as the slots, so that each is at times the first to run out.
  { name: "cores", capabilities: ["job:batch"], unit: "cores", limit: 768 },
  {
    name: "provider",
    capabilities: ["job:work"],
    unit: "tokens",
    limit: 120,
    window: { seconds: BigInt(WINDOW_MS / 1_000) },
  },
];

/** Sticky callers seldom meet a limit, because a turn with a refusal is never pipelined. */
export function amountsOf(random: Random, sticky: boolean): Amounts {
  return sticky ? { gb: 1 + random(2), tokens: random(3) / 2 } : { gb: 1 + random(4), tokens: 1 + random(5) };
}

/** A lease by the database's clock. */
export interface Admitted {
  readonly leaseId: string;
  readonly start: number;
  readonly end: number;
  readonly costs: Amounts;
  /** What its Release said. */
  readonly used?: Amounts | undefined;
}

/** What a lease counted for at some time. Within the millisecond of its end, that is the lesser amount. */
function countedAt(
  time: number,
  { start, end, costs, used }: Admitted,
  { unit, window }: (typeof QUOTAS)[number],
): number {
  const cost = costs[unit] ?? 0;
  if (!window) return end > time ? cost : 0;
  if (start <= time - WINDOW_MS) return 0;
  const real = used?.[unit] ?? cost;
  return end < time ? real : end > time ? cost : Math.min(real, cost);
}

/** Takes the leases in the order of granting. */
export function checkQuotas(leases: readonly Admitted[]): Violation[] {
  return QUOTAS.flatMap((quota) => {
    let counted: Admitted[] = [];
    let [time, use] = [Number.NaN, 0];
    // Other work may be granted while `used` has a quota past its limit.
    return leases
      .filter(({ costs }) => quota.unit in costs)
      .flatMap((lease): Violation[] => {
        const { start, leaseId } = lease;
        // The leases of a batch start together, and are added up once.
        if (start !== time) {
          counted = counted.filter((each) => each.end > start || (quota.window && each.start > start - WINDOW_MS));
          [time, use] = [start, counted.reduce((sum, each) => sum + countedAt(start, each, quota), 0)];
        }
        counted.push(lease);
        use += countedAt(start, lease, quota);
        return use > quota.limit ? [{ kind: "over quota", detail: `${leaseId} took ${quota.name} to ${use}` }] : [];
      });
  });
}
