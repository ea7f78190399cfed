import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { connect, freshNamespace, uniqueName } from "../support/clients.js";
import { fleetOf, obstaclesOf, pagesOf, UNROUTABLE } from "../support/fleet.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

scenario("namespaces share no agent and no lease", async ({ fleet, server }) => {
  const other = fleetOf(await freshNamespace(server));
  await fleet.put("solo", ["*"]);
  const { leaseId } = await fleet.grant("job:a");
  expect(await other.lease("job:a")).toMatchObject(UNROUTABLE);
  expect((await other.routing.listLeases({})).leases).toEqual([]);
  for (const rpc of ["release", "renew", "getLease", "explain"] as const) {
    await expectFailure(other.routing[rpc]({ leaseId }), Code.NotFound);
  }
  await other.put("solo", ["*"]);
  await other.grant("job:a");
  await other.agents.deleteAgent({ agentName: "solo", force: true });
  expect((await fleet.release({ leaseId })).state).toBe(LeaseState.RELEASED);
  await expectFailure(other.release({ leaseId }), Code.NotFound);
});

scenario("an unknown namespace is NOT_FOUND until it is put", async ({ server }) => {
  const fleet = fleetOf(connect(server, { namespace: uniqueName() }));
  const calls = [
    () => fleet.put("solo", ["*"]),
    () => fleet.lease("job:a"),
    () => fleet.explain("job:a"),
    () => fleet.agents.listAgents({}),
    () => fleet.routing.listLeases({}),
    () => fleet.admin.getNamespace({}),
    () => fleet.admin.applyFleet({}),
  ];
  for (const call of calls) await expectFailure(call(), Code.NotFound, fleet.namespace);
  await Promise.all([fleet.admin.putNamespace({}), fleet.admin.putNamespace({})]);
  for (const call of calls) await call();
});

scenario("no namespace means default, which allows everything when there are no tokens", async ({ server }) => {
  const { namespace } = await connect(server).admin.getNamespace({});
  expect(namespace).toMatchObject({ name: "default", allowAll: true });
});

scenario("a put replaces the settings and keeps the fleet, in any case", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  await fleet.grant("job:a");
  const put = await fleet.admin.putNamespace({ namespace: fleet.namespace.toUpperCase(), defaultAgent: "Later" });
  const size = { agentCount: 1, activeLeases: 1, waiterCount: 0 };
  expect(put.namespace).toMatchObject({ name: fleet.namespace, allowAll: false, defaultAgent: "later", ...size });
  expect((await fleet.admin.getNamespace({})).namespace).toEqual(put.namespace);
  expect((await fleet.admin.putNamespace({})).namespace?.defaultAgent).toBe("");
});

scenario("a put warns of a default agent that is no group", async ({ fleet }) => {
  await fleet.put("p1", ["*"], { group: "pool" });
  const warningsFor = async (defaultAgent: string): Promise<string[]> =>
    (await fleet.admin.putNamespace({ defaultAgent })).warnings;
  expect(await warningsFor("nobody")).toEqual([expect.stringMatching(/^default_agent "nobody" does not exist/)]);
  expect(await warningsFor("p1")).toEqual([expect.stringMatching(/^default_agent "p1" .* its group "pool"/)]);
  expect(await warningsFor("pool")).toEqual([]);
  expect(await warningsFor("")).toEqual([]);
});

scenario("a malformed name makes no namespace", async ({ fleet }) => {
  for (const namespace of ["-a", ".a", "a b", "a/b", "a*", "é", "a".repeat(64)]) {
    await expectInvalid(fleet.admin.putNamespace({ namespace }), "namespace");
  }
  const longest = `${uniqueName()}._`.padEnd(63, "x");
  expect((await fleet.admin.putNamespace({ namespace: longest })).namespace?.name).toBe(longest);
});

scenario("with no rule nothing is allowed, and the refusal says how to add one", async ({ server }) => {
  const fleet = fleetOf(await freshNamespace(server, {}, {}));
  await fleet.put("solo", ["*"]);
  const refusal = await fleet.lease("job:a", { principal: "tenant:north" });
  expect(refusal).toMatchObject(UNROUTABLE);
  expect(refusal.routingReason).toContain("tenant:north");
  expect(refusal.routingReason).toMatch(/--allow-all/);
  expect(obstaclesOf(await fleet.explain("job:a", { agent: "solo" }), "solo")).toEqual(["NOT_AUTHORIZED"]);
  await fleet.admin.putNamespace({ allowAll: true });
  expect((await fleet.lease("job:a")).selectedAgent).toBe("solo");
});

scenario("a lease that has lost its authority is revoked at its renewal", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  const { leaseId } = await fleet.grant("job:a");
  await fleet.admin.putNamespace({ allowAll: false });
  await expectFailure(fleet.routing.renew({ leaseId }), Code.PermissionDenied);
  expect((await fleet.getLease({ leaseId }))?.state).toBe(LeaseState.REVOKED);
  expect((await fleet.agents.getAgent({ agentName: "solo" })).agent?.activeLeases).toBe(0);
});

scenario("namespaces are listed by name, each once", async ({ fleet, server }) => {
  await fleet.admin.putNamespace({ allowAll: true, defaultAgent: "solo" });
  await fleet.put("solo", ["job:*"], { acceptsTasks: true });
  await fleet.grant("job:a");
  await fleet.tasks.dispatch({ requiredCapabilities: ["job:a"] });
  const made = [`${fleet.namespace}-a`, `${fleet.namespace}-b`];
  for (const namespace of made.toReversed()) await freshNamespace(server, { namespace });
  expect((await fleet.admin.listNamespaces({ pageSize: 2 })).namespaces).toHaveLength(2);
  const pages = await pagesOf((pageToken) => fleet.admin.listNamespaces({ pageSize: 20, pageToken }));
  const listed = pages.flatMap(({ namespaces }) => namespaces);
  const own = listed.filter(({ name }) => name.startsWith(fleet.namespace));
  expect(own.map(({ name }) => name)).toEqual([fleet.namespace, ...made]);
  expect(own[0]).toEqual((await fleet.admin.getNamespace({})).namespace);
  expect(own[0]).toMatchObject({
    allowAll: true,
    defaultAgent: "solo",
    agentCount: 1,
    activeLeases: 1,
    waiterCount: 1,
  });
});
