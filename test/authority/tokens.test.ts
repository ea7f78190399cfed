import { Code } from "@connectrpc/connect";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { AuthMode, Role } from "../../src/gen/caproute/v1/token_pb.js";
import { connect, uniqueName } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, pagesOf } from "../support/fleet.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { ADMIN_TOKEN, type Holder, issue, rootOf, type TokenFields, WITH_TOKENS } from "./tokens-support.js";

let server: TestServer;
let root: Fleet;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
beforeEach(async () => {
  root = await rootOf(server);
  await root.put("worker", ["job:*"], { capacity: 10 });
});
afterAll(() => server.close());

const holder = (fields: TokenFields): Promise<Holder> => issue(server, root, fields);
const caller = (principal: string, fields = {}): Promise<Holder> => holder({ role: Role.CALLER, principal, ...fields });
const agent = (group: string): Promise<Holder> => holder({ role: Role.AGENT, principal: `agent:${group}` });
const reasonOf = async (call: Promise<unknown>): Promise<string> => (await failureOf(call)).reason;

test("a token knows who it is, and is listed without its secret", async () => {
  const [viewer, app] = [await holder({ role: Role.VIEWER }), await caller("App:One", { maxLeases: 2 })];
  expect(await viewer.tokens.getCaller({})).toMatchObject({
    authMode: AuthMode.TOKEN,
    role: Role.VIEWER,
    principal: `token:${viewer.tokenId}`,
    namespace: root.namespace,
  });
  await root.tokens.revokeToken({ tokenId: viewer.tokenId });
  const pages = await pagesOf((pageToken) => root.tokens.listTokens({ pageSize: 1, pageToken }));
  expect(pages.flatMap((page) => page.tokens)).toMatchObject([
    { tokenId: app.tokenId, principal: "app:one", maxLeases: 2, creator: "token:admin" },
    { tokenId: viewer.tokenId, revokeTime: expect.anything() },
  ]);
  expect(app.token).toMatch(/^cpr_[\w-]{43}$/);
  expect((await failureOf(root.tokens.revokeToken({ tokenId: app.token }))).message).not.toContain(app.token);
});

test("tokens are found by part of their id, principal or description", async () => {
  const [one, two] = [await caller("app:one"), await caller("app:two", { description: "100% Billing" })];
  const found = async (query: string) => (await root.tokens.listTokens({ query })).tokens.map((it) => it.tokenId);
  expect(await Promise.all([one.tokenId, "APP:", "billing", "%", "none"].map(found))).toEqual([
    [one.tokenId],
    expect.arrayContaining([one.tokenId, two.tokenId]),
    [two.tokenId],
    [two.tokenId],
    [],
  ]);
});

test("repeats of a request make no second token, and name the first", async () => {
  const request = { role: Role.VIEWER, requestId: "once" };
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => root.tokens.createToken(request)));
  const made = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value.tokenId] : []));
  expect((await root.tokens.listTokens({})).tokens.map(({ tokenId }) => tokenId)).toEqual(made);
  expect(made).toHaveLength(1);
  expect(await failureOf(root.tokens.createToken(request))).toMatchObject({
    code: Code.AlreadyExists,
    metadata: { token_id: made[0] },
  });
  const other = await holder({ role: Role.ADMIN });
  expect((await other.tokens.createToken(request)).tokenId).not.toBe(made[0]);
});

