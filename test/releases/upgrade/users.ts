// Programs on the release's SDKs that are in the middle of their work when the server is upgraded.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { TestContext } from "vitest";
import { ApprovalState } from "../../../src/gen/caproute/v1/approval_pb.js";
import { Outcome } from "../../../src/gen/caproute/v1/routing_pb.js";
import { TaskState } from "../../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../../src/gen/caproute/v1/trigger_pb.js";
import { ADMIN_TOKEN } from "../../authority/tokens-support.js";
import { post, SECRET } from "../../support/webhooks.js";

/** Begins its work on the release, and returns what checks it after the upgrade. */
type User = (scene: Scene) => Promise<() => Promise<void>>;
export type Scene = Awaited<ReturnType<typeof sceneOf>>;

const MINUTES = 300_000;

/** The first of `url` is the first to be upgraded. */
export async function sceneOf(sdk, url: string[], { expect, onTestFinished }: TestContext) {
  function clientOf(token: string) {
    // A busy machine can take longer than the default to migrate.
    const client = sdk.createClient({ url: url.toReversed(), token, retryMs: MINUTES });
    onTestFinished(client.close);
    return client;
  }
  const admin = clientOf(ADMIN_TOKEN);
  await admin.admin.putNamespace({ allowAll: true });
  const tokenOf = async (fields): Promise<string> => (await admin.tokens.createToken(fields)).token;
  async function startAgent(group: string, capability: string, handler): Promise<void> {
    const token = await tokenOf({ role: Role.AGENT, principal: `agent:${group}` });
    const agent = sdk.createAgent({
      group,
      url: url.toReversed(),
      token,
      handleSignals: false,
      drainTimeoutMs: 0,
      log() {},
    });
    agent.capability(capability, handler);
    await agent.start();
    onTestFinished(() => agent.stop());
  }
  const caller = clientOf(await tokenOf({ role: Role.CALLER, principal: "app:shop" }));
  return { expect, url, admin, caller, clientOf, tokenOf, startAgent, failures: new Set<string>() };
}

/** Keeps a failure for the check, which awaits it later. */
function later<Result>(promise: Promise<Result>): Promise<Result> {
  promise.catch(() => {});
  return promise;
}

const holderAndWaiter: User = async ({ expect, admin, caller }) => {
  await admin.agents.putAgent({ agent: { name: "solo", capabilities: ["action:solo"] } });
  const done = new AbortController();
  let held: { leaseId: string; fencingToken: bigint } | undefined;
  async function work({ lease }) {
    held = lease;
    await once(done.signal, "abort");
    return "kept";
  }
  const holding = later(caller.withLease(["action:solo"], work, { ttlMs: 60_000 }));
  await expect.poll(() => held).toBeDefined();
  const waiting = later(caller.lease(["action:solo"], { maxWaitMs: MINUTES }));
  return async () => {
    expect(await caller.lease(["action:solo"])).toMatchObject({ outcome: Outcome.BUSY });
    await caller.renew(held.leaseId);
    done.abort();
    expect(await holding).toBe("kept");
    expect((await waiting).fencingToken).toBeGreaterThan(held.fencingToken);
  };
};

/** The SDK's own retries have to cover the upgrade, so it notes every failed call. */
const busyCallers: User = async ({ expect, admin, caller, failures }) => {
  await admin.agents.putAgent({ agent: { name: "pair", capabilities: ["action:pair"], capacity: 2 } });
  const holders = new Set<number>();
  let [grants, doubles] = [0, 0];
  async function work({ lease: { slot } }): Promise<void> {
    if (holders.has(slot)) doubles++;
    holders.add(slot);
    grants++;
    await sleep(50);
    holders.delete(slot);
  }
  let goesOn = true;
  async function keepLeasing(): Promise<void> {
    while (goesOn)
      await caller.withLease(["action:pair"], work, { ttlMs: 20_000, maxWaitMs: MINUTES }).catch((error) => {
        if (error.reason === "CLIENT_CLOSED") goesOn = false;
        failures.add(error.reason);
        return sleep(20);
      });
  }
  const callers = Promise.all([keepLeasing(), keepLeasing(), keepLeasing()]);
  return async () => {
    await expect.poll(() => grants, { timeout: 60_000 }).toBeGreaterThan(grants + 3);
    goesOn = false;
    await callers;
    expect(doubles).toBe(0);
  };
};

