import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { fleetOf } from "../support/fleet.js";
import { putQuota } from "../support/policy.js";
import { ROOT } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { scrape } from "./scrape.js";

const read = (name: string): string => readFileSync(join(ROOT, "examples/monitoring", name), "utf8");
const alerts: { groups: { rules: { expr: string }[] }[] } = parse(read("alerts.yaml"));
const keda: { spec: { triggers: { metadata: { query: string } }[] } } = parse(read("keda.yaml"));
const page = readFileSync(join(ROOT, "docs/reference/telemetry.md"), "utf8");
const QUERIES = [
  ...alerts.groups.flatMap(({ rules }) => rules.map(({ expr }) => expr)),
  ...Array.from(page.matchAll(/```promql\n(.*)\n```/g), ([, query = ""]) => query),
  ...keda.spec.triggers.map(({ metadata }) => metadata.query),
];

const leave = new AbortController();
let server: TestServer;
let waiting: Promise<unknown>;
let samples: string[];

// Some series exist only once there is a group, a quota, a waiter and a call that hit a limit.
beforeAll(async () => {
  server = await startTestServer({ limits: { waitersPerNamespace: 1 } });
  const fleet = fleetOf(connect(server));
  await fleet.put("reviewer", ["job:*"], { acceptsTasks: true });
  await putQuota(fleet, { limit: 5 });
  await fleet.grant("job:a", { ttl: { seconds: 300n } });
  const request = { requiredCapabilities: ["job:a"], maxWait: { seconds: 60n } };
  waiting = failureOf(fleet.routing.lease(request, { signal: leave.signal }));
  await vi.waitUntil(async () => (await fleet.routing.listWaiters({})).totalSize === 1, { timeout: 20_000 });
  await failureOf(fleet.routing.lease(request));
  // A slow scrape leaves out what it has to ask the database for.
  const asked = [/^queue_depth/, /^schedules_troubled/, /^database_oldest/];
  await vi.waitUntil(
    async () => {
      samples = Object.keys(await scrape(server));
      return asked.every((name) => samples.some((sample) => name.test(sample)));
    },
    { timeout: 20_000 },
  );
});
afterAll(async () => {
  leave.abort();
  await waiting;
  await server.close();
});

test.each(QUERIES)("a real scrape has the series and labels of %s", (query) => {
  const selectors = [...query.matchAll(/caproute_(\w+)(?:\{(.*?)\})?/g)];
  const groupedBy = [...query.matchAll(/by \((.*?)\)/g)].flatMap(([, labels = ""]) => labels.split(", "));
  expect(selectors).not.toHaveLength(0);
  for (const [selector, name, matchers] of selectors) {
    const labels = [...(matchers?.replaceAll("!=", "=").split(",") ?? []), ...groupedBy.map((label) => `${label}="`)];
    const series = samples.filter((sample) => sample.split("{")[0] === name);
    const found = series.some((sample) => labels.every((label) => sample.includes(label)));
    expect(found, `${selector} among: ${series.join(" ")}`).toBe(true);
  }
});
