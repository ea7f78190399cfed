import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { pagesOf } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { dispatch, getTask, putWorker, succeed } from "../support/tasks.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

scenario("bad executors and workflows are refused by field, and odd ones warn", async ({ fleet }) => {
  const { catalog, admin } = fleet;
  for (const name of ["", "a*", "a".repeat(129)]) {
    await expectInvalid(catalog.putExecutor({ executor: { name } }), "executor.name");
    await expectInvalid(catalog.putWorkflow({ workflow: { name } }), "workflow.name");
  }
  await expectInvalid(catalog.putExecutor({ executor: { name: "e", credentials: numbered("k", 65) } }), "credentials");
  await expectInvalid(admin.applyFleet({ executors: [{ name: "e" }, { name: "E" }] }), "executors[1]");
  await expectInvalid(admin.applyFleet({ workflows: [{ name: "f" }, { name: "F" }] }), "workflows[1]");
  const odd = { name: "e", credentials: ["k"], settingsUrl: "ask an admin" };
  expect((await catalog.putExecutor({ executor: odd })).warnings).toHaveLength(2);
  await expectFailure(catalog.deleteExecutor({ executorName: "x" }), Code.NotFound, "executor_name");
  await expectFailure(catalog.deleteWorkflow({ workflowName: "x" }), Code.NotFound, "workflow_name");
  await expectFailure(catalog.resolveAgent({ executor: "x" }), Code.NotFound, "executor");
  await expectFailure(catalog.resolveAgent({ workflow: "x" }), Code.NotFound, "workflow");
});

scenario("every catalog read in an unknown namespace is NOT_FOUND", async ({ fleet: { catalog, agents } }) => {
  const { listWorkloads, listExecutors, listWorkflows, suggestCapabilities, resolveAgent } = catalog;
  for (const read of [listWorkloads, listExecutors, listWorkflows, suggestCapabilities, resolveAgent, agents.getRoster])
    await expectFailure(read({ namespace: "nowhere" }), Code.NotFound, "nowhere");
});

scenario("lists page by name, and a workload shows its first 20 groups", async ({ fleet }) => {
  const names = numbered("n", 25);
  const entries = names.toReversed().map((name) => ({ name }));
  await fleet.admin.applyFleet({
    agents: entries.map((entry) => ({ ...entry, capabilities: ["*"], acceptsTasks: true })),
    workflows: entries,
  });
  const roster = await pagesOf((pageToken) => fleet.agents.getRoster({ pageToken, pageSize: 10 }));
  const workflows = await pagesOf((pageToken) => fleet.catalog.listWorkflows({ pageToken, pageSize: 10 }));
  expect(roster.flatMap((page) => page.agents).map(({ name }) => name)).toEqual(names);
  expect(workflows.flatMap((page) => page.workflows).map(({ name }) => name)).toEqual(names);
  const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "a" } });
  expect(workload).toMatchObject({ groups: names.slice(0, 20), groupCount: 25 });
});

scenario("load and liveness do not make an agent incompatible", async ({ fleet }) => {
  await putWorker(fleet, "full");
  await fleet.grant("job:a");
  await fleet.agents.heartbeat({ ...(await register(fleet, "ill", ["*"])), downCapabilities: ["*"], draining: true });
  const { compatibleAgents } = await fleet.catalog.resolveAgent({ requiredCapabilities: ["job:a"] });
  expect(compatibleAgents).toEqual(["full", "ill"]);
});

scenario("work that waits on a deleted executor has no credentials", async ({ fleet }) => {
  await putWorker(fleet, "w", { credentials: ["k"] });
  await fleet.catalog.putExecutor({ executor: { name: "e", remote: true, credentials: ["k"] } });
  const running = await dispatch(fleet);
  const waiting = await dispatch(fleet, { executor: "e", waitForAgent: true });
  await fleet.catalog.deleteExecutor({ executorName: "e" });
  await succeed(fleet, running);
  expect((await getTask(fleet, waiting)).state).toBe(TaskState.QUEUED);
});

scenario("a default agent that is an instance stands for its group", async ({ fleet }) => {
  await putWorker(fleet, "a");
  await putWorker(fleet, "w-1", { group: "w" });
  await fleet.admin.putNamespace({ allowAll: true, defaultAgent: "w-1" });
  expect((await fleet.catalog.resolveAgent({})).selectedAgent).toBe("w");
});
