import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { createClient, type Holding, Outcome, TaskState } from "../../src/sdk/client.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { startTestServer, type TestServer } from "../support/server.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const STATED = { costs: { tokens: 40 }, affinityKey: "Chat 1" };

async function setUp() {
  const fleet = fleetOf(await freshNamespace(server));
  const options = { url: server.url, namespace: fleet.namespace };
  const client = createClient(options);
  onTestFinished(() => client.close());
  await fleet.put("plain", ["tool:*"], { capacity: 9 });
  await client.policy.putQuota({ quota: { name: "q", unit: "tokens", limit: 100, window: { seconds: 3_600n } } });
  const used = async () => (await client.policy.getQuota({ quotaName: "q" })).quota?.used;
  return { client, options, used };
}

test("what a release says was used replaces the estimate, in a batch too", async () => {
  const { client, used } = await setUp();
  const leases = await Promise.all([client.lease("tool:a", STATED), client.lease("tool:a", STATED)]);
  expect(await used()).toBe(80);
  await Promise.all(leases.map(({ leaseId }) => client.release(leaseId, { used: { tokens: 3 } })));
  expect(await used()).toBe(6);
});

test("withLease reports what its work used, whether that returns or throws", async () => {
  const { client, used } = await setUp();
  await client.withLease("tool:a", ({ reportUsed }) => reportUsed({ tokens: 5 }), STATED);
  const failing = ({ reportUsed }: Holding) => {
    reportUsed({ tokens: 2 });
    throw new Error("no");
  };
  await expect(client.withLease("tool:a", failing, STATED)).rejects.toThrow("no");
  await client.withLease("tool:a", () => {}, STATED);
  expect(await used()).toBe(5 + 2 + 40);
});

test("a refusal and its error say when there will be room", async () => {
  const { client } = await setUp();
  await client.lease("tool:a", { costs: { tokens: 100 } });
  expect(await client.lease("tool:a")).toMatchObject({ outcome: Outcome.BUSY, retryAfter: expect.any(Object) });
  const refused = await client.withLease("tool:a", () => {}).catch((error) => error);
  expect(refused.retryAfterMs).toBeGreaterThan(3_000_000);
});

test("a handler reports what it used, whether it returns or throws, and states its children's costs", async () => {
  const { client, options, used } = await setUp();
  const parent = createAgent({ ...options, group: "parent" }).capability(
    "job:parent",
    async ({ reportUsed, delegate }) => {
      reportUsed({ tokens: 1 });
      return delegate("job:child", {}, { costs: { tokens: 30 }, affinityKey: "child" }).catch(({ task }) => ({
        costs: task.route.costs,
        key: task.route.affinityKey,
      }));
    },
  );
  const child = createAgent({ ...options, group: "child" }).capability("job:child", ({ reportUsed }) => {
    reportUsed({ tokens: 2 });
    throw new Error("no");
  });
  for (const agent of [parent, child]) {
    await agent.start();
    onTestFinished(() => agent.stop());
  }
  const output = { costs: { tokens: 30 }, key: "child" };
  expect(await client.runTask("job:parent", {}, STATED)).toMatchObject({
    state: TaskState.SUCCEEDED,
    route: STATED,
    output,
  });
  expect(await used()).toBe(3);
});

test("the key __proto__ in a payload is refused before encoding would drop it", async () => {
  const { client } = await setUp();
  const input = JSON.parse('{"a":[{"__proto__":1}]}');
  await expect(client.dispatch("job:a", input)).rejects.toThrow('input.a[0] holds the key "__proto__"');
  await expect(client.triggers.createSchedule({ schedule: { input } })).rejects.toThrow("schedule.input holds the key");
});
