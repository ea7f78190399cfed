import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { QuotaScope } from "../../src/gen/caproute/v1/policy_pb.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { prefer, putQuota } from "../support/policy.js";
import { ROOT } from "../support/process.js";
import { startTestServer, type TestServerOptions } from "../support/server.js";
import { scrape } from "./scrape.js";

const keda = parse(readFileSync(join(ROOT, "examples/monitoring/keda.yaml"), "utf8"));
const TASKS = { acceptsTasks: true };
const LONG = { ttl: { seconds: 300n } };

async function serve(options: TestServerOptions = {}) {
  const server = await startTestServer(options);
  onTestFinished(() => server.close());
  const fleet = fleetOf(await freshNamespace(server, { namespace: "n" }));
  /** What the shipped query, a sum of series, gives for each group. NaN if one of them is absent. */
  async function slotsWanted(...groups: string[]): Promise<number[]> {
    const samples = await scrape(server);
    const query: string = keda.spec.triggers[0].metadata.query;
    const names = Array.from(query.matchAll(/caproute_(\w+)/g), ([, name]) => name);
    return groups.map((group) =>
      names.reduce((sum, name) => sum + Number(samples[`${name}{namespace="n",group="${group}"}`]), 0),
    );
  }
  return { server, fleet, slotsWanted };
}

async function dispatch({ tasks }: Fleet, count: number, requirement = "job:x", fields = {}): Promise<void> {
  for (let made = 0; made < count; made++)
    await tasks.dispatch({ requiredCapabilities: [requirement], maxWait: { seconds: 300n }, ...fields });
}

test("the shipped autoscaler query grows the cheap group, also one that has never registered", async () => {
  const { fleet, slotsWanted } = await serve();
  await fleet.put("a-dear", ["job:*"], TASKS);
  await prefer(fleet, [{ targets: [{ group: "cheap" }] }, { targets: [{ group: "a-dear" }] }]);
  await expect.poll(() => slotsWanted("cheap", "a-dear")).toEqual([0, 0]);
  await fleet.grant("job:x", LONG);
  await dispatch(fleet, 11);
  await expect.poll(() => slotsWanted("cheap", "a-dear")).toEqual([11, 1]);
  await fleet.put("cheap", ["job:*"], TASKS);
  await expect.poll(() => slotsWanted("cheap", "a-dear")).toEqual([11, 1]);
  await prefer(fleet, [{ targets: [{ group: "cheap", weight: 9 }, { group: "canary" }] }]);
  await expect.poll(() => slotsWanted("cheap", "canary", "a-dear")).toEqual([10, 1, 1]);
  await putQuota(fleet, { groups: ["cheap", "canary"], limit: 1 });
  await expect.poll(() => slotsWanted("cheap", "canary", "a-dear")).toEqual([1, 0, 11]);
});

test("a quota shows its use and its waiters, whose labels decide, and those are no group's demand", async () => {
  const { server, fleet, slotsWanted } = await serve();
  await fleet.put("a", ["job:*"], { ...TASKS, capacity: 10 });
  await putQuota(fleet, { per: QuotaScope.LABEL, label: "team", unit: "gpus", limit: 4 });
  await fleet.grant("job:x", { ...LONG, labels: { team: "x" }, costs: { gpus: 3 } });
  await fleet.grant("job:x", { ...LONG, labels: { team: "y" }, costs: { gpus: 0.5 } });
  await dispatch(fleet, 3, "job:x", { labels: { team: "x" }, costs: { gpus: 2 } });
  await expect
    .poll(() => scrape(server))
    .toMatchObject({
      'quota_limit{namespace="n",quota="q"}': 4,
      'quota_used{namespace="n",quota="q"}': 3,
      'quota_used_overall{namespace="n",quota="q"}': 3.5,
      'quota_allowances{namespace="n",quota="q"}': 2,
      'quota_waiters{namespace="n",quota="q"}': 3,
      'capability_queued_demand{namespace="n",capability="job:x"}': 3,
    });
  await expect.poll(() => slotsWanted("a")).toEqual([2]);
});

test("only the tightest quotas and the most wanted capabilities have series, declared or not", async () => {
  const { server, fleet } = await serve({ limits: { metricGroups: 1 } });
  await fleet.put("a", ["job:*"]);
  await putQuota(fleet, { name: "loose", limit: 9 });
  await putQuota(fleet, { name: "tight", limit: 2 });
  await fleet.grant("job:x", LONG);
  for (const count of [1, 2, 4]) await dispatch(fleet, count, `new:${count}`, { waitForAgent: true });
  const shown = async () =>
    Object.entries(await scrape(server)).filter(([name]) => /^(capability_|quota_limit)/.test(name));
  await expect.poll(shown).toEqual([
    ['capability_queued_demand{namespace="n",capability="new:4"}', 4],
    ['capability_queued_demand{namespace="_other",capability="_other"}', 3],
    ['quota_limit{namespace="n",quota="tight"}', 2],
  ]);
});