const delegatingAgents: User = async ({ expect, admin, caller, startAgent }) => {
  const [done, starts] = [new AbortController(), [] as number[]];
  await startAgent("search", "tool:search", async ({ input }) => {
    starts.push(input.n);
    if (!done.signal.aborted) await once(done.signal, "abort");
    return { found: input.n };
  });
  await startAgent("triage", "action:triage", (task) => task.delegate("tool:search", task.input));
  const results = later(Promise.all([1, 2, 3].map((n) => caller.runTask(["action:triage"], { n }))));
  const queued = async () => (await admin.tasks.listTasks({})).tasks.filter(({ state }) => state === TaskState.QUEUED);
  await expect.poll(async () => [starts.length, (await queued()).length]).toEqual([1, 2]);
  return async () => {
    done.abort();
    expect(await results).toMatchObject([1, 2, 3].map((found) => ({ state: TaskState.SUCCEEDED, output: { found } })));
    expect(starts.sort()).toEqual([1, 2, 3]);
  };
};

const revokedToken: User = async ({ expect, admin, clientOf }) => {
  const { token, tokenId } = await admin.tokens.createToken({ role: Role.VIEWER });
  await admin.tokens.revokeToken({ tokenId });
  return () => expect(clientOf(token).agents.listAgents({})).rejects.toMatchObject({ reason: "TOKEN_REVOKED" });
};

const subscriber: User = async ({ expect, url, admin, startAgent }) => {
  const titles: string[] = [];
  await startAgent("issues", "job:issue", ({ input }) => ({ count: titles.push(input.title) }));
  const { connection } = await admin.triggers.createConnection({
    connection: { name: "hub", provider: Provider.GITHUB, secret: SECRET },
  });
  const inputMapping = { title: { source: { case: "pointer", value: "/issue/title" } } };
  await admin.triggers.createSubscription({
    subscription: {
      connection: "hub",
      eventType: "github.issues.opened",
      requiredCapabilities: ["job:issue"],
      inputMapping,
    },
  });
  const send = async (title: string, headers = {}) =>
    (await post(url[0] + connection.webhookPath, { action: "opened", issue: { title } }, headers)).status;
  expect(await send("before")).toBe(200);
  return async () => {
    const forged = { "x-hub-signature-256": `sha256=${"0".repeat(64)}` };
    expect([await send("before"), await send("forged", forged), await send("after")]).toEqual([200, 401, 200]);
    await expect.poll(() => titles).toEqual(["before", "after"]);
  };
};

const builder: User = async ({ expect, url, admin, tokenOf }) => {
  await admin.agents.putAgent({ agent: { name: "planner", capabilities: ["job:plan"], acceptsTasks: true } });
  const token = await tokenOf({ role: Role.AGENT, principal: "agent:planner", builder: true });
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url[0]), { requestInit }));
  const call = async (name: string, values) => (await client.callTool({ name, arguments: values })).structuredContent;
  const { approval } = await call("create_schedule", { cron: "0 0 1 1 *", required_capabilities: ["job:plan"] });
  return async () => {
    const { approval_id } = approval;
    const decided = await admin.approvals.decideApproval({ approvalId: approval_id, approve: true });
    expect(decided.approval).toMatchObject({ state: ApprovalState.SUCCEEDED, error: "" });
    expect(await call("get_approval", { approval_id })).toMatchObject({
      approval: { state: "APPROVAL_STATE_SUCCEEDED" },
    });
    await client.close();
  };
};

/** Last, since it waits for the next minute. */
const schedule: User = async ({ expect, admin, startAgent }) => {
  let firings = 0;
  await startAgent("clock", "job:tick", () => ({ firings: ++firings }));
  await admin.triggers.createSchedule({ schedule: { cron: "* * * * *", requiredCapabilities: ["job:tick"] } });
  return async () => {
    const { schedules } = await admin.triggers.listSchedules({});
    expect(schedules).toContainEqual(expect.objectContaining({ cron: "* * * * *", paused: false, blockedReason: "" }));
    await expect.poll(() => firings, { timeout: 70_000 }).toBeGreaterThan(firings);
  };
};

export const USERS = [holderAndWaiter, delegatingAgents, revokedToken, subscriber, builder, busyCallers, schedule];
