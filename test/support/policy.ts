import type { MessageInitShape } from "@bufbuild/protobuf";
import type { PreferenceSchema, QuotaSchema, TierSchema } from "../../src/gen/caproute/v1/policy_pb.js";
import type { Fleet, LeaseFields } from "./fleet.js";

type Fields<Init> = Exclude<Init, { $typeName: string }>;

export const ROOMY = { capacity: 100 };

export function putQuota({ policy }: Fleet, fields: Fields<MessageInitShape<typeof QuotaSchema>>) {
  return policy.putQuota({ quota: { name: "q", ...fields } });
}

export function prefer(
  { policy }: Fleet,
  tiers: Fields<MessageInitShape<typeof TierSchema>>[],
  fields: Fields<MessageInitShape<typeof PreferenceSchema>> = {},
) {
  return policy.putPreference({ preference: { name: "p", tiers, ...fields } });
}

/** Leases and releases, and says who was chosen. */
export async function chosen(fleet: Fleet, fields: LeaseFields = {}, requirement = "job:x"): Promise<string> {
  const lease = await fleet.grant(requirement, fields);
  await fleet.release(lease);
  return lease.selectedAgent;
}

/** Who a batch of requests goes to, all of which are then released. */
export async function chosenTogether({ routing }: Fleet, requests: LeaseFields[]): Promise<string[]> {
  const { results } = await routing.batchLease({
    requests: requests.map((fields) => ({ requiredCapabilities: ["job:x"], ...fields })),
  });
  const leases = results.flatMap(({ result }) => (result.case === "response" ? result.value : []));
  await routing.batchRelease({ requests: leases.map(({ leaseId }) => ({ leaseId })) });
  return leases.map(({ selectedAgent }) => selectedAgent);
}
