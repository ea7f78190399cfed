import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv } from "ajv";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { startChild } from "../support/child.js";
import { freshNamespace, uniqueName } from "../support/clients.js";
import { CLI, ROOT, runCli } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { failing, printing } from "./served.js";

vi.setConfig({ testTimeout: 60_000 });

const SCHEMA = readFileSync(join(ROOT, "schema/fleet.schema.json"), "utf8");
const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(SCHEMA));
const violationsOf = (text: string) => (validate(parse(text, { merge: true })) ? [] : validate.errors);
const rule = (name: string, effect = "allow") =>
  `- {name: ${name}, effect: ${effect}, principals: "*", capabilities: "*", groups: "*"}\n`;

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ secretKey: "k".repeat(32) });
});
afterAll(() => server.close());

/** A folder with these files, and the CLI pointed from it at a new namespace. */
async function repository(files: Record<string, string> = {}) {
  const cwd = scratchDirectory();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const clients = await freshNamespace(server);
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: clients.namespace };
  const run = (command: string, input = "", more = {}) =>
    runCli(command.split(" "), { cwd, input, env: { ...env, ...more } });
  const agents = async () => (await clients.agents.listAgents({})).agents.map(({ name }) => name);
  return { clients, cwd, env, run, agents };
}

test("files, folders and documents are one commit, and each file is read once", async () => {
  const { cwd, run, agents } = await repository({
    "fleet/a.yaml": "agents: [{name: a}]\n---\nagents: [{name: b}]",
    "fleet/deep/c.JSON": '{"$schema": "x", "agents": [{"name": "c"}]}',
    "fleet/.github/ci.yml": "jobs: {}",
    "fleet/README.md": "# Ours",
    "bad.yaml": "agents:\n- name: d\n- name: e\n  capacity: 0",
  });
  symlinkSync(join(cwd, "fleet"), join(cwd, "fleet/deep/loop"));
  for (const command of ["apply", "diff"])
    expect(await run(`${command} fleet bad.yaml`)).toMatchObject(failing("error: bad.yaml:4: agents[1].capacity"));
  expect(await agents()).toEqual([]);
  const applied = await run("apply fleet ./fleet/a.yaml -", "agents:\n- name: f\n  capabilities: [odd]");
  expect(applied).toMatchObject({ code: 0, stderr: expect.stringMatching(/^warning: <stdin>:2: agents\[0\]/) });
  expect(await agents()).toEqual(["a", "b", "c", "f"]);
});

test.each([
  ["agents", "name: x"],
  ["executors", "name: x"],
  ["schedules", 'name: x, cron: "@daily", required_capabilities: job:a'],
  ["event_types", "name: x"],
])("a name given twice in %s is refused with both places", async (section, entry) => {
  const { run } = await repository({
    "a.yaml": `${section}:\n- {${entry}}`,
    "b.yaml": `\n\n${section}:\n- {${entry.replace("name: x", "name: X")}}`,
  });
  const both = { code: 1, stderr: expect.stringMatching(/^error: b.yaml:4: \w+\[0\].* \w+\[0\] at a.yaml:2/) };
  expect([await run("apply ."), await run("diff .")]).toMatchObject([both, both]);
});

test("a wrong path does not empty the fleet", async () => {
  const { cwd, run, agents } = await repository({
    "docs/README.md": "",
    "empty.yaml": "",
    "cut/a.yaml": "agents: [{name: other}]",
    "cut/b.yaml": "# agents:\n",
    "k8s/service.yaml": "apiVersion: v1\nkind: Service",
    "anchors.yaml": "x-base: {}\n---\n{}",
    "blank.yaml": "agents:\n",
    "sections.yaml": "agents: []\nrules: []",
  });
  mkdirSync(join(cwd, "nothing"));
  await run("apply -", "agents: [{name: a}]");
  const causes = {
    "flet cut/a.yaml": "flet: no such file",
    "": "a path is empty",
    nothing: "nothing: holds no .yaml",
    docs: "docs: holds no .yaml",
    "empty.yaml": "empty.yaml: is empty",
    cut: "cut/b.yaml: is empty",
    "-": "<stdin>: is empty",
    k8s: 'k8s/service.yaml:1: unknown key "apiVersion"',
    "anchors.yaml": "the files have no section",
    "blank.yaml": "blank.yaml:1: agents has no value",
  };
  for (const [path, cause] of Object.entries(causes)) {
    expect(await run(`apply --prune --force ${path}`)).toMatchObject(failing(cause));
    expect(await run(`diff ${path}`)).toMatchObject(failing(cause));
  }
  expect(await run("apply --prune sections.yaml")).toMatchObject(failing("the files have no entry"));
  expect(await run("apply --prune -", "quotas: []")).toMatchObject({ code: 0 });
  expect(await agents()).toEqual(["a"]);
  expect(await run("apply --prune -", "agents: []")).toMatchObject({ code: 0 });
  expect(await agents()).toEqual([]);
});

