import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { DecisionKind, QuotaFit, Routability } from "../../src/gen/caproute/v1/audit_pb.js";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { QuotaScope } from "../../src/gen/caproute/v1/policy_pb.js";
import { BUSY } from "../support/fleet.js";
import { chosen, chosenTogether, prefer, putQuota, ROOMY } from "../support/policy.js";
import { expectFailure, scenario } from "./scenario.js";

const { ROUTABLE, UNROUTABLE } = Routability;
const tokens = (amount: number) => ({ costs: { tokens: amount } });
const asking = (requirement: string, more = {}) => ({ route: { requiredCapabilities: [requirement], ...more } });

scenario.concurrent(
  "a preview says what a quota covers, and drift blames it for a cost that never fits",
  async ({ fleet }) => {
    await fleet.put("a", ["job:*", "tool:*"], ROOMY);
    for (const amount of [200, 900, 300]) await chosen(fleet, tokens(amount), "job:large");
    await fleet.grant("job:held", tokens(400));
    await chosen(fleet, tokens(5), "job:small");
    await chosen(fleet, tokens(900), "tool:x");
    const quota = { name: "q", capabilities: ["job:*"], unit: "tokens", limit: 500 };
    const large = asking("job:large", tokens(900));
    expect(await fleet.audit.previewChange({ fleet: { quotas: [quota] } })).toMatchObject({
      coveredWork: [
        { work: large, quotaName: "q", fit: QuotaFit.NEVER_FITS },
        { work: asking("job:held"), fit: QuotaFit.OVER_NOW },
        { work: asking("job:small"), fit: QuotaFit.HAS_ROOM },
      ],
      lostRoutes: [{ work: large, before: ROUTABLE, after: UNROUTABLE }],
    });
    await fleet.grant("job:held", tokens(400));

    await putQuota(fleet, quota);
    expect(await fleet.lease("job:large", tokens(300))).toMatchObject(BUSY);
    expect((await fleet.audit.getDrift({})).brokenRoutes).toMatchObject([
      { work: large, routability: UNROUTABLE, cause: { change: { kind: "quota", name: "q" } } },
    ]);
    expect(await fleet.audit.previewChange({ deleteQuotas: ["q"] })).toMatchObject({
      gainedRoutes: [{ work: large, after: ROUTABLE }],
      coveredWork: [],
    });
    // The smaller cost is still known to have a route.
    const { lostRoutes } = await fleet.audit.previewChange({ deleteAgents: ["a"] });
    expect(lostRoutes).toContainEqual(expect.toSatisfy(({ work }) => work.route.costs.tokens === 300));
    await expectFailure(fleet.audit.previewChange({ deleteQuotas: ["none"] }), Code.NotFound, "delete_quotas[0]");
  },
);

scenario.concurrent(
  "a full quota takes away no route and no taker, but a cost above its limit does",
  async ({ fleet }) => {
    await fleet.put("a", ["*"], { ...ROOMY, acceptsTasks: true });
    await fleet.admin.applyFleet({ workloads: [{ flow: Flow.REPORT, name: "daily" }] });
    await fleet.grant("job:x");
    const groups = async () => [
      (await fleet.catalog.listWorkloads({})).workloads[0]?.groups,
      (await fleet.catalog.resolveAgent({ requiredCapabilities: ["job:x"] })).compatibleAgents,
    ];
    await putQuota(fleet, { limit: 1 });
    expect(await groups()).toEqual([["a"], ["a"]]);
    expect((await fleet.audit.getDrift({})).brokenRoutes).toEqual([]);
    await putQuota(fleet, { unit: "tokens", defaultCost: 2, limit: 1 });
    expect(await groups()).toEqual([[], []]);
    expect((await fleet.audit.getDrift({})).brokenRoutes).toHaveLength(2);
  },
);

scenario.concurrent(
  "a preview says which work a preference would move, and its deletion move back",
  async ({ fleet }) => {
    for (const name of ["canary", "stable"]) await fleet.put(name, ["job:*"], ROOMY);
    await fleet.put("other", ["tool:*"]);
    for (const requirement of ["job:x", "tool:x"]) await chosen(fleet, {}, requirement);
    const tiers = [{ targets: [{ group: "stable", weight: 9 }, { group: "canary" }] }];
    const either = [{ groups: ["canary", "stable"], groupCount: 2, share: 1 }];
    const split = [
      { groups: ["stable"], share: 0.9 },
      { groups: ["canary"], share: 0.1 },
    ];
    const put = { fleet: { preferences: [{ name: "p", tiers }] } };
    expect(await fleet.audit.previewChange(put)).toMatchObject({
      movedWork: [{ work: asking("job:x"), before: either, after: split }],
      lostRoutes: [],
    });
    await prefer(fleet, tiers);
    expect((await fleet.audit.previewChange(put)).movedWork).toEqual([]);
    const { movedWork } = await fleet.audit.previewChange({ deletePreferences: ["p"] });
    expect(movedWork).toMatchObject([{ before: split, after: either }]);
  },
);

scenario.concurrent("requests that differ in costs and keys are one route, and one refusal", async ({ fleet }) => {
  await fleet.put("a", ["job:*"], ROOMY);
  const requests = Array.from({ length: 60 }, (_, at) => ({ ...tokens(50 + 7 * at), affinityKey: `key-${at}` }));
  await chosenTogether(fleet, requests);
  expect((await fleet.audit.previewChange({ deleteAgents: ["a"] })).lostRoutes).toMatchObject([
    { work: asking("job:x", { affinityKey: "" }) },
  ]);
  await putQuota(fleet, { unit: "tokens", limit: 1_000 });
  await fleet.grant("job:x", tokens(1_000));
  await fleet.routing.batchLease({ requests: requests.map((each) => ({ requiredCapabilities: ["job:x"], ...each })) });
  expect((await fleet.audit.listDecisions({ kind: DecisionKind.REFUSAL })).decisions).toMatchObject([{ count: 60 }]);
});

scenario.concurrent(
  "the record has quotas and preferences in words, and drift has those that name nobody",
  async ({ fleet }) => {
    await fleet.put("cheap", ["job:*"]);
    await putQuota(fleet, { groups: ["cheap", "gone-*"], per: QuotaScope.GROUP, limit: 5, window: { seconds: 60n } });
    await prefer(fleet, [
      { targets: [{ group: "cheap", weight: 9 }, { version: "2.*" }], spillAfter: { seconds: 30n } },
    ]);
    const details = async (filters: object) =>
      (await fleet.audit.listDecisions(filters)).decisions.map(({ change }) => change?.details);
    expect(await details({ changeKind: "quota" })).toEqual([
      ["groups: +cheap +gone-*", 'per: "group"', "limit: 5", 'window: "60s"'],
    ]);
    expect(await details({ changeName: "p" })).toEqual([
      ['tiers: +1:("cheap" weight 9, any group version "2.*"; spill after 30s)'],
    ]);
    expect(await details({ changeKind: "quota", kind: DecisionKind.REFUSAL })).toEqual([]);
    expect((await fleet.audit.getDrift({})).unmatchedTargets).toMatchObject([
      { kind: "quota", name: "q", message: expect.stringContaining('"gone-*" matches no group') },
      { kind: "preference", name: "p", message: expect.stringContaining('version "2.*" in tier 1 matches no agent') },
    ]);
  },
);
