import { afterAll, beforeAll, expect, test } from "vitest";
import { QuotaScope } from "../../src/gen/caproute/v1/policy_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { expectInvalid, numbered } from "../scenarios/scenario.js";
import { BUSY, type Fleet } from "../support/fleet.js";
import { chosen, putQuota, ROOMY } from "../support/policy.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatch, putWorker, succeed } from "../support/tasks.js";
import { issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

/** Completes the one running task after another, and returns their principals. */
async function drain(root: Fleet): Promise<string[]> {
  const served: string[] = [];
  for (;;) {
    const [task] = (await root.tasks.listTasks({ state: TaskState.RUNNING })).tasks;
    if (!task) return served;
    served.push(task.route?.principal ?? "");
    await succeed(root, task);
  }
}

test("a quiet caller is next, however many end users a flood acts for", async () => {
  const root = await rootOf(server);
  await putWorker(root);
  const flood = await issue(server, root, { role: Role.CALLER, principal: "app:flood", actAs: ["user:*"] });
  const quiet = await issue(server, root, { role: Role.CALLER, principal: "app:quiet" });
  const users = numbered("user:", 20);
  for (const principal of users) await dispatch(flood, { principal });
  await dispatch(quiet);
  const served = await drain(root);
  expect(served.indexOf("app:quiet")).toBeLessThanOrEqual(2);
  expect(served.filter((principal) => principal !== "app:quiet")).toEqual(users);
});

test("callers are served in proportion to their shares", async () => {
  const root = await rootOf(server);
  await putWorker(root);
  await dispatch(root);
  for (const [principal, share] of [["a", 3] as const, ["b", undefined] as const]) {
    const caller = await issue(server, root, { role: Role.CALLER, principal, share });
    for (let n = 0; n < 6; n++) await dispatch(caller);
  }
  expect((await drain(root)).slice(1).join("")).toBe("aaabaaabbbbb");
  await expectInvalid(root.tokens.createToken({ role: Role.CALLER, principal: "c", share: 0 }), "share");
});

test("a caller is told its own use of a quota, and nobody else's", async () => {
  const root = await rootOf(server);
  await root.put("a", ["job:*"], ROOMY);
  const counted = { unit: "tokens", limit: 1_000, window: { seconds: 3_600n } };
  await putQuota(root, { ...counted, name: "shared", capabilities: ["job:x"] });
  await putQuota(root, { ...counted, name: "own", capabilities: ["job:y"], per: QuotaScope.PRINCIPAL });
  const ana = await issue(server, root, { role: Role.CALLER, principal: "user:ana" });
  const costs = { costs: { tokens: 777.25 } };
  await chosen(root, { ...costs, principal: "user:secret" });
  await chosen(ana, costs, "job:y");
  const shared = await ana.explain("job:x", { costs: { tokens: 500 } });
  expect(shared).toMatchObject({ ...BUSY, routingReason: expect.stringContaining("quota shared") });
  const words = JSON.stringify([shared.routingReason, shared.candidates, shared.suggestions]);
  expect(words).not.toMatch(/77\.25|222\.75|secret/);
  const own = await ana.explain("job:y", { costs: { tokens: 500 } });
  expect(own.candidates[0]?.obstacles[0]?.detail).toContain("its use is 777.25");
});