test("files that name a namespace prune no other, and a mistyped one is not made", async () => {
  const other = uniqueName("other");
  const { run, agents } = await repository({ "a.yaml": "agents: [{name: a}]", "pin.yaml": `namespace: ${other}` });
  expect(await run("apply . --prune -n default")).toMatchObject(failing("pin.yaml:1: the file is for the namespace"));
  expect(await run("apply . --prune")).toMatchObject(failing("but CAPROUTE_NAMESPACE says"));
  expect(await run(`apply a.yaml -n ${other}`)).toMatchObject(failing("NAMESPACE_NOT_FOUND"));
  expect(await run(`diff . -n ${other}`)).toMatchObject(printing(5, "namespace"));
  expect(await run(`apply . --prune -n ${other}`)).toMatchObject({ code: 0 });
  expect(await run(`diff a.yaml -n ${other}`)).toMatchObject(printing(0, "so not compared: rules, "));
  expect(await agents()).toEqual([]);
});

test("pruning revokes a live lease only when forced, and says who gains authority", async () => {
  const { clients, run, agents } = await repository({ "f.yaml": `agents: [{name: new}]\nrules:\n${rule("all")}` });
  await run("apply -", `agents: [{name: old, capabilities: job:a}]\nrules:\n${rule("all")}`);
  await clients.routing.lease({ requiredCapabilities: ["job:a"] });
  await run("apply -", `rules:\n${rule("no-guests", "deny").replace('"*"', "guest:*")}`);
  const plan = await run("diff f.yaml --json");
  expect(plan.code).toBe(5);
  expect(JSON.parse(plan.stdout).changes).toContainEqual(
    expect.objectContaining({ name: "old", action: "CHANGE_ACTION_DELETED" }),
  );
  expect(await run("apply f.yaml --force")).toMatchObject(failing("add --prune"));
  expect(await run("apply f.yaml --prune --dry-run")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^- deleted +agent +old[\s\S]*authority:\n.*guest:\*[\s\S]*revoke a lease:\n +\S+ on old/m,
    ),
  });
  expect(await run("apply f.yaml --prune")).toMatchObject(failing("force"));
  expect(await agents()).toEqual(["old"]);
  const forced = await run("apply f.yaml --prune --force");
  expect(forced.stdout).toMatch(/route:\n.*job:a[\s\S]*authority:\n.*guest:\*/);
  expect(await agents()).toEqual(["new"]);
});

test("a secret comes from its variable, and is never printed", async () => {
  const secret = "s3cr3t-of-the-hook";
  const connection = (keys: string) => `connections:\n- name: hook\n  provider: github\n  ${keys}`;
  const { run } = await repository({ "f.yaml": connection("secret_env: HOOK") });
  const exits = [
    await run("apply f.yaml"),
    await run("diff f.yaml"),
    await run("apply -", connection(`secret_env: ${secret}`)),
    await run("apply -", connection("secret_env: HOOK").replace("github", "standard_webhooks"), { HOOK: secret }),
    await run("apply f.yaml --json", "", { HOOK: secret }),
    await run("diff f.yaml"),
    await run("diff f.yaml", "", { HOOK: `${secret}\n` }),
    await run("diff f.yaml --json", "", { HOOK: `${secret}-2` }),
    await run("apply -", connection("")),
    await run("export"),
  ];
  expect(exits).toMatchObject([
    failing("f.yaml:4: the variable HOOK has no value"),
    printing(5, "+ created"),
    failing("<stdin>:4: secret_env names no variable"),
    failing("<stdin>:4: connections[0].secret"),
    { code: 0 },
    { code: 0, stderr: expect.stringContaining("the secret is not compared") },
    { code: 0, stderr: "" },
    { code: 5 },
    printing(0, "1 unchanged"),
    printing(0, "name: hook"),
  ]);
  expect(JSON.stringify(exits)).not.toContain(secret);
});

