import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { sqlStore } from "../../src/store/turns/sql-store.js";
import { freshNamespace } from "../support/clients.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";
import { open } from "./opened.js";

const log = pino({ level: "silent" });
const MIB = 1024 * 1024;

describe.runIf(requiresPostgres())("a large namespace", () => {
  test("has its log read in pages of 500 entries and 4 MiB", async () => {
    const url = await createDatabase();
    const store = sqlStore(await open({ url }), log);
    await store.transact("a", { creates: true }, async () => undefined);
    const sizes = [...Array<number>(600).fill(2), 2 * MIB, 2 * MIB, 5 * MIB, 2];
    await query(
      url,
      `insert into change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes)
        select 'a', n, '', '', now(), repeat('x', size) from unnest($1::int[]) with ordinality e (size, n)`,
      [sizes],
    );
    const pageAfter = async (revision: number) => (await store.read({ namespace: "a", revision }))?.entries.length;
    expect(await Promise.all([0, 500, 600, 602].map(pageAfter))).toEqual([500, 101, 2, 0]);
  });

  test("has a commit that is encoded in parts reach its tables and its log unchanged", async () => {
    const url = await createDatabase();
    const server = await startTestServer({ databaseUrl: url });
    const { admin, namespace } = await freshNamespace(server);
    const agents = Array.from({ length: 1_001 }, (_, n) => ({
      name: `a${n}`,
      capabilities: ["job:a"],
      description: `é"😀${n}`,
    }));
    await admin.applyFleet({ agents }).finally(() => server.close());
    const descriptions = (rows: { description?: string }[]) => rows.map(({ description }) => description).sort();
    const stored = await query(url, "select description from agent where namespace = $1", [namespace]);
    const logged = await query(
      url,
      `select r->>'description' as description from change_log, json_array_elements(changes::json) w, json_array_elements(w->'rows') r
        where namespace = $1 and w->>'table' = 'agent'`,
      [namespace],
    );
    expect([stored, logged].map(descriptions)).toEqual([agents, agents].map(descriptions));
  });

  test("is loaded in pages, and may pause after any row", async () => {
    const url = await createDatabase();
    const server = await startTestServer({ databaseUrl: url });
    const { admin, namespace } = await freshNamespace(server);
    const agents = Array.from({ length: 250 }, (_, n) => ({ name: `a${n}`, capabilities: ["job:a"] }));
    await admin.applyFleet({ agents }).finally(() => server.close());
    const pauses: number[] = [];
    const loaded = await sqlStore(await open({ url }), log).load(namespace, async (work) => {
      for (let count = 0; ; count++) {
        const step = work.next();
        if (!step.done) continue;
        pauses.push(count);
        return step.value;
      }
    });
    expect(loaded?.fleet.agents.byName.size).toBe(250);
    expect(pauses.filter((count) => count > 1)).toEqual([100, 100, 50]);
  });
});
