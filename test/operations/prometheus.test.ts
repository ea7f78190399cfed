import { randomBytes } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { type Child, startChild } from "../support/child.js";
import { connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { putQuota } from "../support/policy.js";
import { freePort } from "../support/ports.js";
import { ROOT, runCli, type ServerProcess, startServerProcess } from "../support/process.js";
import { requires } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { dispatch, fail, putWorker, succeed, watch } from "../support/tasks.js";
import { eventually } from "../support/waits.js";

const EXAMPLES = join(ROOT, "examples/monitoring");
const read = (name: string): string => readFileSync(join(EXAMPLES, name), "utf8");
const dashboard = JSON.parse(read("dashboard.json"));
const [adminToken, first, second] = [1, 2, 3].map(() => randomBytes(32).toString("hex"));
const directory = scratchDirectory();
const serversFile = join(directory, "servers-tokens");

let server: ServerProcess;
beforeAll(async () => {
  writeFileSync(serversFile, first);
  const args = ["--auth", "token", "--metrics-token-file", serversFile];
  server = await startServerProcess({ args, env: { CAPROUTE_ADMIN_TOKEN: adminToken } });
});
afterAll(() => server.kill());

async function statusOf(path: string, token: string, init: RequestInit = {}): Promise<number> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(server.url + path, { headers, ...init });
  await response.arrayBuffer();
  return response.status;
}

test("a metrics token reads /metrics, and is refused everywhere else", async () => {
  expect(await Promise.all([first, adminToken, second, ""].map((token) => statusOf("/metrics", token)))).toEqual([
    200, 200, 401, 401,
  ]);
  for (const protocol of ["connect", "grpc"] as const) {
    const { admin, tokens } = connect(server, { token: first, protocol });
    await expect(admin.listNamespaces({})).rejects.toMatchObject({ code: 16 });
    await expect(tokens.getCaller({})).rejects.toMatchObject({ code: 16 });
  }
  const post = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "GetExtendedAgentCard" }) };
  for (const path of ["/mcp", "/a2a"]) expect(await statusOf(path, first, post), path).toBe(401);
});

test("a server does not start with a metrics token that is an admin's, and repeats neither", async () => {
  const env = { CAPROUTE_ADMIN_TOKEN: adminToken, CAPROUTE_METRICS_TOKEN: adminToken };
  const { code, stderr } = await runCli(["serve", "--auth", "token", "--data-dir", directory], { env });
  expect([code, stderr]).toEqual([1, expect.stringContaining("CAPROUTE_METRICS_TOKEN holds an admin token")]);
  expect(stderr).not.toContain(adminToken);
});

describe.runIf(requires("prometheus"))("a real Prometheus with the example's settings", () => {
  const leave = new AbortController();
  let prometheus: Child;
  let address: string;
  let fleet: Fleet;

  async function ask(path: string, parameters: Record<string, string> = {}) {
    const reply = await (await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`)).json();
    expect(reply, JSON.stringify(parameters)).toMatchObject({ status: "success" });
    return reply.data;
  }

  async function valuesOf(query: string, namespace = "default"): Promise<number[]> {
    const filled = query.replaceAll("$namespace", namespace).replaceAll("$__rate_interval", "5m");
    return (await ask("query", { query: filled })).result.map(({ value }) => Number(value[1])).filter(Number.isFinite);
  }

  beforeAll(async () => {
    cpSync(EXAMPLES, directory, { recursive: true });
    const settings = read("prometheus.yaml").replace("127.0.0.1:8080", new URL(server.url).host);
    const quick = settings.replaceAll("15s", "1s");
    writeFileSync(join(directory, "prometheus.yaml"), quick);
    writeFileSync(join(directory, "metrics-token"), `${first}\n`);
    address = `127.0.0.1:${await freePort()}`;
    const flags = ["--config.file=prometheus.yaml", "--storage.tsdb.path=data", `--web.listen-address=${address}`];
    prometheus = startChild("prometheus", flags, { cwd: directory });

    // One lease fills the group of the KEDA example, and another waits for it.
    fleet = fleetOf(await freshNamespace(server, { token: adminToken, namespace: "default" }));
    await Promise.all([putWorker(fleet), putQuota(fleet, { limit: 50 }), fleet.put("reviewer", ["review:*"])]);
    await fleet.grant("review:a", { ttl: { seconds: 300n } });
    const request = { requiredCapabilities: ["review:a"], maxWait: { seconds: 300n } };
    void failureOf(fleet.routing.lease(request, { signal: leave.signal }));
    await failureOf(fleet.lease("no wildcard:*"));
    await eventually(async () => expect(await valuesOf("caproute_group_slots")).toHaveLength(2));
  });
  afterAll(async () => {
    leave.abort();
    await prometheus.kill();
  });

  test("has data for every query of the dashboard, and heeds its namespace", async () => {
    const next = watch(fleet);
    await next();
    for (const end of [succeed, fail]) {
      await dispatch(fleet, { maxAttempts: 1, maxWait: { seconds: 60n } });
      let event = await next();
      while (event?.case !== "assignment") event = await next();
      await end(fleet, event.value);
    }
    const queries: string[] = dashboard.panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));
    expect(queries.length).toBeGreaterThan(30);
    for (const query of queries) {
      await eventually(async () => {
        // A method's duration has a rate only once it is called again after a scrape.
        await fleet.routing.listWaiters({});
        expect(await valuesOf(query), query).not.toEqual([]);
      });
      if (query.includes("$namespace")) expect(await valuesOf(query, "another"), query).toEqual([]);
    }
    const [, series, label] = /^label_values\((\w+), (\w+)\)$/.exec(dashboard.templating.list[1].query) ?? [];
    expect(await ask(`label/${label}/values`, { "match[]": series })).toEqual(["default"]);
  });

  test("gives KEDA the slots that the group needs", async () => {
    const [{ metadata }] = parse(read("keda.yaml")).spec.triggers;
    await eventually(async () => expect(await valuesOf(metadata.query)).toEqual([2]));
  });

  test("evaluates every alert, and raises one whose cause is there", async () => {
    await putQuota(fleet, { limit: 1 });
    const names = parse(read("alerts.yaml")).groups[0].rules.map(({ alert }) => alert);
    await eventually(async () => {
      const [{ rules }] = (await ask("rules")).groups;
      expect(rules).toMatchObject(names.map((name) => ({ name, health: "ok" })));
      const raised = rules.filter(({ state }) => state !== "inactive").map(({ name }) => name);
      expect(raised).toContain("CaprouteBudgetNearlySpent");
      expect(raised).not.toContain("CaprouteAbsent");
      expect(raised).not.toContain("CaprouteNotReady");
    });
  });

  test("misses no scrape while its token rotates", async () => {
    async function untilScraped(): Promise<void> {
      const since = Date.now() / 1_000;
      await eventually(async () => expect((await valuesOf("timestamp(up)"))[0]).toBeGreaterThan(since));
    }
    writeFileSync(serversFile, `${first}\n${second}\n`);
    await eventually(async () => expect(await statusOf("/metrics", second)).toBe(200));
    writeFileSync(join(directory, "metrics-token"), second);
    writeFileSync(serversFile, second);
    await eventually(async () => expect(await statusOf("/metrics", first)).toBe(401));
    await untilScraped();
    expect(await valuesOf("min_over_time(up[5m])")).toEqual([1]);
  });
});
