import { durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { expect } from "vitest";
import type { WorkInterval } from "../../src/gen/caproute/v1/audit_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import type { Fleet } from "../support/fleet.js";
import { chosenTogether, prefer, putQuota, ROOMY } from "../support/policy.js";
import { dispatch, fail, getTask, putWorker, succeed } from "../support/tasks.js";
import { expectInvalid, scenario } from "./scenario.js";

const HOUR = { seconds: 3_600n };

async function totals({ audit }: Fleet): Promise<Record<string, number>> {
  const { intervals } = await audit.getOverview({ window: HOUR });
  const names = Object.keys(intervals[0] ?? {}).filter((name) => name.endsWith("Count")) as (keyof WorkInterval)[];
  return Object.fromEntries(names.map((name) => [name, intervals.reduce((sum, it) => sum + Number(it[name]), 0)]));
}

scenario(
  "the overview's counts follow tasks that end, and refusals that repeat, after they were counted",
  async ({ fleet }) => {
    await putWorker(fleet);
    const [first, second] = [await dispatch(fleet), await dispatch(fleet)];
    await dispatch(fleet, { requiredCapabilities: ["tool:none"] });
    await fleet.lease("job:a");
    const before = { grantedCount: 1, taskCount: 3, startedTaskCount: 1, failedTaskCount: 0, unroutableTaskCount: 1 };
    expect(await totals(fleet)).toMatchObject({ ...before, busyCount: 1 });

    await fleet.lease("job:a");
    await fail(fleet, first);
    expect(await totals(fleet)).toMatchObject({
      grantedCount: 2,
      startedTaskCount: 2,
      failedTaskCount: 1,
      busyCount: 2,
    });
    const { attempts, createTime } = await succeed(fleet, await getTask(fleet, second));
    const { intervals } = await fleet.audit.getOverview({ window: HOUR });
    const longest = Math.max(...intervals.map(({ longestWait }) => (longestWait ? durationMs(longestWait) : 0)));
    const [made = 0, started = 0] = [createTime, attempts[0]?.startTime].map((time) => time && timestampMs(time));
    expect(longest).toBe(started - made);
    expect(intervals).toHaveLength(61);
    const failed = await fleet.tasks.listTasks({ state: TaskState.FAILED, startTime: intervals[0]?.startTime });
    expect(failed.tasks).toHaveLength(1);
    await expectInvalid(fleet.audit.getOverview({ window: { seconds: 1n } }), "window");
  },
);

scenario("the overview says what waits, and the queue lists the same for a quota", async ({ fleet }) => {
  await putWorker(fleet, "w", ROOMY);
  await putQuota(fleet, { capabilities: ["job:a"], limit: 1, window: HOUR });
  await putQuota(fleet, { name: "roomy", limit: 50 });
  await fleet.put("narrow", ["job:b"], { acceptsTasks: true });
  for (let count = 0; count < 3; count++) await dispatch(fleet);
  for (let count = 0; count < 2; count++) await dispatch(fleet, { requiredCapabilities: ["job:b"], agent: "narrow" });

  expect(await fleet.audit.getOverview({})).toMatchObject({
    agentCount: 2,
    slots: 101,
    activeLeaseCount: 2,
    waiterCount: 3,
    awaitedCapabilities: [
      { capability: "job:a", waiterCount: 2, oldest: { routingReason: expect.stringContaining("quota") } },
      { capability: "job:b", waiterCount: 1 },
    ],
    tightQuotas: [{ waiterCount: 2, quota: { name: "q", allowances: [{ full: true, roomTime: expect.anything() }] } }],
    intervals: [],
  });
  expect(await fleet.routing.listWaiters({ quotaName: "q" })).toMatchObject({ totalSize: 2 });
  expect(await fleet.routing.listWaiters({ quotaName: "roomy" })).toMatchObject({ totalSize: 0 });
});

scenario("a preference's grants are counted by target, since it last changed", async ({ fleet }) => {
  await fleet.put("old", ["job:*"], { ...ROOMY, group: "writer", version: "1" });
  await fleet.put("new", ["job:*"], { ...ROOMY, group: "writer", version: "2" });
  const split = (weight: number) => prefer(fleet, [{ targets: [{ version: "1", weight }, { version: "2" }] }]);
  const counted = async () => (await fleet.audit.countPreferredGrants({})).preferences;
  await split(3);
  const chosen = await chosenTogether(fleet, Array(20).fill({}));
  await fleet.grant("job:x", { agent: "new" });
  const targetCounts = ["old", "new"].map((name) => chosen.filter((each) => each === name).length);
  expect(await counted()).toMatchObject([{ preferenceName: "p", targetCounts, otherCount: 0 }]);

  await split(0);
  await chosenTogether(fleet, [{}, {}]);
  expect(await counted()).toMatchObject([{ targetCounts: [0, 2] }]);
});
