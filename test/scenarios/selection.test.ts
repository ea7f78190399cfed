import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { SelectionState } from "../../src/gen/caproute/v1/catalog_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { type Fleet, obstaclesOf, UNROUTABLE } from "../support/fleet.js";
import { under } from "../support/rules.js";
import { dispatch, getTask, putWorker } from "../support/tasks.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

const { KEPT, REPLACED, NONE_COMPATIBLE, LOCKED_DISABLED, LOCKED_INCOMPATIBLE } = SelectionState;

async function furnish({ admin }: Fleet): Promise<void> {
  const worker = { capabilities: ["job:*"], acceptsTasks: true, capacity: 9 };
  await admin.applyFleet({
    agents: ["ash", "elm", "oak"].map((name) => ({ ...worker, name, credentials: [`${name}-key`, `${name}-sso`] })),
    executors: [
      { name: "desk" },
      { name: "cloud", remote: true, credentials: ["elm-sso", "oak-key"], settingsUrl: "/cloud" },
      { name: "empty", remote: true, settingsUrl: "/empty" },
    ],
    workflows: [{ name: "release", lockedAgent: "ash" }],
  });
}

scenario("a remote executor needs one of the agent's credentials, in delegations too", async ({ fleet }) => {
  await furnish(fleet);
  expect((await fleet.explain("job:a", { executor: "desk" })).selectedAgent).toBe("ash");
  expect(obstaclesOf(await fleet.explain("job:a", { executor: "empty" }), "elm")).toEqual(["MISSING_CREDENTIALS"]);
  const parent = await fleet.grant("job:a", { executor: "Cloud" });
  expect(parent.selectedAgent).toBe("elm");
  expect(await fleet.lease("job:a", { ...under(parent), agent: "ash" })).toMatchObject(UNROUTABLE);
  await expectInvalid(fleet.lease("job:a", { ...under(parent), executor: "desk" }), "executor");
  await fleet.catalog.deleteExecutor({ executorName: "desk" });
  await expectFailure(fleet.lease("job:a", { executor: "desk" }), Code.NotFound, "desk");
  expect((await fleet.catalog.listExecutors({})).executors).toMatchObject([{ name: "cloud" }, { name: "empty" }]);
});

scenario("a change to an executor wakes the queue", async ({ fleet }) => {
  await furnish(fleet);
  const task = await dispatch(fleet, { executor: "empty", waitForAgent: true });
  expect(task.state).toBe(TaskState.QUEUED);
  await fleet.catalog.putExecutor({ executor: { name: "empty", remote: true, credentials: ["oak-key"] } });
  expect(await getTask(fleet, task)).toMatchObject({ state: TaskState.RUNNING, selectedAgent: "oak" });
});

scenario("a form gets the current agent, the last used, the default, or else the first", async ({ fleet }) => {
  await furnish(fleet);
  const resolve = (executor: string, currentAgent = "") => fleet.catalog.resolveAgent({ executor, currentAgent });
  expect(await resolve("cloud", "oak")).toMatchObject({ state: KEPT, selectedAgent: "oak", message: "" });
  expect(await resolve("cloud", "ash")).toMatchObject({
    state: REPLACED,
    compatibleAgents: ["elm", "oak"],
    message: expect.stringMatching(/ash to elm.*ash-key/),
    settingsUrl: "",
  });
  expect(await fleet.catalog.resolveAgent({ query: "OA" })).toMatchObject({
    selectedAgent: "ash",
    compatibleAgents: ["oak"],
  });
  await fleet.admin.putNamespace({ allowAll: true, defaultAgent: "oak" });
  await fleet.catalog.recordAgentChoice({ agentName: "ash" });
  expect((await resolve("cloud", "ash")).selectedAgent).toBe("oak");
  expect((await resolve("desk")).selectedAgent).toBe("ash");
  await expectFailure(fleet.catalog.recordAgentChoice({ agentName: "fir" }), Code.NotFound, "agent_name");
});

