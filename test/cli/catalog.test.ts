import fc from "fast-check";
import { expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import type { Exit } from "../support/child.js";
import { uniqueName } from "../support/clients.js";
import { failing, printing, served } from "./served.js";

const AWKWARD = [
  ...["*", "yes", "1.10", "null", "~", "0x1f", "---", "- a", "a: b #c", " padded ", "'\"\\", "<<", "```", "!t", "&a"],
  ...[
    "a\nb\n",
    "\r\n\t",
    "\u001b[2J\u007f\u0085\u009b",
    "\u2028\u202e\ufeff\u00a0",
    "日本語 😀",
    `${"long ".repeat(40)}\n`,
  ],
];

test.each(["export", "export --json"])("%s is read back to the same state", { timeout: 60_000 }, async (command) => {
  const { fleet, run } = await served();
  const random = fc.sample(fc.array(fc.constantFrom(...AWKWARD), { maxLength: 4 }), { seed: 6, numRuns: 150 });
  const texts = [...AWKWARD, ...random.map((parts) => parts.join(""))];
  await fleet.admin.applyFleet({
    defaultAgent: "no",
    ejection: false,
    agents: [
      { name: "a-1", group: "no", version: "1.10", capabilities: ["*"], capacity: 3, acceptsTasks: true },
      { name: "a-2", group: "no", credentials: ["on"], endpoint: "http://a.example" },
      ...texts.map((description, at) => ({ name: `t${at}`, description })),
    ],
    agentStates: [
      { agentName: "no", draining: true },
      { agentName: "a-2", disabled: true },
    ],
    rules: [{ name: "off", effect: Effect.DENY, principals: ["*"], capabilities: ["job:*"], groups: ["*"] }],
    executors: [{ name: "null", remote: true, credentials: ["on"], settingsUrl: "#settings" }],
    workloads: [
      { flow: Flow.ACTION, name: "Triage", description: "a\nb" },
      { flow: Flow.REPORT, name: "Daily" },
      { flow: Flow.REPORT, name: "Daily" },
      { flow: Flow.JOB, name: "yes", slug: "007" },
    ],
    workflows: [{ name: "locked", lockedAgent: "no" }, { name: "free" }],
  });
  await fleet.agents.registerAgent({ agent: { name: "live" } });
  await fleet.agents.setAgentState({ agentName: "live", disabled: true });
  const copy = uniqueName("copy");

  const [own, renamed] = await Promise.all([run(command), run(`${command} --as ${copy}`)]);
  expect(own.stderr).toMatch(/from code are left out: live\n$/);
  expect(own.stdout).not.toMatch(/(?!\n)[\p{Cc}\p{Zl}\p{Bidi_Control}]/u);
  expect(await Promise.all([run("apply -", own.stdout), run("apply -", renamed.stdout)])).toMatchObject([
    printing(0, `Applied: ${texts.length + 14} unchanged.`),
    { code: 0 },
  ]);
  expect(await run(`${command} -n ${copy}`)).toMatchObject({ stdout: renamed.stdout, stderr: "" });
  expect((await run(`namespaces get ${copy}`)).stdout).toMatch(/^Ejection +off$/m);
  expect((await fleet.admin.listAgentStates({ namespace: copy })).agentStates).toMatchObject([
    { agentName: "a-2", disabled: true, draining: false },
    { agentName: "live", disabled: true, draining: false },
    { agentName: "no", disabled: false, draining: true },
  ]);
});

test("workloads, executors and workflows are kept and used from the command line", { timeout: 60_000 }, async () => {
  const { fleet, run } = await served();
  const all = (...commands: string[]): Promise<Exit[]> => Promise.all(commands.map((command) => run(command)));
  for (const name of ["first", "second"]) await fleet.put(name, ["report:*"], { acceptsTasks: true, capacity: 2 });
  const file = `
workloads: [{flow: report, name: Daily Sales, requirement: "job:x"}, {flow: job, name: Sweep}]
executors: [{name: cloud, remote: yes}]
workflows: [{name: audit, locked_agent: second}]`;
  const card = '{"name": "A", "skills": [],\n"description": "\\u0000"}';
  expect(await Promise.all([run("import a2a -", card), run("import a2a - --dry-run", card)])).toMatchObject(
    Array(2).fill(failing("error: <stdin>:2: agents[0].description holds a NUL")),
  );
  expect(await run("apply -", file)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("workloads[0].requirement are ignored"),
  });
  expect(
    await all(
      "workloads run Report:Daily-Sales --workflow audit",
      "dispatch report:x --workflow audit --agent first",
      "workloads run job:sweep",
      "workloads run report:daily",
      "workloads update report:daily-sales --name Takings",
    ),
  ).toMatchObject([
    { code: 0, stdout: expect.stringMatching(/^Workload +\S+\nWorkflow +audit\nAgent +second$/m) },
    failing("audit"),
    printing(2, "job:sweep"),
    failing('no workload has the requirement "report:daily"'),
    printing(0, "report:daily-sales  Takings  first, second"),
  ]);
  const [sweep] = (await fleet.catalog.listWorkloads({ flow: Flow.JOB })).workloads;
  await all(`workloads delete ${sweep?.workloadId}`, "executors delete cloud", "workflows delete audit");
  expect(await all("workloads --flow job", "executors", "workflows")).toMatchObject([
    printing(0, "No workload matches."),
    printing(0, "No executors."),
    printing(0, "No workflows."),
  ]);
});

