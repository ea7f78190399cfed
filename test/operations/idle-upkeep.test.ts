import { pino } from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { oldRows } from "../../src/operations/upkeep/old-rows.js";
import { ENTITIES } from "../../src/store/entities/all.js";
import { openDatabase } from "../../src/store/open.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";

const HOUR = 3_600;

/** Gives each of 5,000 namespaces a row that is ten minutes short of its retention. */
async function setUp() {
  const url = await createDatabase();
  const database = await openDatabase({ url }, ENTITIES, pino({ level: "silent" }));
  onTestFinished(() => database.close());
  const sql = (statement: string) => query(url, statement);
  await sql(`insert into change_log select 'n' || n, 1, '', '', now() - interval '50 minutes', '[]'
    from generate_series(1, 5000) n`);
  const job = oldRows(database, { table: "change_log", key: "revision", since: "create_time", seconds: HOUR });
  const asked = vi.spyOn(database, "query");
  async function round(): Promise<{ removed: number; statements: number }> {
    asked.mockClear();
    let removed = 0;
    for await (const rows of job.run()) removed += rows;
    return { removed, statements: asked.mock.calls.length };
  }
  const realNow = performance.now.bind(performance);
  let passedMs = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => realNow() + passedMs);
  onTestFinished(() => now.mockRestore());
  async function pass(minutes: number): Promise<void> {
    passedMs += minutes * 60_000;
    await query(url, "update change_log set create_time = create_time - make_interval(mins => $1)", [minutes]);
  }
  return { sql, round, pass };
}

describe.runIf(requiresPostgres())("among 5,000 namespaces", () => {
  test("upkeep asks by the page, and not again until a row can be old", async () => {
    const { sql, round, pass } = await setUp();
    expect(await round()).toEqual({ removed: 0, statements: 11 });
    // A row lock would be written to the WAL.
    expect(await sql("select from change_log where xmax <> 0")).toEqual([]);

    await pass(5);
    expect(await round()).toEqual({ removed: 0, statements: 0 });
    await pass(6);
    await sql("update change_log set create_time = now() where namespace <> 'n42'");
    expect(await round()).toEqual({ removed: 1, statements: 11 + 2 });
  });

  test("only those with an old row get statements of their own, on whichever page they are", async () => {
    const { sql, round } = await setUp();
    await sql(`update change_log set create_time = now() - interval '2 hours' where namespace in (
      select namespace from (select namespace, row_number() over (order by namespace) as place from change_log) ranked
      where place in (1, 1000, 1001, 5000))`);
    expect(await round()).toEqual({ removed: 4, statements: 11 + 4 * 2 });
  });
});

test.runIf(requiresPostgres())("an idle replica neither writes nor locks a namespace with a live lease", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const sql = (statement: string) => query(server.databaseUrl ?? "", statement);
  const fleet = fleetOf(await freshNamespace(server));
  await fleet.put("solo", ["job:*"]);
  await fleet.grant("job:a", { ttl: { seconds: 86_400n } });
  const versions = "select xmin::text, xmax::text from namespace union all select xmin::text, xmax::text from lease";
  const before = await sql(versions);
  for (let beats = 0; beats < 2; beats++) {
    const beat = "select seen_time from replica";
    const last = await sql(beat);
    await expect.poll(() => sql(beat)).not.toEqual(last);
  }
  expect(await sql(versions)).toEqual(before);
});
