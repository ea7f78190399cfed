import { Code } from "@connectrpc/connect";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { asRejection } from "../../src/store/unavailable.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { behindPgBouncer, requiresPgBouncer } from "../support/pgbouncer.js";
import { type Postgres, query, startPostgres } from "../support/postgres.js";
import { requiresOwnPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";
import { open, rowsOf } from "./opened.js";

const BACKENDS = "from pg_stat_activity where datname = current_database() and application_name like 'caproute%'";
const WAITING = `${BACKENDS} and wait_event = 'SyncRep'`;

describe.runIf(requiresOwnPostgres())("with the synchronous standby away", () => {
  let cluster: Postgres;
  beforeAll(async () => {
    cluster = await startPostgres({ settings: { client_min_messages: "error", synchronous_commit: "local" } });
  });
  afterAll(() => cluster.close());

  async function setStandby(name: string): Promise<void> {
    await query(cluster.url, `alter system set synchronous_standby_names = '${name}'`);
    await query(cluster.url, "select pg_reload_conf()");
  }

  /** Resolves once commits wait, which is some time after the reload. */
  async function loseStandby(): Promise<void> {
    await setStandby("nobody");
    onTestFinished(() => setStandby(""));
    const cancel =
      "select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep' and query like '%canary%'";
    const commit = () =>
      void query(cluster.url, "set synchronous_commit = on; create temp table canary ()").catch(() => {});
    await expect.poll(() => query(cluster.url, cancel).finally(commit)).not.toEqual([]);
  }

  test.for(requiresPgBouncer() ? ["directly", "behind PgBouncer"] : ["directly"])(
    "a replica holds at most 10 backends %s, shows no commit early, and recovers",
    async (way) => {
      const url = await cluster.createDatabase();
      const pool = way === "directly" ? undefined : await behindPgBouncer(url, 50);
      onTestFinished(() => pool?.close());
      const database = await open({ url: pool?.url ?? url });
      await loseStandby();
      const write = (_: unknown, at: number) =>
        rowsOf(database, `insert into replica values ('${at}', now())`, 100).catch(asRejection);
      const failures = await Promise.all(Array.from({ length: 30 }, write));
      expect(failures).toMatchObject(failures.map(() => ({ reason: "DATABASE_UNAVAILABLE" })));
      expect(await query(url, `select ${WAITING}`)).toHaveLength(9);
      expect((await query(url, `select ${BACKENDS}`)).length).toBeLessThanOrEqual(10);
      expect(await query(url, "select from replica")).toEqual([]);
      await expect.poll(() => open({ url }).catch(String)).toMatch(/waiting for a synchronous standby/);
      await setStandby("");
      await expect.poll(() => rowsOf(database, "select from replica")).toHaveLength(9);
    },
  );

  test("a commit whose wait is cancelled is not acknowledged, and neither is its retry", async () => {
    const databaseUrl = await cluster.createDatabase();
    const server = await startTestServer({ databaseUrl, log: pino({ level: "silent" }) });
    onTestFinished(() => server.close());
    const fleet = fleetOf(await freshNamespace(server));
    await fleet.put("solo", ["job:*"]);
    await loseStandby();
    const canceller = setInterval(() => void query(databaseUrl, `select pg_cancel_backend(pid) ${WAITING}`), 20);
    onTestFinished(() => clearInterval(canceller));
    const lease = () => fleet.grant("job:a", { requestId: "r" });
    for (let attempts = 0; attempts < 3; attempts++)
      await expect(lease()).rejects.toMatchObject({ code: Code.Unavailable });
    expect(await query(databaseUrl, "select from lease")).not.toEqual([]);
    await setStandby("");
    const { leaseId } = await vi.waitFor(lease, 20_000);
    // The server takes back a grant that nobody heard of, unless a retry joins it first.
    const kept = await query(
      databaseUrl,
      "select id, state from lease where end_code is distinct from 'CALL_CANCELLED'",
    );
    expect(kept).toEqual([{ id: leaseId, state: "ACTIVE" }]);
  });
});