scenario("only a task made directly with a named agent changes the last used", async ({ fleet }) => {
  await furnish(fleet);
  const task = await dispatch(fleet, { agent: "oak" });
  await dispatch(fleet, { agent: "elm", ...under(task) });
  await dispatch(fleet, { agent: "elm", executor: "empty" });
  await dispatch(fleet, { workflow: "release" });
  await fleet.grant("job:a", { agent: "elm" });
  expect((await fleet.catalog.resolveAgent({})).selectedAgent).toBe("oak");
  expect((await fleet.catalog.resolveAgent({ principal: "user:b" })).selectedAgent).toBe("ash");
});

scenario("a blocked form names the real obstacle, with a link only for credentials", async ({ fleet }) => {
  await furnish(fleet);
  const { resolveAgent } = fleet.catalog;
  const blocked = (state: SelectionState, words: RegExp, settingsUrl = "") =>
    expect.objectContaining({ state, canStart: false, message: expect.stringMatching(words), settingsUrl });
  expect(await resolveAgent({ executor: "empty" })).toEqual(blocked(NONE_COMPATIBLE, /empty/, "/empty"));
  expect(await resolveAgent({ executor: "cloud", requiredCapabilities: ["tool:x"] })).toEqual(
    blocked(NONE_COMPATIBLE, /cloud.*tool:x/),
  );
  const locked = { executor: "cloud", workflow: "release" };
  expect(await resolveAgent(locked)).toEqual(blocked(LOCKED_INCOMPATIBLE, /release.*ash.*cloud/, "/cloud"));
  await fleet.agents.setAgentState({ agentName: "ash", disabled: true });
  expect(await resolveAgent(locked)).toEqual(blocked(LOCKED_DISABLED, /release.*ash/));
});

scenario("the nearest agent is the one that declares the work, also if it is disabled", async ({ fleet }) => {
  await fleet.put("bystander", ["tool:*"], { acceptsTasks: true });
  await fleet.put("coder", ["job:code"]);
  const message = async () =>
    (await fleet.catalog.resolveAgent({ requiredCapabilities: ["job:code"], forTask: true })).message;
  expect(await message()).toBe("No agent can run this. The nearest is coder, but it does not accept tasks.");
  await fleet.agents.setAgentState({ agentName: "coder", disabled: true });
  expect(await message()).toMatch(/The nearest is coder, but .* an operator disabled group coder/);
});

scenario("a lock binds new tasks only, so a retry outlives a change to it", async ({ fleet }) => {
  await furnish(fleet);
  const request = { workflow: "release", requestId: "once" };
  await expectFailure(dispatch(fleet, { ...request, agent: "oak" }), Code.FailedPrecondition, "release", "ash");
  const { taskId, selectedAgent } = await dispatch(fleet, request);
  expect(selectedAgent).toBe("ash");
  await fleet.catalog.putWorkflow({ workflow: { name: "release", lockedAgent: "oak" } });
  expect((await dispatch(fleet, request)).taskId).toBe(taskId);
  await fleet.catalog.deleteWorkflow({ workflowName: "release" });
  expect((await dispatch(fleet, request)).taskId).toBe(taskId);
  await expectFailure(dispatch(fleet, { workflow: "release" }), Code.NotFound, "release");
});

scenario("a lock knows only groups, even if an instance takes the name later", async ({ fleet }) => {
  const workflow = { name: "release", lockedAgent: "w-1" };
  expect((await fleet.catalog.putWorkflow({ workflow })).warnings).toHaveLength(1);
  await putWorker(fleet, "w-1", { group: "w" });
  expect((await fleet.catalog.resolveAgent({ workflow: "release" })).canStart).toBe(false);
  await expectFailure(dispatch(fleet, { workflow: "release" }), Code.FailedPrecondition);
  await expectInvalid(fleet.catalog.putWorkflow({ workflow }), "locked_agent");
});

scenario("the roster has each enabled group once, without capabilities", async ({ fleet }) => {
  await putWorker(fleet, "w-1", { group: "w" });
  await putWorker(fleet, "w-2", { group: "w", description: "Sorts mail" });
  await putWorker(fleet, "off");
  await fleet.agents.setAgentState({ agentName: "off", disabled: true });
  const roster = await fleet.agents.getRoster({});
  expect(roster.agents).toMatchObject([{ name: "w", description: "Sorts mail" }]);
  expect(JSON.stringify(roster)).not.toContain("job:");
  expect((await fleet.admin.listAgentStates({})).agentStates).toMatchObject([{ disabled: true }]);
});