test.each<[string, TokenFields]>([
  ["role", {}],
  ["principal", { role: Role.CALLER }],
  ["principal", { role: Role.CALLER, principal: " AGENT:worker" }],
  ["principal", { role: Role.CALLER, principal: "token:admin" }],
  ["principal", { role: Role.AGENT, principal: "worker" }],
  ["principal", { role: Role.AGENT, principal: "agent:*" }],
  ["act_as", { role: Role.CALLER, actAs: ["agent:*"] }],
  ["act_as", { role: Role.VIEWER, actAs: ["user:*"] }],
  ["builder", { role: Role.VIEWER, builder: true }],
  ["max_leases", { role: Role.ADMIN, maxLeases: -1 }],
  ["max_leases", { role: Role.ADMIN, maxLeases: 0 }],
  ["expire_time", { role: Role.ADMIN, expireTime: { seconds: 1n } }],
  ["expire_time", { role: Role.ADMIN, expireTime: { seconds: 2n ** 60n } }],
])("a bad %s makes no token (%#)", async (field, fields) => {
  expect(await failureOf(holder(fields))).toMatchObject({ code: Code.InvalidArgument, metadata: { field } });
});

test("a namespace's admin neither creates, sees nor reaches into another", async () => {
  const admin = await holder({ role: Role.ADMIN });
  const namespace = uniqueName();
  expect(await reasonOf(admin.admin.putNamespace({ namespace }))).toBe("NAMESPACE_NOT_ALLOWED");
  expect(await reasonOf(admin.admin.applyFleet({ namespace, createNamespace: true }))).toBe("NAMESPACE_NOT_ALLOWED");
  expect(await reasonOf(root.tokens.createToken({ namespace, role: Role.ADMIN }))).toBe("NAMESPACE_NOT_FOUND");
  expect((await admin.admin.listNamespaces({})).namespaces).toMatchObject([{ name: root.namespace }]);
  const { tokenId } = await issue(server, await rootOf(server), { role: Role.VIEWER });
  expect(await reasonOf(admin.tokens.revokeToken({ tokenId }))).toBe("TOKEN_NOT_FOUND");
});

test("with tokens, the default namespace starts with no rule", async () => {
  expect((await connect(server, { token: ADMIN_TOKEN }).policy.listRules({})).rules).toEqual([]);
});

test("a caller acts as itself or whom act_as matches, never as an agent, and never delegates", async () => {
  const [app, any] = [await caller("app:one", { actAs: ["user:*"] }), await caller("app:two", { actAs: ["*"] })];
  const lease = await app.grant("job:a", { principal: "user:ann" });
  expect(await app.getLease(lease)).toMatchObject({ owner: "app:one", route: { principal: "user:ann" } });
  expect(await reasonOf(app.lease("job:a", { principal: "app:two" }))).toBe("PRINCIPAL_NOT_ALLOWED");
  expect(await reasonOf(app.explain("job:a", { principal: "app:two" }))).toBe("PRINCIPAL_NOT_ALLOWED");
  for (const principal of ["Agent:worker", "token:admin"])
    expect(await reasonOf(any.lease("job:a", { principal }))).toBe("PRINCIPAL_NOT_ALLOWED");
  expect(await reasonOf(app.lease("job:a", { parentLeaseId: lease.leaseId }))).toBe("LEASE_NOT_FOUND");
});

test("neither a lease's id nor its request id gives it to another", async () => {
  const [one, two] = [await caller("app:one", { actAs: ["*"] }), await caller("app:two", { actAs: ["*"] })];
  const asAnn = { principal: "user:ann", requestId: "r" };
  const { leaseId } = await one.grant("job:a", asAnn);
  expect((await one.grant("job:a", asAnn)).leaseId).toBe(leaseId);
  expect((await two.grant("job:a", asAnn)).leaseId).not.toBe(leaseId);
  expect((await one.grant("job:a", { ...asAnn, principal: "user:bob" })).leaseId).not.toBe(leaseId);
  for (const rpc of ["getLease", "renew", "release", "explain"] as const)
    expect(await reasonOf(two.routing[rpc]({ leaseId }))).toBe("LEASE_NOT_FOUND");
});

test("max_priority holds alone and in a batch", async () => {
  const app = await caller("app:one", { maxPriority: 0 });
  expect(await reasonOf(app.lease("job:a", { priority: 1 }))).toBe("PRIORITY_NOT_ALLOWED");
  const requests = [0, 1].map((priority) => ({ requiredCapabilities: ["job:a"], priority }));
  expect((await app.routing.batchLease({ requests })).results.map(({ result }) => result)).toMatchObject([
    { case: "response" },
    { case: "error", value: { code: Code.PermissionDenied } },
  ]);
});

