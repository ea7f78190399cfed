import { expect, onTestFinished, test } from "vitest";
import { ObstacleKind } from "../../src/gen/caproute/v1/routing_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect } from "../support/clients.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";
import { dispatch, getTask } from "../support/tasks.js";

async function start(options: TestServerOptions): Promise<TestServer> {
  const server = await startTestServer(options);
  onTestFinished(() => server.close());
  return server;
}

async function echo(server: TestServer): Promise<unknown> {
  const clients = connect(server);
  return (await getTask(clients, await dispatch(clients, { input: { n: 1 } }), 20n)).output;
}

test("the starter agents echo, also after a restart without the flag", async () => {
  const first = await start({ starter: true });
  expect(await echo(first)).toEqual({ n: 1 });
  await first.close();
  expect(await echo(await start({ databaseUrl: first.databaseUrl, dataDir: first.dataDir }))).toEqual({ n: 1 });
});

test.runIf(requiresPostgres())("they answer for as long as any replica runs", async () => {
  const first = await start({ starter: true });
  const second = await start({ starter: true, databaseUrl: first.databaseUrl });
  expect(await echo(first)).toEqual({ n: 1 });
  await second.close();
  expect(await echo(first)).toEqual({ n: 1 });
});

test("they listen on a server with tokens", async () => {
  const clients = connect(await start({ ...WITH_TOKENS, starter: true }), { token: ADMIN_TOKEN });
  await clients.admin.putNamespace({ namespace: "default", allowAll: true });
  expect((await getTask(clients, await dispatch(clients, { input: { n: 1 } }), 20n)).output).toEqual({ n: 1 });
});

test("one that is deleted stays away, and one that is put again is no longer answered for", async () => {
  const first = await start({ starter: true });
  const clients = connect(first);
  await clients.agents.deleteAgent({ agentName: "default-1" });
  await clients.agents.putAgent({ agent: { name: "default-2", capabilities: ["*"], acceptsTasks: true } });
  const task = await dispatch(clients);
  const obstacles = async () =>
    (await clients.routing.explain({ requiredCapabilities: ["job:a"], forTask: true })).candidates[0]?.obstacles;
  await expect.poll(obstacles).toContainEqual(expect.objectContaining({ kind: ObstacleKind.STREAM_CLOSED }));
  await first.close();
  const again = connect(await start({ starter: true, databaseUrl: first.databaseUrl, dataDir: first.dataDir }));
  expect((await again.agents.listAgents({})).agents.map(({ name }) => name)).toEqual(["default-2"]);
  expect((await getTask(again, task)).state).toBe(TaskState.RUNNING);
});

test("one that is deleted and put back as it was answers again", async () => {
  const server = await start({ starter: true });
  const { agents } = connect(server);
  const { agent } = await agents.getAgent({ agentName: "default-1" });
  for (const agentName of ["default-1", "default-2"]) await agents.deleteAgent({ agentName });
  await agents.putAgent({
    agent: { name: "default-1", capabilities: ["*"], acceptsTasks: true, version: agent?.version },
  });
  expect(await echo(server)).toEqual({ n: 1 });
});
