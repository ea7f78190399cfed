import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf, obstaclesOf, pagesOf, UNROUTABLE } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { allow, allowNothing, deny } from "../support/rules.js";
import { queue, waiterCount } from "../support/waits.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

const SHOP = { principal: "tenant:shop" };
const RULE = { name: "jobs", effect: Effect.ALLOW, principals: ["*"], capabilities: ["job:*"], groups: ["*"] };

scenario.concurrent("with no rule nothing is allowed, and the refusal says how to add one", async ({ server }) => {
  const fleet = fleetOf(await freshNamespace(server, {}, {}));
  await fleet.put("solo", ["*"]);
  for (const fields of [{}, { agent: "solo" }, { preferredAgents: ["solo"] }])
    expect(await fleet.lease("job:a", fields)).toMatchObject({
      ...UNROUTABLE,
      routingReason: expect.stringContaining("caproute rules put"),
    });
  await fleet.admin.putNamespace({ allowAll: true });
  expect((await fleet.policy.listRules({})).rules).toMatchObject([{ ...RULE, name: "allow-all", capabilities: ["*"] }]);
  await fleet.grant("job:a");
});

scenario.concurrent(
  "one ALLOW must match principal, requirement and group, for each requirement",
  async ({ fleet }) => {
    await allowNothing(fleet);
    for (const name of ["east", "west"]) await fleet.put(name, ["*"], { capacity: 9 });
    await allow(fleet, "jobs", ["tenant:*"], ["job:*"], ["west"]);
    await allow(fleet, "tools", ["tenant:shop"], ["tool:*"], ["east"]);
    expect((await fleet.grant("job:a", SHOP)).selectedAgent).toBe("west");
    expect((await fleet.grant("tool:a", SHOP)).selectedAgent).toBe("east");
    expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
    expect(await fleet.lease("tool:a", { principal: "tenant:other" })).toMatchObject(UNROUTABLE);
    expect(await fleet.lease("job:a", { ...SHOP, agent: "east" })).toMatchObject(UNROUTABLE);
    expect(await fleet.lease(["job:a", "tool:a"], SHOP)).toMatchObject(UNROUTABLE);
    await allow(fleet, "tools", ["tenant:shop"], ["tool:*"], ["west"]);
    expect((await fleet.grant(["job:a", "tool:a"], SHOP)).selectedAgent).toBe("west");
  },
);

scenario.concurrent("a DENY beats any number of exact ALLOWs, in any case", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  for (const name of numbered("allow-", 6)) await allow(fleet, name, ["tenant:shop"], ["tool:pay"], ["solo"]);
  await deny(fleet, "zz-stop", [" Tenant:* "], ["TOOL:*"], ["So*"]);
  const explanation = await fleet.explain("Tool:Pay", { principal: "TENANT:Shop" });
  expect(obstaclesOf(explanation, "solo")).toEqual(["NOT_AUTHORIZED"]);
  expect(explanation.candidates[0]?.obstacles[0]?.detail).toContain("zz-stop");
  await fleet.grant("job:a", SHOP);
});

scenario.concurrent("rules know groups: an instance's name neither earns nor escapes one", async ({ fleet }) => {
  await allowNothing(fleet);
  await register(fleet, "live-1", ["*"], { group: "sandbox" });
  expect((await allow(fleet, "live", ["*"], ["*"], ["live-*", "live-1"])).warnings).toEqual([
    expect.stringContaining('its group "sandbox"'),
  ]);
  expect(await fleet.lease("job:a", { agent: "live-1" })).toMatchObject(UNROUTABLE);
  await allow(fleet, "all", ["*"]);
  await deny(fleet, "no-sandbox", ["*"], ["*"], ["sandbox"]);
  expect(await fleet.lease("job:a", { agent: "live-1" })).toMatchObject(UNROUTABLE);
});

scenario.concurrent("every write to the rules counts from the next call", async ({ fleet }) => {
  await fleet.put("solo", ["*"], { capacity: 20 });
  for (let round = 0; round < 3; round++) {
    await deny(fleet, "flip", ["*"]);
    expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
    await deny(fleet, "flip", ["tenant:shop"]);
    await fleet.grant("job:a");
    expect(await fleet.lease("job:a", SHOP)).toMatchObject(UNROUTABLE);
    await fleet.policy.deleteRule({ ruleName: "FLIP" });
    await fleet.grant("job:a", SHOP);
  }
  await expectFailure(fleet.policy.deleteRule({ ruleName: "flip" }), Code.NotFound, "flip");
});

scenario.concurrent("a waiter is placed by the rules as they stand when a slot frees", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  const held = await fleet.grant("job:a");
  const denied = await queue(fleet, "job:a", { ...SHOP, priority: 9 });
  const next = await queue(fleet, "job:a");
  await deny(fleet, "stop", ["tenant:shop"]);
  await fleet.release(held);
  await fleet.release(await next.answer);
  expect(await waiterCount(fleet)).toBe(1);
  await fleet.policy.deleteRule({ ruleName: "stop" });
  expect((await denied.answer).outcome).toBe(Outcome.GRANTED);
});

