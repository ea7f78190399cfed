import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { Flow, type Workload } from "../../src/gen/caproute/v1/catalog_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf, pagesOf } from "../support/fleet.js";
import { freshSource } from "../support/webhooks.js";
import { expectFailure, expectInvalid, numbered, scenario } from "./scenario.js";

const { ACTION, REPORT, JOB } = Flow;

async function create({ catalog }: Fleet, flow: Flow, name: string, slug?: string): Promise<Workload> {
  const { workload } = await catalog.createWorkload({ workload: { flow, name, slug } });
  if (!workload) throw new Error("the reply has no workload");
  return workload;
}

scenario("a slug is made from the name, and is unique in its flow", async ({ fleet }) => {
  for (const [flow, name, requirement] of [
    [ACTION, "Close-Stale", "action:close-stale"],
    [REPORT, "Week End", "report:week-end"],
    [REPORT, "week end?", "report:week-end-2"],
    [REPORT, "Week End", "report:week-end-3"],
    [JOB, "Week End", "job:week-end"],
    [JOB, " -Über  A/B + señal- ", "job:uber-ab-senal"],
  ] as const)
    expect((await create(fleet, flow, name)).requirement).toBe(requirement);
  await expectFailure(create(fleet, JOB, "x", "week-end"), Code.AlreadyExists, "workload.slug");
  await expectFailure(create(fleet, ACTION, "close-stale"), Code.AlreadyExists, "workload.name");
  await expectInvalid(create(fleet, JOB, "x", "Week_End"), "workload.slug");
  await expectInvalid(create(fleet, JOB, "отчёт"), "give one");
  await expectInvalid(create(fleet, ACTION, "x", "x"), "workload.slug");
  for (const name of [" ", "a*", "a".repeat(201)]) await expectInvalid(create(fleet, ACTION, name), "workload.name");
  for (const flow of [Flow.UNSPECIFIED, Flow.TOOL]) await expectInvalid(create(fleet, flow, "x"), "workload.flow");
});

scenario("fifty concurrent creates of one name give fifty slugs", async ({ fleet }) => {
  const made = await Promise.all(numbered("", 50).map(() => create(fleet, JOB, "Sync")));
  expect(new Set(made.map(({ slug }) => slug)).size).toBe(50);
  const pages = await pagesOf((pageToken) => fleet.catalog.listWorkloads({ pageToken, pageSize: 20, query: "SYN" }));
  expect(pages.map(({ workloads }) => workloads.length)).toEqual([20, 20, 10]);
  expect((await fleet.catalog.listWorkloads({ flow: REPORT })).totalSize).toBe(0);
});

scenario(
  "of concurrent creates, only those whose slug is taken fail, and the record has the rest",
  async ({ fleet }) => {
    const slugs = ["a", "b", "c", "b", "d", "a", "e"];
    const ends = await Promise.allSettled(slugs.map((slug) => create(fleet, JOB, "Sync", slug)));
    expect(ends.flatMap((end) => (end.status === "rejected" ? end.reason.code : []))).toEqual([
      Code.AlreadyExists,
      Code.AlreadyExists,
    ]);
    const { decisions } = await fleet.audit.listDecisions({});
    const recorded = decisions.flatMap(({ change }) => (change?.kind === "workload" ? change.name : []));
    expect(recorded.sort()).toEqual(["job:a", "job:b", "job:c", "job:d", "job:e"]);
  },
);

scenario("every flow routes by the same strict rule, and a refusal names what is missing", async ({ fleet }) => {
  await fleet.put("near", ["action:sync-2", "report:syn", "tool:sync", "sync"], { acceptsTasks: true });
  for (const flow of [ACTION, REPORT, JOB]) {
    const { workloadId, requirement } = await create(fleet, flow, "sync");
    expect((await fleet.catalog.runWorkload({ workloadId })).task).toMatchObject({
      state: TaskState.UNROUTABLE,
      routingReason: expect.stringContaining(requirement),
    });
    await fleet.put(`w${flow}`, [requirement], { acceptsTasks: true });
    expect((await fleet.catalog.getWorkload({ workloadId })).workload?.groups).toEqual([`w${flow}`]);
    expect((await fleet.catalog.runWorkload({ workloadId })).task?.selectedAgent).toBe(`w${flow}`);
  }
});

scenario("a rename keeps the slug and the route, and a new slug that loses it warns", async ({ fleet }) => {
  const { catalog } = fleet;
  await fleet.put("w", ["report:week-*"], { acceptsTasks: true });
  const { workloadId } = await create(fleet, REPORT, "Week end");
  await create(fleet, REPORT, "taken");
  const update = (fields: { name?: string; slug?: string; flow?: Flow }) =>
    catalog.updateWorkload({ workload: { workloadId, ...fields } });
  expect(await update({ name: "Friday" })).toMatchObject({ workload: { slug: "week-end" }, warnings: [] });
  expect((await catalog.runWorkload({ workloadId })).task?.selectedAgent).toBe("w");
  expect(await update({ slug: "fri" })).toMatchObject({
    workload: { name: "Friday", groupCount: 0 },
    warnings: [expect.stringContaining("report:fri")],
  });
  await expectFailure(update({ slug: "taken" }), Code.AlreadyExists);
  await expectInvalid(update({ flow: JOB }), "workload.flow");
  await catalog.deleteWorkload({ workloadId });
  for (const call of [catalog.getWorkload, catalog.runWorkload, catalog.deleteWorkload])
    await expectFailure(call({ workloadId }), Code.NotFound, workloadId);
});

