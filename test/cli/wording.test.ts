import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAst } from "vite";
import { expect, test } from "vitest";
import { contractFields } from "../../src/cli/shared/wording.js";
import { SERVICES } from "../../src/sdk/contract.js";
import { ROOT } from "../support/process.js";
import { failing, printing, served } from "./served.js";

/** The MCP tools have their own readers, and their own names. */
const sources = ["api", "core", "control", "scheduling"]
  .flatMap((top) => readdirSync(join(ROOT, "src", top), { recursive: true }).map((path) => `src/${top}/${path}`))
  .filter((path) => /(?<!\.test)\.ts$/.test(path) && !path.includes("control/tools/"));

/** What the CLI puts in terms of its flags: errors and warnings. */
const REWORDED = /^(Rejection|invalid|leaseEnded|outdated|Error|sql)$|warn/i;
const SQL = /\b(select|where|as|from|and|or|set|by|is|on)\b.*[=(]|[=(].*\b(as|and|or|is)\b|::/s;

/** Each text of several words in a file, and whether it is part of an error or a warning. */
function* textsIn(node, isReworded = false) {
  if (typeof node !== "object" || node === null) return;
  const names = [node.callee?.name, node.callee?.object?.name, node.id?.name, node.key?.name, node.tag?.name];
  const inside = isReworded || names.some((name) => REWORDED.test(name ?? ""));
  const text = node.type === "TemplateLiteral" ? node.quasis.map(({ value }) => value.cooked).join("x") : node.value;
  if (typeof text === "string" && /\w \w/.test(text)) yield { text, isReworded: inside };
  for (const child of Object.values(node)) yield* textsIn(child, inside);
}

const texts = sources.flatMap((path) =>
  [...textsIn(parseAst(readFileSync(join(ROOT, path), "utf8"), { lang: "ts" }))].map((found) => ({ path, ...found })),
);

test("no message of the server names an RPC", () => {
  const names = Object.values(SERVICES).flatMap(({ methods }) => methods.map(({ name }) => name));
  // A sentence may begin with "Lease", and "a Lease call" is a kind of waiter.
  const rpc = new RegExp(`[a-z,] (${names.join("|")})\\b(?! call)`);
  expect("add one with PutRule").toMatch(rpc);
  expect(texts.length).toBeGreaterThan(500);
  expect(texts.filter(({ text }) => rpc.test(text))).toEqual([]);
});

test("only errors and warnings name a field; reasons, hints and suggestions use words that suit every reader", async () => {
  const fields = await contractFields();
  const namesField = (text: string) => text.match(/\b[a-z]+(_[a-z]+)+\b/g)?.some((word) => fields.has(word));
  const isSql = (text: string) => SQL.test(text) && !text.includes("(set ");
  expect(texts.filter(({ text, isReworded }) => !isReworded && namesField(text) && !isSql(text))).toEqual([]);
});

test("errors and warnings name the flag that was given, and leave the user's own text alone", async () => {
  const { run } = await served();
  const cases = {
    "lease job:a --max-wait 25h": "error: --max-wait is 25h;",
    "lease job:a job:*": 'error: requirement #2 "job:*"',
    "lease job:a --parent max_wait": 'error: --parent "max_wait" is not a live lease',
    "dispatch job:a --initial-backoff 1m --max-backoff 1s": "error: --max-backoff is shorter than --initial-backoff;",
    "quotas put q --limit 1 --window 1ms --dry-run": "error: --window is 0.001s;",
    "preferences put p --tier a --tier b=2000000": "error: --tier #2 targets weight is 2000000;",
    "schedules create @daily job:a --workload w": "error: --workload comes with",
    "workflows put w --lock nobody": 'warning: --lock "nobody" does not exist yet',
    "watch --after nonsense": 'error: --after "nonsense" is not a cursor',
    "agents get nobody": 'error: agent name "nobody"',
  };
  for (const [command, text] of Object.entries(cases)) {
    const { stderr } = await run(command);
    expect.soft(stderr, command).toContain(text);
    expect.soft(stderr.replace(/"[^"]*"/g, ""), command).not.toMatch(/[a-z]_[a-z]|\[\d/);
  }
  expect(await run("watch --kinds nonsense")).toMatchObject(failing(", event_type, "));
  expect(await run("apply -", "quotas: [{ name: q, limit: 1, default_cost: 2 }]")).toMatchObject(
    failing("quotas[0].default_cost"),
  );
});

test("each remedy that a refusal names has its command", async () => {
  const { run } = await served();
  await run("namespaces update --no-allow-all --default-agent coder");
  const { stdout } = await run("explain job:a");
  expect(stdout).toContain("`caproute agents create`");
  expect(stdout).toContain("`caproute namespaces update --allow-all`");

  expect(await run("agents create coder job:b job:c --capacity 3")).toMatchObject(printing(0, "0/3"));
  expect(await run("agents create coder")).toMatchObject(failing("NAME_TAKEN"));
  expect((await run("namespaces update --allow-all")).stdout).toMatch(/Allow all +yes\n.*\nDefault agent +coder/);
  expect(await run("explain job:a --for-task")).toMatchObject(
    printing(2, "add job:a to coder, and let coder accept tasks"),
  );

  const change = "agents update coder --add-capability job:a --remove-capability JOB:C --accepts-tasks";
  expect(await run(`${change} --dry-run`)).toMatchObject(printing(0, "nothing was written"));
  expect((await run(change)).stdout).toMatch(/0\/3 +operator +job:a, job:b\n/);
  expect(await run(change)).toMatchObject(failing('coder has no pattern "job:c"'));
  expect(await run("agents update coder --capacity 2 --etag old")).toMatchObject(failing("ETAG_MISMATCH"));
  await run("agents update coder --capacity 1");
  expect(await run("explain job:a --for-task")).toMatchObject(printing(0, "granted"));

  await run("lease job:a");
  expect(await run("namespaces delete default")).toMatchObject(failing("`caproute apply --prune`"));
  expect(await run("agents delete coder")).toMatchObject(failing("set --force to revoke them"));
});