scenario.concurrent("Renew revokes a lease that has lost its authority, alone or in a batch", async ({ fleet }) => {
  await fleet.put("solo", ["*"], { capacity: 3 });
  const [first, second, kept] = [
    await fleet.grant("job:a", SHOP),
    await fleet.grant(["job:b", "job:a"], SHOP),
    await fleet.grant("job:b", SHOP),
  ];
  await deny(fleet, "stop", ["tenant:shop"], ["job:a"]);
  expect((await fleet.getLease(first))?.state).toBe(LeaseState.ACTIVE);
  await expectFailure(fleet.routing.renew({ leaseId: first.leaseId }), Code.PermissionDenied, "tenant:shop", "job:a");
  const { results } = await fleet.routing.batchRenew({ requests: [second, kept].map(({ leaseId }) => ({ leaseId })) });
  expect(results).toMatchObject([
    { result: { value: { reason: "AUTHORITY_LOST" } } },
    { result: { case: "response" } },
  ]);
  for (const lease of [first, second]) expect((await fleet.getLease(lease))?.state).toBe(LeaseState.REVOKED);
});

scenario.concurrent(
  "a bad rule is refused by its field, and a doubtful one is stored with warnings",
  async ({ fleet }) => {
    const put = (fields: object) => fleet.policy.putRule({ rule: { ...RULE, ...fields } });
    await expectInvalid(fleet.policy.putRule({}), "rule");
    for (const list of ["principals", "capabilities", "groups"])
      for (const value of [[], [""], [" "], ["a\nb"]]) await expectInvalid(put({ [list]: value }), `rule.${list}`);
    for (const effect of [Effect.UNSPECIFIED, 7]) await expectInvalid(put({ effect }), "rule.effect");
    for (const name of ["", "a*"]) await expectInvalid(put({ name }), "rule.name");
    await expectInvalid(fleet.lease("job:a", { principal: "tenant:*" }), "principal");
    expect((await fleet.policy.listRules({})).totalSize).toBe(1);
    expect((await put({ capabilities: ["tool:a"] })).warnings).toEqual([]);
    const { warnings } = await put({ principals: ["a, b"], capabilities: ["deploy"], groups: ["web-?"] });
    expect(warnings).toEqual(["deploy", "a, b", "web-?"].map((pattern) => expect.stringContaining(pattern)));
  },
);

scenario.concurrent(
  "ApplyFleet puts rules all or nothing, and ListRules pages and searches them",
  async ({ fleet }) => {
    const rules = numbered("rule-", 5).map((name) => ({ ...RULE, name, groups: [`${name}-group`] }));
    const actions = async (request: object): Promise<ChangeAction[]> =>
      (await fleet.admin.applyFleet(request)).changes.filter(({ kind }) => kind === "rule").map(({ action }) => action);
    await expectInvalid(actions({ rules: [...rules, { ...RULE, groups: [] }] }), "rules[5].groups");
    await expectInvalid(actions({ rules: [RULE, { ...RULE, name: "JOBS" }] }), "rules[1]");
    expect(await actions({ rules, validateOnly: true })).toEqual(rules.map(() => ChangeAction.CREATED));
    expect((await fleet.policy.listRules({})).totalSize).toBe(1);
    await actions({ rules, allowAll: false, agents: [{ name: "rule-0000-group", capabilities: ["*"], capacity: 2 }] });
    await fleet.grant("job:a");
    const pages = await pagesOf((pageToken) => fleet.policy.listRules({ pageSize: 2, pageToken }));
    expect(pages.flatMap((page) => page.rules)).toMatchObject(rules);
    expect((await fleet.policy.listRules({ query: "0003-GROUP" })).rules).toMatchObject([rules[3]]);
    expect(await actions({ rules: [{ ...rules[0], effect: Effect.DENY }, rules[1]] })).toEqual([
      ChangeAction.UPDATED,
      ChangeAction.UNCHANGED,
    ]);
    expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
    const { warnings } = await fleet.admin.applyFleet({ rules: [{ ...RULE, capabilities: ["deploy"] }] });
    expect(warnings).toEqual([expect.stringMatching(/rules\[0\].*deploy/)]);
  },
);

scenario("a DENY holds wherever a sigma stands in a word", async ({ fleet }) => {
  await fleet.put("any", ["*"]);
  const capabilities = ["skill:ΟΔΟΣ*", "skill:*Σ"];
  await fleet.policy.putRule({ rule: { ...RULE, effect: Effect.DENY, capabilities } });
  for (const requirement of ["skill:ΟΔΟΣΑ", "skill:ΑΣ", "skill:ας"])
    expect(await fleet.lease(requirement), requirement).toMatchObject(UNROUTABLE);
  await fleet.grant("skill:ΣΑ");
});

scenario("allow_all does not replace a rule that only shares its name", async ({ fleet }) => {
  await fleet.policy.putRule({ rule: { ...RULE, name: "allow-all", effect: Effect.DENY } });
  await expectFailure(fleet.admin.putNamespace({ allowAll: true }), Code.AlreadyExists, "allow_all");
  expect((await fleet.policy.listRules({})).rules).toMatchObject([{ effect: Effect.DENY }]);
});

scenario("a missing effect is answered with the values that JSON takes", async ({ fleet }) => {
  const rule = { ...RULE, effect: Effect.UNSPECIFIED };
  await expectInvalid(fleet.policy.putRule({ rule }), "rule.effect is unset; give one of EFFECT_ALLOW, EFFECT_DENY");
});
