import { QuotaScope } from "../src/gen/caproute/v1/policy_pb.js";
import type { Clients } from "../test/support/clients.js";
import type { Work } from "./lease-cycle.js";
import { requirementSets } from "./workload.js";

export const TENANTS = 100;
export const KEYS = 100_000;

/** Each has a principal of its own, in one of the tenants. */
export function keyedWorks(keys: number): Required<Work>[] {
  const sets = requirementSets();
  return Array.from({ length: keys }, (_, n) => ({
    requiredCapabilities: sets[n % sets.length] as string[],
    principal: `user:tenant-${n % TENANTS}-${n}`,
  }));
}

/**
 * A quota and a preference for each tenant. Each quota is per principal and covers two tenants, so that all work is
 * under exactly two: one on what is held, and one with a window. No limit is reached.
 */
export async function putPolicies(
  { policy }: Clients,
  principalsOf = (n: number) => `user:tenant-${n}-*`,
): Promise<void> {
  const targets = [{ weight: 9 }, { group: "agent-1*", weight: 1 }];
  for (let n = 0; n < TENANTS; n++) {
    const name = `tenant-${n}`;
    const counted = n % 2 === 0 ? {} : { unit: "tokens", defaultCost: 500, window: { seconds: 3_600n } };
    const principals = [principalsOf(n), principalsOf(n ^ 1)];
    await policy.putQuota({ quota: { name, principals, per: QuotaScope.PRINCIPAL, limit: 1e9, ...counted } });
    await policy.putPreference({ preference: { name, principals: [principalsOf(n)], tiers: [{ targets }] } });
  }
}
