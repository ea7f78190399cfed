import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { BUSY } from "../support/fleet.js";
import { scenario } from "./scenario.js";

const WORK = { requiredCapabilities: ["job:a"], preferredAgents: ["doomed"], maxAttempts: 3 };

scenario("the next attempt goes to another agent, and back only if there is none", async ({ fleet }) => {
  for (const name of ["doomed", "sound"]) await fleet.put(name, ["job:*"], { acceptsTasks: true });
  const { task } = await fleet.tasks.dispatch(WORK);
  const current = async () => (await fleet.tasks.getTask({ taskId: task?.taskId })).task;
  await fleet.release({ leaseId: task?.leaseId ?? "" });
  const second = await current();
  expect(second?.routingReason).toContain("leaving aside the agents of earlier attempts");
  await fleet.release({ leaseId: second?.leaseId ?? "" });
  expect((await current())?.attempts.map(({ agent }) => agent)).toEqual(["doomed", "sound", "doomed"]);
});

scenario("a process that registers again keeps its registration, and a new one outdates it", async ({ fleet }) => {
  const register = async (processId: string) =>
    (await fleet.agents.registerAgent({ agent: { name: "coded" }, processId })).registrationId;
  const first = await register("one");
  expect(await register("one")).toBe(first);
  expect(await register("two")).not.toBe(first);
});

scenario("a workload's run that is sent again gets its task, though the slug has changed", async ({ fleet }) => {
  const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Old" } });
  await fleet.catalog.putWorkflow({ workflow: { name: "nightly" } });
  const run = { workloadId: workload?.workloadId, workflow: "Nightly", requestId: "once" };
  const { task } = await fleet.catalog.runWorkload(run);
  expect(task).toMatchObject({ workloadId: run.workloadId, workflow: "nightly" });
  await fleet.catalog.updateWorkload({ workload: { workloadId: run.workloadId, slug: "new" } });
  expect((await fleet.catalog.runWorkload(run)).task).toEqual(task);
  const other = fleet.tasks.dispatch({ requiredCapabilities: ["job:new"], requestId: "once" });
  await expect(other).rejects.toThrow("already_exists");
});

scenario("a task that never ran is explained by the refusal that it got", async ({ fleet }) => {
  await fleet.put("sound", ["job:*"], { acceptsTasks: true });
  const lease = await fleet.grant("job:a");
  const { task: refused } = await fleet.tasks.dispatch({ ...WORK, maxWait: {} });
  const { task: cancelled } = await fleet.tasks.dispatch(WORK);
  await fleet.tasks.cancelTask({ taskId: cancelled?.taskId });
  await fleet.release(lease);
  for (const task of [refused, cancelled])
    expect(await fleet.routing.explain({ taskId: task?.taskId })).toMatchObject(BUSY);
});