test("a plan is in colour on a terminal alone, and not with NO_COLOR", async () => {
  const { cwd, env, run } = await repository({ "f.yaml": "agents: [{name: a}]" });
  const onTerminal = (more: object) =>
    startChild("script", ["-qec", `"${process.execPath}" "${CLI}" diff f.yaml`, "/dev/null"], {
      cwd,
      env: { PATH: process.env.PATH, TERM: "xterm", ...env, ...more },
    }).exited;
  const exits = await Promise.all([
    onTerminal({}),
    onTerminal({ NO_COLOR: "1" }),
    run("diff f.yaml", "", { FORCE_COLOR: "1" }),
  ]);
  expect(exits.map(({ code, stdout }) => [code, /\[\d+m/.test(stdout)])).toEqual([
    [5, true],
    [5, false],
    [5, false],
  ]);
});

const MORE = `
preferences: [{name: p, tiers: [{targets: [{group: coder, weight: 9}], spill_after: 1500ms}]}]
executors: [{name: cloud, remote: true}]
workloads: [{flow: job, name: Sweep}]
workflows: [{name: audit, locked_agent: coder}]
event_types: [{name: shop.order, sample_payload: {total: 1.5, note: "no", items: [null]}}]
connections: [{name: shop, provider: standard_webhooks, secret_env: WEBHOOK_SECRET}]
subscriptions:
- {name: orders, connection: shop, event_type: shop.order, workload: job:sweep, input_mapping: {none: {literal: null}}}
schedules:
- {name: later, cron: "@daily", workload: job:sweep, start_time: 2090-03-01 09:00+01:00, paused: true, costs: {tokens: 0.5}}
`;

test("an export has every kind, fits the schema, and differs in nothing", async () => {
  const { clients, run } = await repository({ "more.yaml": MORE });
  expect(await run("diff -", (await run("export")).stdout)).toMatchObject({ code: 0, stdout: "No differences.\n" });
  const example = join(ROOT, "examples/fleet-repository");
  const applied = await run(`apply ${example}/fleet ${example}/environments/staging.yaml more.yaml`, "", {
    WEBHOOK_SECRET: "a".repeat(44),
  });
  expect(applied).toMatchObject({ code: 0 });
  await clients.agents.registerAgent({ agent: { name: "live" } });
  for (const agentName of ["live", "coder"]) await clients.agents.setAgentState({ agentName, disabled: true });
  await clients.triggers.setScheduleState({ scheduleId: "daily-sales", paused: true });
  await clients.triggers.createSchedule({ schedule: { cron: "@daily", requiredCapabilities: ["job:a"] } });
  for (const command of ["export", "export --json"]) {
    const { stdout } = await run(command);
    expect(Object.entries(parse(stdout)).filter(([, value]) => Array.isArray(value) && value.length === 0)).toEqual([]);
    expect(violationsOf(stdout)).toEqual([]);
    expect(await run("diff -", stdout)).toMatchObject({ code: 0, stdout: "No differences.\n" });
  }
  const copy = await run(`export --as ${uniqueName("copy")}`);
  expect(copy.stderr).toContain("their subscriptions are left out: github, shop");
  expect(await run("apply -", copy.stdout)).toMatchObject({ code: 0 });
  expect(await run("diff -", copy.stdout)).toMatchObject({ code: 0 });
});

test("the schema is what `npm run reference` writes, takes the examples, and finds mistakes", () => {
  const fresh = join(scratchDirectory(), "schema.json");
  execFileSync(process.execPath, ["scripts/fleet-schema.mjs", fresh], { cwd: ROOT });
  expect(SCHEMA).toBe(readFileSync(fresh, "utf8"));
  const folders = ["fleet", "environments"].map((name) => join(ROOT, "examples/fleet-repository", name));
  const examples = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  for (const file of [join(ROOT, "examples/fleet.yaml"), ...examples])
    expect(violationsOf(readFileSync(file, "utf8")), file).toEqual([]);
  for (const mistake of [
    "agent: []",
    "rules: [{effect: maybe}]",
    "quotas: [{window: 60}]",
    "connections: [{secret: x}]",
    "prune: []",
  ])
    expect(violationsOf(mistake), mistake).not.toEqual([]);
});
