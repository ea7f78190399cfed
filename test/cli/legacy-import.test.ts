import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freshNamespace } from "../support/clients.js";
import { legacyAgentsCsv } from "../support/legacy-csv.js";
import { createDatabase, findPostgres } from "../support/postgres.js";
import { ROOT, runCli, type ServerProcess, startServerProcess } from "../support/process.js";
import { requiresOwnPostgres } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";

let server: ServerProcess;
beforeAll(async () => {
  server = await startServerProcess();
});
afterAll(() => server.kill("SIGTERM"));

function importInto(namespace: string, args: string[], options: { input?: string; cwd?: string }) {
  return runCli(["import", "legacy", ...args, "--server", server.url, "-n", namespace], options);
}

const TABLES = `
CREATE TABLE agents (id int, name text, capabilities text, enabled boolean, description text);
INSERT INTO agents VALUES (1, 'Tagger', 'Auto-Tag, b,report:cafe-sales', true, E'Says "hi",\\nthen tags'), (2, 'idle', NULL, false, NULL);
CREATE TABLE reports AS VALUES (1, 'Café Sales'), (2, 'Cafe, sales!');
ALTER TABLE reports RENAME column1 TO id;
ALTER TABLE reports RENAME column2 TO name;
CREATE TABLE scheduled_jobs AS SELECT 1 AS id, 'Nightly sync' AS name;
CREATE TABLE actions AS SELECT 'auto-tag' AS action_type;`;

test.runIf(requiresOwnPostgres())(
  "the page's exports import, and a second run changes nothing",
  async () => {
    const { namespace } = await freshNamespace(server);
    const cwd = scratchDirectory();
    const page = readFileSync(join(ROOT, "docs/guides/fleet.md"), "utf8");
    const input = [TABLES, ...(page.match(/^\\copy .*/gm) ?? []), ""].join("\n");
    const psql = join(findPostgres() ?? "", "psql");
    execFileSync(psql, ["-X", "-v", "ON_ERROR_STOP=1", "-d", await createDatabase()], { cwd, input });
    const run = async (line: string): Promise<string> => (await importInto(namespace, line.split(" "), { cwd })).stdout;
    const outputs: string[] = [];
    for (const [, line = ""] of page.matchAll(/^caproute import legacy (.*)/gm)) outputs.push(await run(line));
    expect(outputs).toEqual([
      expect.stringMatching(/agents.csv:2 +tagger +created +action:auto-tag, action:b, report:cafe-sales\n.*:4 +idle/),
      expect.stringContaining("Applied: 2 created, 1 updated."),
      expect.stringMatching(/No agent can take 1 workload:\n +Cafe, sales! .*report:cafe-sales-2/),
      expect.stringContaining("job:nightly-sync"),
      expect.stringMatching(/Applied: 1 created.\n$/),
    ]);
    expect(await run("reports.csv --flow report")).toContain("Applied: 2 unchanged.");
    expect(await run("agents.csv")).toMatch(/Applied: 2 unchanged.\n\nNo agent can take 2 workloads/);
    expect(await run("agents.csv --no-accepts-tasks --dry-run")).toContain("No agent can take 4 workloads");
  },
  120_000,
);

test("a row that the server refuses names its line, and a stored agent keeps its other fields", async () => {
  const { namespace, agents } = await freshNamespace(server);
  await agents.putAgent({
    agent: { name: "old", capacity: 4, description: "Kept", capabilities: ["tool:x", "job:y"] },
  });
  const input = "name,capabilities\nold,a\nnew,b\n";
  expect((await importInto(namespace, ["-"], { input: `${input}b*d,c` })).stderr).toContain("error: <stdin>:4:");
  expect((await agents.listAgents({})).totalSize).toBe(1);
  await importInto(namespace, ["-"], { input });
  expect((await agents.listAgents({})).agents).toMatchObject([
    { name: "new", acceptsTasks: true },
    { name: "old", acceptsTasks: false, capacity: 4, description: "Kept", capabilities: ["action:a", "tool:x"] },
  ]);
});

test("10,000 agents import in one go, with progress", async () => {
  const { namespace, agents } = await freshNamespace(server);
  const { stderr } = await importInto(namespace, ["-"], { input: legacyAgentsCsv(10_000) });
  expect(stderr, "progress is for terminals").not.toContain("Importing");
  expect(stderr).not.toContain("error:");
  expect((await agents.listAgents({})).totalSize).toBe(10_000);
}, 120_000);

test("a file past the server's limit gets a remedy", async () => {
  const { namespace } = await freshNamespace(server);
  const input = `name,capabilities,description\nx,a,${"long ".repeat(900_000)}`;
  expect((await importInto(namespace, ["-"], { input })).stderr).toMatch(/--message-bytes.*Nothing was changed: split/);
});
