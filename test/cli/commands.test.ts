import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Exit } from "../support/child.js";
import { runCli, type ServerProcess, startCli, startServerProcess } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

let server: ServerProcess;
beforeAll(async () => {
  server = await startServerProcess();
});
afterAll(() => server.kill());

type Run = (command: string, input?: unknown) => Promise<Exit>;

/** Makes a namespace, and returns the CLI pointed at it. */
async function fleet(namespace: string, agents: object[]): Promise<Run> {
  const run: Run = (command, input) =>
    runCli(command.split(" "), {
      env: { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: namespace },
      input: typeof input === "string" ? input : JSON.stringify(input),
    });
  expect(await run("apply -", { namespace, allow_all: true, agents })).toMatchObject({ code: 0 });
  return run;
}

async function json(exit: Promise<Exit>): Promise<Record<string, unknown>> {
  const { stdout, stderr } = await exit;
  expect(stdout, stderr).not.toBe("");
  return JSON.parse(stdout);
}

test("a grant, a refusal and an error each have their own status", async () => {
  const run = await fleet("statuses", [{ name: "a", capabilities: ["job:*"] }]);
  const granted = await json(run("lease job:x --ttl 1h30m --label k=v --json"));
  expect(granted).toMatchObject({ outcome: "OUTCOME_GRANTED", slot: 0, ttl: "5400s" });
  expect(await run("lease job:x")).toMatchObject({ code: 2, stdout: expect.stringContaining("busy (retryable)") });
  expect(await run("lease job:x --agent b")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("AGENT_NOT_FOUND"),
  });
  expect((await run("leases --label k=v")).stdout).toContain(granted.leaseId);
  expect((await run(`explain --lease ${granted.leaseId}`)).stdout).toMatch(
    /granted[\s\S]*a +1\/1 +has free slot +at capacity/,
  );
  expect((await run("agents delete a --force")).stdout).toBe("Deleted a and revoked 1 lease.\n");
});

test("a waiting lease is listed, and granted when the agent is undrained", async () => {
  const run = await fleet("waits", [{ name: "a", capabilities: ["job:*"], draining: true }]);
  const waiting = run("lease job:x --max-wait 50s");
  await expect.poll(async () => (await run("waiters")).stdout).toContain("job:x");
  await run("agents undrain a");
  expect(await waiting).toMatchObject({ code: 0 });
});

test("switches and transfers show in the agent's state", async () => {
  const run = await fleet("switches", [{ name: "a" }]);
  expect((await run("agents disable a")).stdout).toMatch(/a +a +disabled/);
  expect((await run("agents enable a")).stdout).toMatch(/a +a +online/);
  expect((await run("agents transfer a --to code")).stdout).toMatch(/offline +0\/1 +code/);
  expect((await run("namespaces")).stdout).toMatch(/^switches +1 +0 +0$/m);
});

test("a dry run and a refused file change nothing, and the server's error has the file's line", async () => {
  const run = await fleet("atomic", []);
  expect((await run("apply - --dry-run", "agents: [{name: a}]")).stdout).toContain("nothing was written: 1 created");
  const refused = await run("apply -", 'agents:\n- name: a\n- name: b\n  capabilities:\n  - job:x\n  - ""\n');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: <stdin>:6: .*\n$/) });
  expect((await run("apply - --namespace other", "namespace: atomic")).stderr).toContain("--namespace says");
  expect((await run("agents")).stdout).toBe("No agents.\n");
});

test("a list follows every page, and is quiet when its reader leaves", async () => {
  const agents = Array.from({ length: 1_200 }, (_, index) => ({ name: `agent-${index}` }));
  const run = await fleet("many", agents);
  expect((await json(run("agents --json"))).agents).toHaveLength(1_200);
  expect((await json(run("agents --search agent-119 --json"))).agents).toHaveLength(11);
  const child = startCli(["--server", server.url, "agents", "-n", "many"]);
  child.process.stdout?.destroy();
  expect(await child.exited).toMatchObject({ code: 0, stderr: "" });
});

