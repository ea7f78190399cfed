import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../support/process.js";
import { startTestServer } from "../support/server.js";
import { migratedDataDir } from "../support/templates.js";
import { failing, printing, served } from "./served.js";

const SLOW = { timeout: 120_000 };
const FLEET = `namespace: flow
agents:
  - { name: small, version: "1.10", capabilities: ["job:*"] }
quotas:
  - { name: tenants, principals: "tenant:*", per: principal, limit: 3 }
  - { name: teams, groups: small, per: label, label: Team, unit: USD, default_cost: 0, limit: 0.5, window: 1m30s }
preferences:
  - name: thrift
    tiers:
      - targets: [{ group: small, version: 1.10, weight: 9 }, { version: "2.*", weight: 0 }]
        spill_after: 1500ms
      - targets: [{}]
`;

test("quotas and preferences export to a file that changes nothing, also after a restart", SLOW, async () => {
  const dataDir = await migratedDataDir();
  let server = await startTestServer({ dataDir, databaseUrl: undefined });
  onTestFinished(() => server.close());
  const run = (line: string, input?: string) =>
    runCli(line.split(" "), { env: { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: "flow" }, input });
  const applied = await run("apply -", FLEET);
  expect(applied).toMatchObject(printing(0, "thrift"));
  expect(applied.stderr).toMatch(/<stdin>:8: preferences\[0\].*matches no agent now/);
  const { stdout: exported } = await run("export");
  for (const line of ["per: principal", "window: 1m30s", "spill_after: 1s500ms", "default_cost: 0", "weight: 0"])
    expect(exported).toContain(line);
  const unchanged = { code: 0, stdout: expect.stringMatching(/^Applied: \d+ unchanged/) };
  expect(await run("apply -", exported)).toMatchObject(unchanged);
  await server.close();
  server = await startTestServer({ dataDir, databaseUrl: undefined });
  expect(await run("apply -", exported)).toMatchObject(unchanged);
  expect((await run("export")).stdout).toBe(exported);
});

test("a bad quota or preference is reported at its line", SLOW, async () => {
  const { run } = await served();
  const cases = {
    "quotas:\n  - name: q\n    limit: 0\n": "<stdin>:3: quotas[0].limit is 0",
    "quotas:\n  - name: q\n    unit: tokens\n    limit: 90.000\n": "<stdin>:4: quotas[0].limit",
    "quotas:\n  - name: q\n    limit: 1\n    window: 60\n": "<stdin>:4: quotas[0].window must be a number with a unit",
    "quotas:\n  - name: q\n    per: tenant\n": "<stdin>:3: quotas[0].per cannot be",
    "preferences:\n  - name: p\n    tiers:\n      - spill_after: 1s\n":
      "<stdin>:4: preferences[0].tiers[0].targets is empty",
  };
  for (const [file, message] of Object.entries(cases))
    expect(await run("apply -", file)).toMatchObject(failing(message));
});

test("a quota shows its use, which costs and --used change, and is guarded by its etag", SLOW, async () => {
  const { run, fleet } = await served();
  await fleet.put("w", ["job:*"], { capacity: 9 });
  const put = await run(
    "quotas put q --unit tokens --limit 100 --window 1h --per label --label team --group ghost --group w",
  );
  expect(put.stderr).toContain('"ghost" matches no group');
  const { stdout: leaseId } = await run("lease job:a --cost tokens=90 --label team=a --affinity-key k -q");
  const refused = await run("explain job:a --cost tokens=20 --label team=a --priority 1 --max-wait 1s");
  expect(refused).toMatchObject({ code: 2, stdout: expect.stringMatching(/Retry after +\d[\s\S]*over quota/) });
  await run(`release ${leaseId.trim()} --used tokens=7.5`);
  expect((await run("quotas")).stdout).toMatch(/q +100 tokens in 1h +label team +7.5 by a /);
  const { quota } = JSON.parse((await run("quotas get q --json")).stdout);
  expect(await run(`quotas put q --limit 2 --etag ${quota.etag}`)).toMatchObject(printing(0, "2 at once"));
  expect(await run(`quotas delete q --etag ${quota.etag}`)).toMatchObject(failing("ETAG_MISMATCH"));
  expect(await run("quotas delete q")).toMatchObject(printing(0, "Deleted the quota q."));
  for (const cost of ["tokens", "tokens=", "tokens=1,000", "tokens=-1", "tokens=1 --cost tokens=2"])
    expect(await run(`lease job:a --cost ${cost}`)).toMatchObject(failing("--cost"));
});

test("a preference's tiers are shown as they are written", SLOW, async () => {
  const { run, fleet } = await served();
  await fleet.put("w", ["job:*"]);
  await run("preferences put p --tier old@1.*=9,@2.*,spill-after=30s --tier w");
  expect((await run("preferences get p")).stdout).toMatch(/1\. old@1\.\*=9, \*@2\.\*=1, spill-after=30s\n +2\. w\n/);
  expect((await run("explain job:a")).stdout).toMatch(/Preference +p\n[\s\S]*AGENT +TIER[\s\S]*\nw +2 /);
  expect(await run("preferences put p --tier w --create-only")).toMatchObject(failing("NAME_TAKEN"));
  expect(await run("preferences put p --tier w=most")).toMatchObject(failing("GROUP[@VERSION][=WEIGHT]"));
  expect(await run("preferences delete p --dry-run")).toMatchObject(printing(0, "nothing was written: 1 deleted"));
  await run("preferences delete p");
  expect(await run("preferences")).toMatchObject(printing(0, "No preferences."));
});

test("a dry run of a quota or a preference says what it would do, and writes nothing", SLOW, async () => {
  const { run, fleet } = await served();
  for (const name of ["canary", "stable"]) await fleet.put(name, ["job:*"]);
  await fleet.grant("job:x", { costs: { tokens: 200 } });
  const tight = await run("quotas put q --unit tokens --limit 100 --dry-run --fail-on-lost-routes");
  expect(tight).toMatchObject(printing(3, ": never fits (q)"));
  expect(await run("preferences put p --tier stable=9,canary --dry-run")).toMatchObject(
    printing(0, ": canary or stable -> stable 90%, canary 10%"),
  );
  expect(await run("quotas delete q --dry-run")).toMatchObject(failing('"q" is not in this namespace'));
  expect(await run("decisions --change-kind preference")).toMatchObject(printing(0, "No decisions."));
});