scenario("workloads with clashing names can be applied again with no change", async ({ fleet }) => {
  const namesakes = numbered("", 40).map((description) => ({ flow: JOB, name: "Sync", description }));
  const workloads = [...namesakes, { flow: JOB, name: "sync!" }, { flow: JOB, name: "Other", slug: "sync-2" }];
  await fleet.admin.applyFleet({ workloads });
  const first = await fleet.catalog.listWorkloads({});
  expect(first.totalSize).toBe(42);
  await fleet.admin.applyFleet({ workloads });
  expect(await fleet.catalog.listWorkloads({})).toEqual(first);
  const twice = ["a", "b"].map((name) => ({ flow: JOB, name, slug: "same" }));
  await expectInvalid(fleet.admin.applyFleet({ workloads: twice }), "workloads[1].slug");
});

scenario("workloads are listed in pages by requirement, with the size of the whole", async ({ fleet }) => {
  for (const name of ["b", "a-z", "ab"]) await create(fleet, JOB, name);
  await create(fleet, ACTION, "z");
  const listed = async (flow?: Flow): Promise<string[]> =>
    (await pagesOf((pageToken) => fleet.catalog.listWorkloads({ flow, pageToken, pageSize: 2 }))).map(
      ({ workloads, totalSize }) => `${workloads.map(({ requirement }) => requirement)} of ${totalSize}`,
    );
  expect(await listed()).toEqual(["action:z,job:a-z of 4", "job:ab,job:b of 4"]);
  expect(await listed(JOB)).toEqual(["job:a-z,job:ab of 3", "job:b of 3"]);
  expect(await listed(Flow.TOOL)).toEqual([" of 0"]);
});

scenario("an applied workload keeps its description unless it gives one", async ({ fleet }) => {
  const after = async (fields: { slug?: string; description?: string }): Promise<string | undefined> => {
    await fleet.admin.applyFleet({ workloads: [{ flow: JOB, name: "Sync", ...fields }] });
    return (await fleet.catalog.listWorkloads({})).workloads[0]?.description;
  };
  expect(await after({ description: "Nightly" })).toBe("Nightly");
  expect(await after({})).toBe("Nightly");
  expect(await after({ slug: "sync" })).toBe("Nightly");
  expect(await after({ description: "" })).toBeUndefined();
});

scenario("an applied name finds its workload in any case and spacing, an exact match first", async ({ fleet }) => {
  const applied = async (...names: string[]): Promise<string[]> => {
    const { changes } = await fleet.admin.applyFleet({ workloads: names.map((name) => ({ flow: REPORT, name })) });
    return changes.map(({ name }) => name);
  };
  for (const name of ["Daily Sales", "DAILY SALES", "Daily\u00a0Sales", "daily \t sales", "Daily Sales"])
    expect(await applied(name)).toEqual(["report:daily-sales"]);
  expect(await applied("DAILY SALES", "Daily Sales")).toEqual(["report:daily-sales-2", "report:daily-sales"]);
  expect(await applied("DAILY SALES")).toEqual(["report:daily-sales-2"]);
});

scenario("a workload cannot be deleted while a trigger uses it, even a paused one", async ({ server }) => {
  const source = await freshSource(server);
  const { catalog, triggers } = source;
  const { workloadId } = await create(fleetOf(source), JOB, "Sync");
  const expectUsedBy = async (id = "no id"): Promise<void> =>
    expect(await failureOf(catalog.deleteWorkload({ workloadId }))).toMatchObject({
      code: Code.FailedPrecondition,
      reason: "WORKLOAD_IN_USE",
      message: expect.stringContaining(id),
    });
  await source.subscribe();
  const { schedule } = await triggers.createSchedule({ schedule: { cron: "0 0 * * *", workloadId, paused: true } });
  await expectUsedBy(schedule?.scheduleId);
  await triggers.deleteSchedule({ scheduleId: schedule?.scheduleId });
  const subscriptionId = await source.subscribe({ requiredCapabilities: [], workloadId });
  await expectUsedBy(subscriptionId);
  await triggers.deleteSubscription({ subscriptionId });
  await catalog.deleteWorkload({ workloadId });
  expect((await catalog.listWorkloads({})).totalSize).toBe(0);
});

scenario("a workload that no rule allows says so in words", async ({ fleet }) => {
  await fleet.put("w", ["job:*"], { acceptsTasks: true });
  const { warnings } = await fleet.admin.applyFleet({ allowAll: false, workloads: [{ flow: JOB, name: "Sync" }] });
  expect(warnings).toEqual([expect.stringContaining("1 is not authorized (no rule allows it for any principal)")]);
});

scenario("suggestions are the wildcards and the catalog's requirements, by flow", async ({ fleet }) => {
  await create(fleet, JOB, "sync");
  await create(fleet, REPORT, "sales");
  const offered = async (prefix: string): Promise<string[]> =>
    (await fleet.catalog.suggestCapabilities({ prefix })).flows.map(({ capabilities }) => capabilities.join(" "));
  expect(await offered("")).toEqual(["*", "action:*", "report:* report:sales", "job:* job:sync", "tool:*", "skill:*"]);
  expect(await offered(" SY")).toEqual(["job:sync"]);
  expect(await offered("report:sa")).toEqual(["report:sales"]);
  expect(await offered("%")).toEqual([]);
  expect((await fleet.catalog.suggestCapabilities({ prefix: "job:", maxEntries: 1 })).flows).toMatchObject([
    { flow: JOB, capabilities: ["job:*"], truncated: true },
  ]);
  await expectInvalid(fleet.catalog.suggestCapabilities({ maxEntries: -1 }), "max_entries");
});