test("an agent registers only in its group, and learns nothing of another's", async () => {
  const [mine, theirs] = [await agent("mine"), await agent("hidden")];
  const { registrationId } = await theirs.agents.registerAgent({ agent: { name: "x-1" } });
  const own = await mine.agents.registerAgent({ agent: { name: "m-1" } });
  expect(own.agent?.group).toBe("mine");
  await mine.agents.heartbeat({ agentName: "m-1", registrationId: own.registrationId });
  expect(await reasonOf(mine.agents.registerAgent({ agent: { name: "m-2", group: "hidden" } }))).toBe(
    "GROUP_NOT_ALLOWED",
  );
  for (const name of ["x-1", "hidden", "worker"])
    expect((await failureOf(mine.agents.registerAgent({ agent: { name } }))).message).toBe(
      `agent.name "${name}" is taken; choose another`,
    );
  for (const agentName of ["x-1", "hidden", "absent"])
    for (const rpc of ["heartbeat", "deregisterAgent"] as const)
      expect(await failureOf(mine.agents[rpc]({ agentName, registrationId }))).toMatchObject({
        code: Code.NotFound,
        message: `agent_name "${agentName}" is not in this namespace; check the name`,
      });
});

test("an agent leases and explains only under a lease assigned to it", async () => {
  await root.put("helper", ["tool:*"]);
  const [worker, other] = [await agent("worker"), await agent("other")];
  const { leaseId: parentLeaseId } = await root.grant("job:a", { principal: "user:ann" });
  for (const rpc of ["lease", "explain"] as const) {
    expect(await reasonOf(worker[rpc]("tool:x"))).toBe("PARENT_LEASE_REQUIRED");
    expect(await reasonOf(other[rpc]("tool:x", { parentLeaseId }))).toBe("LEASE_NOT_FOUND");
  }
  const child = await worker.grant("tool:x", { parentLeaseId });
  expect(await worker.getLease(child)).toMatchObject({ owner: "agent:worker", route: { principal: "user:ann" } });
  expect(await reasonOf(worker.release({ leaseId: parentLeaseId }))).toBe("LEASE_NOT_FOUND");
});

test("naming another's lease as a parent does not tell whether it is live, has ended or never was", async () => {
  await root.put("helper", ["tool:*"], { acceptsTasks: true });
  const [worker, other] = [await agent("worker"), await agent("other")];
  const [live, ended] = [await root.grant("job:a"), await root.grant("job:a")];
  await root.release(ended);
  async function answersTo({ routing, tasks }: Holder, parentLeaseId: string): Promise<string[]> {
    const work = { requiredCapabilities: ["tool:x"], parentLeaseId };
    const named = { ...work, requestId: "one" };
    const calls = [routing.lease(work), routing.lease(named), routing.explain(work), tasks.dispatch(work)];
    const failures = await Promise.all(calls.map(failureOf));
    const { results } = await routing.batchLease({ requests: [work, named] });
    const errors = results.map(({ result }) => (result.case === "error" ? result.value : { reason: "", message: "" }));
    const answers = [...failures, ...errors].map(({ reason, message }) => `${reason}: ${message}`);
    return [...new Set(answers.map((answer) => answer.replace(parentLeaseId, "ID")))];
  }
  const unknown = await answersTo(other, "000000000009-00000000");
  expect(unknown).toEqual([expect.stringMatching(/^LEASE_NOT_FOUND/)]);
  expect(await answersTo(other, live.leaseId)).toEqual(unknown);
  expect(await answersTo(other, ended.leaseId)).toEqual(unknown);
  expect(await answersTo(worker, ended.leaseId)).toEqual([expect.stringMatching(/^PARENT_LEASE_ENDED/)]);
});
