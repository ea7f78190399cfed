import { Effect, type PutRuleResponse } from "../../src/gen/caproute/v1/policy_pb.js";
import type { Clients } from "./clients.js";

function putRule(effect: Effect) {
  return (
    { policy }: Clients,
    name: string,
    principals: string[],
    capabilities = ["*"],
    groups = ["*"],
  ): Promise<PutRuleResponse> => policy.putRule({ rule: { name, effect, principals, capabilities, groups } });
}

export const allow = putRule(Effect.ALLOW);
export const deny = putRule(Effect.DENY);

/** Takes away the rule that a fresh namespace starts with. */
export async function allowNothing({ policy }: Clients): Promise<void> {
  await policy.deleteRule({ ruleName: "allow-all" });
}

/** The field that delegates from a lease. */
export function under({ leaseId }: { leaseId: string }): { parentLeaseId: string } {
  return { parentLeaseId: leaseId };
}
