import { afterAll, beforeAll, expect, test } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { DecisionKind } from "../../src/gen/caproute/v1/audit_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { DeliveryOutcome, Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { runCli } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatch, getTask, putWorker } from "../support/tasks.js";
import { post, SECRET } from "../support/webhooks.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

const DEPLOYER = { role: Role.ADMIN, principal: "ci:deploy" };

async function deployed() {
  const root = await rootOf(server);
  await putWorker(root, "w", { capacity: 99 });
  const first = await issue(server, root, DEPLOYER);
  const { connection } = await root.triggers.createConnection({
    connection: { name: "hub", provider: Provider.GITHUB, secret: SECRET },
  });
  const fields = { connection: "hub", eventType: "github.issues.opened", requiredCapabilities: ["job:a"], priority: 3 };
  const { subscription } = await first.triggers.createSubscription({ subscription: fields });
  let events = 0;
  async function fire() {
    await post(server.url + connection.webhookPath, { action: "opened", number: ++events });
    return (await root.triggers.listDeliveries({})).deliveries[0]?.outcome;
  }
  return { root, first, fire, triggerId: subscription.subscriptionId };
}

test("a trigger goes on while its creator has a live token that could create it", async () => {
  const { root, first, fire, triggerId } = await deployed();
  const second = await issue(server, root, DEPLOYER);
  expect(await root.tokens.revokeToken({ tokenId: first.tokenId })).toMatchObject({
    continuingTriggerIds: [triggerId],
    stoppedTriggerIds: [],
  });
  expect(await fire()).toBe(DeliveryOutcome.DISPATCHED);

  await issue(server, root, { ...DEPLOYER, role: Role.VIEWER });
  await issue(server, root, { ...DEPLOYER, maxPriority: 1 });
  await issue(server, await rootOf(server), DEPLOYER);
  expect(await root.tokens.revokeToken({ tokenId: second.tokenId })).toMatchObject({
    continuingTriggerIds: [],
    stoppedTriggerIds: [triggerId],
  });
  expect(await fire()).toBe(DeliveryOutcome.FAILED);
  expect((await root.triggers.listSubscriptions({})).subscriptions[0].blockedReason).toContain(
    '"ci:deploy" has no other',
  );
});

test("a revocation names what the token made, and with end_work ends that and nothing else", async () => {
  const { root, first, triggerId } = await deployed();
  const second = await issue(server, root, DEPLOYER);
  const [lease, others] = [await first.grant("job:a"), await second.grant("job:a")];
  const task = await dispatch(first, { startTime: { seconds: BigInt(Math.floor(Date.now() / 1_000) + 3_600) } });
  const revoke = (...more: string[]) =>
    runCli(["tokens", "revoke", first.tokenId, "--server", server.url, "--namespace", root.namespace, ...more], {
      env: { CAPROUTE_TOKEN: ADMIN_TOKEN },
    });
  expect((await revoke()).stdout).toMatch(
    new RegExp(`${triggerId}\\n.*still live: ${lease.leaseId}\\n.*go on: ${task.taskId}\\n.*--end-work`),
  );
  expect((await root.getLease(lease))?.state).toBe(LeaseState.ACTIVE);

  expect((await revoke("--end-work")).stdout).toContain(`fire no more: ${triggerId}`);
  expect([(await root.getLease(lease))?.state, (await root.getLease(others))?.state]).toEqual([
    LeaseState.REVOKED,
    LeaseState.ACTIVE,
  ]);
  expect((await getTask(root, task)).state).toBe(TaskState.CANCELLED);
  expect((await root.triggers.listSubscriptions({})).subscriptions[0].paused).toBe(true);
});

test("the making and the revoking of a token are in the record, once, and its secret is not", async () => {
  const root = await rootOf(server);
  const { token, tokenId } = await issue(server, root, { role: Role.CALLER, principal: "app:a", actAs: ["user:*"] });
  await Promise.all([1, 2].map(() => root.tokens.revokeToken({ tokenId })));
  const { decisions } = await root.audit.listDecisions({ kind: DecisionKind.CHANGE });
  const changes = decisions.flatMap(({ actor, change }) => (change.kind === "token" ? { actor, ...change } : []));
  expect(changes).toMatchObject([
    { actor: "token:admin", name: tokenId, action: ChangeAction.UPDATED },
    {
      name: tokenId,
      action: ChangeAction.CREATED,
      details: ['role: "CALLER"', 'principal: "app:a"', "act_as: +user:*", "share: 1"],
    },
  ]);
  expect(JSON.stringify(changes)).not.toContain(token);
});