test("previews and drift cover workloads that have never run", { timeout: 60_000 }, async () => {
  const { fleet, run } = await served();
  await fleet.admin.applyFleet({
    allowAll: false,
    rules: [{ name: "cron", effect: Effect.ALLOW, principals: ["cron"], capabilities: ["*"], groups: ["*"] }],
    agents: [
      { name: "one-1", group: "one", capabilities: ["job:a", "job:b", "job:idle"], acceptsTasks: true },
      { name: "one-2", group: "one", capabilities: ["job:a"], acceptsTasks: true },
      { name: "two", capabilities: ["job:b"], acceptsTasks: true },
    ],
    workloads: ["A", "B", "C"].map((name) => ({ flow: Flow.JOB, name })),
  });
  expect(await fleet.audit.getDrift({})).toMatchObject({
    brokenRoutes: [],
    thinWorkloads: [
      { work: { workloadName: "C" }, group: "" },
      { work: { workloadName: "A" }, group: "one" },
    ],
    unusedPatterns: [{ pattern: "job:idle" }],
    truncated: false,
  });
  expect(await fleet.audit.getDrift({ pageSize: 1 })).toMatchObject({
    thinWorkloads: [{ group: "" }],
    nextPageToken: expect.stringMatching(/./),
  });
  const gain = "agents: [{name: three, capabilities: ['job:c'], accepts_tasks: true}]";
  expect(
    await Promise.all([
      run("rules delete cron --dry-run --fail-on-lost-routes"),
      run("apply - --dry-run", gain),
      run("drift"),
    ]),
  ).toMatchObject([
    printing(3, "workload B (job:b): routable -> unroutable"),
    printing(0, "workload C (job:c): unroutable -> routable"),
    printing(0, "workload C (job:c)  nobody"),
  ]);
});

test("resolve, previews and drift follow their pages, and say what was not checked", { timeout: 60_000 }, async () => {
  const { fleet, run } = await served();
  const names = Array.from({ length: 1_001 }, (_, at) => `n${at}`);
  await fleet.admin.applyFleet({
    agents: [
      { name: "solo", capabilities: ["*"], capacity: 3_000, acceptsTasks: true },
      ...names.map((name) => ({ name })),
    ],
    workloads: names.map((name) => ({ flow: Flow.JOB, name })),
  });
  for (const flow of ["tool", "skill", "action"]) {
    const requests = names.slice(0, 667).map((name) => ({ requiredCapabilities: [`${flow}:${name}`] }));
    await fleet.routing.batchLease({ requests });
  }
  await expect.poll(async () => (await fleet.audit.previewChange({})).truncated, { timeout: 20_000 }).toBe(true);
  const plan = {
    ...printing(0, "3001 routes lost"),
    stderr: expect.stringContaining("more work than could be checked"),
  };
  expect(
    await Promise.all([
      run("resolve"),
      run("apply - --dry-run", "agents: [{name: solo}]"),
      run("agents delete solo --dry-run"),
      run("drift --limit 2000"),
      run("apply - --dry-run --fail-on-lost-routes", "agents: [{name: more}]"),
    ]),
  ).toMatchObject([
    printing(0, "and 982 more"),
    plan,
    plan,
    printing(0, "workload n999 "),
    { ...printing(3, "0 routes lost"), stderr: plan.stderr },
  ]);
});

test("a switch on a group with no instance is named by the listing and by export", { timeout: 60_000 }, async () => {
  const { fleet, run } = await served();
  for (const group of ["pool", "kept"]) {
    await fleet.put(`${group}-1`, ["job:*"], { group });
    await fleet.agents.setAgentState({ agentName: group, disabled: true });
  }
  await fleet.agents.deleteAgent({ agentName: "pool-1" });
  const exits = await Promise.all(["agents", "agents --group kept", "export"].map((command) => run(command)));
  expect(exits.map(({ stderr }) => stderr)).toEqual([
    "warning: groups with no instance keep their switches: pool (disabled)\n",
    "",
    "",
  ]);
  expect(exits[2]?.stdout).toMatch(/agent_name: pool\n +disabled: true/);
});