test("users' text cannot reach the terminal as an escape", async () => {
  const description = "a\x1b[2J\x9b1m\u202eb\nAgent  forged";
  const run = await fleet("escapes", [{ name: "a", description }]);
  expect((await run("agents get a")).stdout).toContain("a\\u001b[2J\\u009b1m\\u202eb Agent  forged\n");
  const { stdout } = await run("agents get a --json");
  expect(stdout).toMatch(/^[ -~\n]*$/);
  expect(JSON.parse(stdout).agent.description).toBe(description);
  expect((await run("lease x --ttl \x1b[2J")).stderr).toMatch(/^error: [ -~]*\n$/);
});

test("importing tools again replaces only the patterns under the prefix", async () => {
  const run = await fleet("mcp", [{ name: "a", capacity: 7, capabilities: ["tool:wiki/old", "tool:wikis/x"] }]);
  const command = "import mcp - --agent A --prefix Wiki";
  expect((await run(command, [{ name: "new" }])).stdout).toContain("1 updated");
  expect((await run(command, [{ name: "new" }])).stdout).toMatch(/^Applied: \d unchanged/);
  expect((await json(run("agents get a --json"))).agent).toMatchObject({
    capacity: 7,
    capabilities: ["tool:wiki/new", "tool:wikis/x"],
  });
});

test("imported details outlast another import and an export, and a list that is too long keeps its names", async () => {
  const run = await fleet("details", []);
  const detailsOf = async () => (await json(run("agents get a --json"))).agent.capabilityDetails;
  const tool = {
    name: "getIssue",
    description: "Reads\none",
    inputSchema: { properties: { no: { const: "no" }, n: { default: null } } },
  };
  await run("import mcp - --agent a --prefix git", [tool]);
  const long = { name: "Long", description: "x".repeat(2 ** 20) };
  expect((await run("import mcp - --agent a --prefix wiki", [long])).stderr).toContain(
    "1 capability keeps only a name",
  );
  const details = await detailsOf();
  expect(details).toMatchObject([
    { originalName: "getIssue", description: tool.description, inputSchema: tool.inputSchema },
    { originalName: "Long" },
  ]);
  const { stdout: exported } = await run("export");
  const emptied = { agents: [{ name: "a", capabilities: ["tool:git/getissue"], capability_details: [] }] };
  expect((await run("apply -", emptied)).stdout).toContain("capability_details: -tool:git/getissue -tool:wiki/long");
  await run("apply -", exported);
  expect(await detailsOf()).toEqual(details);
});

test("two cards with one name are both named, and nothing is imported", async () => {
  const run = await fleet("a2a", []);
  const directory = scratchDirectory();
  const paths = ["Other", "Twin Agent", "twin  agent"].map((name, index) => {
    const path = join(directory, `${index}.json`);
    writeFileSync(path, JSON.stringify({ name, url: "http://agent.example", skills: [{ id: "s" }] }));
    return path;
  });
  const { code, stderr } = await run(`import a2a ${paths.join(" ")}`);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: .*2\.json:1: .*1\.json:1 .*"twin-agent".*--agent NAME.*\n$/);
  expect((await run("agents")).stdout).toBe("No agents.\n");
});

test("the gRPC port is recognised as the wrong one", async () => {
  const { code, stderr } = await runCli(["agents", "--server", `127.0.0.1:${server.grpcPort}`]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: .*gRPC port.*\n$/);
});

test("--version answers only where no command is named", async () => {
  expect(await runCli(["--json", "--version"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\.\d+/) });
  for (const line of ["agents drain solo --version 3", "-V agents drain solo"])
    expect(await runCli(line.split(" "))).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("unknown option"),
    });
});

test("--input names a number that would be rounded", async () => {
  expect(await runCli(["dispatch", "job:a", "--input", '{"ids": [1e300, 9007199254740993]}'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/--input:1: input\.ids\[1\] .* send it as text/),
  });
});
