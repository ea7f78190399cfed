import { Code } from "@connectrpc/connect";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { issue } from "../authority/tokens-support.js";
import { connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { allow, deny, under } from "../support/rules.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { cancel, dispatch, getTask, watch } from "../support/tasks.js";
import { queue } from "../support/waits.js";

const adminToken = "an-admin-token-that-only-this-test-uses";
/** In every name and pattern of the hidden groups, and in the name of every rule. */
const SECRET = /vault|launch/i;
let server: TestServer;

beforeAll(async () => {
  server = await startTestServer({ auth: "token", adminToken });
});
afterAll(() => server.close());

async function fleets(): Promise<Record<"admin" | "caller" | "agent", Fleet>> {
  const admin = fleetOf(await freshNamespace(server, { token: adminToken }, {}));
  await admin.put("front", ["job:front", "job:shared"], { capacity: 9 });
  await admin.put("back", ["tool:plain", "tool:closed"]);
  await register(admin, "vault-1", ["tool:launch", "tool:plain", "job:*"], { group: "vault" });
  await allow(admin, "all-but-vault", ["tenant:shop", "agent:front"], ["*"], ["front", "back"]);
  await deny(admin, "keep-for-vault", ["*"], ["tool:closed"], ["back", "vault"]);
  const holder = async (role: Role, principal: string): Promise<Fleet> => {
    const { token } = await admin.tokens.createToken({ role, principal });
    return fleetOf(connect(server, { token, namespace: admin.namespace }));
  };
  return { admin, caller: await holder(Role.CALLER, "tenant:shop"), agent: await holder(Role.AGENT, "agent:front") };
}

function textOf(reply: unknown): string {
  return JSON.stringify(reply, (_, value) => (typeof value === "bigint" ? String(value) : value));
}

function heard(call: Promise<unknown>): Promise<string> {
  return call.catch(() => failureOf(call)).then(textOf);
}

test.for(["caller", "agent"] as const)("no reply to the %s's token names a hidden group", async (who) => {
  const { admin, ...holders } = await fleets();
  const fleet = holders[who];
  const root = await holders.caller.grant("job:front");
  const base = who === "agent" ? under(root) : {};
  // The agent's principal may use the group, so only the agent's own lack of a rule hides it.
  if (who === "agent") await allow(admin, "shop-vault", ["tenant:shop"], ["*"], ["vault"]);
  const held = await fleet.grant("tool:plain", { ...base, agent: "back" });
  const works = [["tool:plain"], ["tool:closed"], ["tool:lanch"], ["job:other"], ["tool:plain", "job:other"]];
  const replies: string[] = [];
  for (const work of works) replies.push(await heard(fleet.explain(work, base)), await heard(fleet.lease(work, base)));
  const requests = works.map((requiredCapabilities) => ({ requiredCapabilities, ...base }));
  replies.push(await heard(fleet.routing.batchLease({ requests })));
  const waiting = await queue(fleet, "tool:plain", base);
  replies.push(await heard(fleet.routing.listWaiters({})));
  replies.push(await heard(fleet.lease("job:other", { ...base, waitForAgent: true, maxWait: { nanos: 1e7 } })));
  replies.push(await heard(fleet.release(held)), await heard(waiting.answer));
  const { leaseId } = await waiting.answer;
  replies.push(await heard(fleet.routing.explain({ leaseId })));
  await deny(admin, "move-to-vault", ["*"], ["tool:plain"]);
  replies.push(await heard(fleet.routing.renew({ leaseId })), await heard(fleet.routing.listLeases({})));
  for (const reply of replies) expect(reply).not.toMatch(SECRET);
  expect(replies.at(-1)).toContain("no longer authorized");

  expect(await fleet.explain("tool:lanch", base)).toMatchObject({ consideredCount: 3, hiddenCount: 1 });
  expect(textOf(await admin.explain("tool:lanch", base))).toContain("Did you mean tool:launch");
  for (const list of [fleet.agents.listAgents, fleet.policy.listRules, fleet.audit.listDecisions])
    expect(await heard(list({}))).not.toMatch(SECRET);
});

test("a right guess at a hidden name or pattern is answered like a wrong one", async () => {
  const { caller } = await fleets();
  const answers = async (name: string, tool: string): Promise<string> => {
    const replies = [await heard(caller.explain(tool)), await heard(caller.routing.listLeases({ agent: name }))];
    for (const fields of [{ agent: name }, { preferredAgents: [name] }, { excludedAgents: [name] }]) {
      replies.push(await heard(caller.explain("tool:plain", fields)));
      replies.push(await heard(caller.routing.batchLease({ requests: [{ requiredCapabilities: [tool], ...fields }] })));
    }
    return replies.join("\n").replaceAll(name, "NAME").replaceAll(tool, "TOOL");
  };
  const wrong = await answers("nobody", "tool:nothing");
  for (const name of ["vault", "vault-1"]) {
    expect(await answers(name, "tool:launch")).toBe(wrong);
    expect((await failureOf(caller.lease("tool:plain", { agent: name }))).code).toBe(Code.NotFound);
  }
});

test("an assignee learns nothing of the groups that only the lease's owner may use", async () => {
  const { admin, caller, agent } = await fleets();
  await allow(admin, "shop-vault", ["tenant:shop"], ["*"], ["vault"]);
  const beaten = await caller.grant("job:shared");
  const named = await caller.grant("job:shared", { preferredAgents: ["front", "vault"], excludedAgents: ["vault-1"] });
  for (const { leaseId } of [beaten, named]) {
    expect(textOf(await agent.getLease({ leaseId }))).not.toMatch(SECRET);
    const explanation = await agent.routing.explain({ leaseId });
    expect(textOf(explanation)).not.toMatch(SECRET);
    expect(explanation).toMatchObject({ selectedAgent: "front", hiddenCount: 1 });
    expect((await caller.routing.explain({ leaseId })).hiddenCount).toBe(0);
  }
  const { leases } = await agent.routing.listLeases({});
  expect(leases).toHaveLength(2);
  expect(textOf(leases)).not.toMatch(SECRET);
  expect((await caller.getLease(named))?.route?.excludedAgents).toEqual(["vault-1"]);
});

test("a group stays hidden while DENY rules cover all that ALLOW rules open", async () => {
  const { admin, caller } = await fleets();
  await allow(admin, "some", ["tenant:*"], ["tool:launch", "job:a*"], ["vault"]);
  await deny(admin, "no-tools", ["*"], ["tool:*"], ["vault"]);
  expect((await caller.explain("job:other")).hiddenCount).toBe(0);
  await deny(admin, "no-jobs", ["*"], ["job:*"], ["vault"]);
  expect(textOf(await caller.explain("job:other"))).not.toMatch(SECRET);
});

test("an agent that takes the name of a hidden instance is not told its group", async () => {
  const { admin, agent } = await fleets();
  await register(admin, "worker-1", ["tool:launch"], { group: "vault" });
  const stolen = { agentName: "worker-1", registrationId: "guessed" };
  for (const call of [
    () => register(agent, "worker-1", ["*"], { group: "front" }),
    () => agent.agents.heartbeat(stolen),
    () => agent.agents.getAgent({ agentName: "worker-1" }),
  ])
    expect(textOf(await failureOf(call()))).not.toMatch(SECRET);
});

// The work of an agent's own trigger has that agent as its principal.
test.for(["tenant:shop", "agent:vault"])(
  "an assignee is shown no hidden group in a chain for %s",
  async (principal) => {
    const admin = fleetOf(await freshNamespace(server, { token: adminToken }, {}));
    for (const name of ["vault", "middle", "leaf", "other"])
      await admin.put(name, [`job:${name}`], { acceptsTasks: true });
    await allow(admin, "shop", ["tenant:shop"]);
    await allow(admin, "top", ["agent:vault"], ["*"], ["vault", "middle", "leaf"]);
    await allow(admin, "below", ["agent:middle"], ["*"], ["leaf", "other"]);
    const [vault, middle] = await Promise.all(
      ["vault", "middle"].map((group) => issue(server, admin, { role: Role.AGENT, principal: `agent:${group}` })),
    );
    const top = await admin.grant("job:vault", {
      principal,
      delegationScope: { capabilities: ["job:*e*"] },
    });
    const task = await dispatch(vault, { ...under(top), requiredCapabilities: ["job:middle"] });
    const next = watch(middle, { agentName: "middle" });
    const child = await middle.grant("job:leaf", under(task));
    await queue(middle, "job:leaf", under(task));
    const calls = [next(), next(), getTask(middle, task), middle.getLease(task), middle.getLease(child)];
    calls.push(middle.tasks.listTasks({}), middle.routing.listLeases({}), middle.routing.listWaiters({}));
    calls.push(middle.routing.explain({ taskId: task.taskId }), middle.routing.explain({ leaseId: child.leaseId }));
    for (const need of ["job:other", "job:x"])
      calls.push(middle.explain(need, under(task)), dispatch(middle, { ...under(task), requiredCapabilities: [need] }));
    const replies = await Promise.all(calls.map(heard));
    await admin.policy.deleteRule({ ruleName: "top" });
    replies.push(await heard(middle.routing.renew({ leaseId: child.leaseId })));
    await cancel(vault, task);
    replies.push(await heard(getTask(middle, task)));
    for (const reply of replies) expect(reply).not.toMatch(SECRET);
    expect(replies.at(-2)).toContain("an agent above is no longer authorized");
    expect((await middle.getLease(child))?.route?.chain.map(({ group }) => group)).toEqual(["", "middle"]);
    expect((await admin.getLease(child))?.route?.chain.map(({ group }) => group)).toEqual(["vault", "middle"]);
  },
);
