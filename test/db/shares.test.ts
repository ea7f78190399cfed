import pg from "pg";
import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { laneOf } from "../../src/store/lane.js";
import { Blocked } from "../../src/store/store.js";
import { sqlStore } from "../../src/store/turns/sql-store.js";
import { behindPgBouncer, requiresPgBouncer } from "../support/pgbouncer.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { migratedDataDir } from "../support/templates.js";
import { open } from "./opened.js";

const log = pino({ level: "silent" });
const BUSY = { reason: "DATABASE_BUSY", message: expect.stringContaining("took over 4s") };

/** Keeps every read of the workloads waiting, until the returned function is called. */
async function lockWorkloads(url: string): Promise<() => Promise<unknown>> {
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("begin; lock workload");
  return () => client.query("rollback");
}

describe.runIf(requiresPostgres())("the pool", () => {
  test("200 stuck reads of one token hold three connections, and others read, load and commit", async () => {
    const url = await createDatabase();
    const database = await open({ url });
    const store = sqlStore(database, log);
    const unlock = await lockWorkloads(url);
    const leave = new AbortController();
    const call = { cancelled: false, signal: leave.signal };
    const lane = laneOf(database, { namespace: "a", party: "greedy", call });
    const reads = Promise.allSettled(Array.from({ length: 200 }, () => lane.em().count("Workload")));
    const blocked = "select from pg_stat_activity where datname = current_database() and wait_event = 'relation'";
    await expect.poll(async () => (await query(url, blocked)).length).toBe(3);

    for (const namespace of ["a", "b"])
      expect(await laneOf(database, { namespace, party: "other" }).em().count("Token")).toBe(0);
    expect(await store.transact("b", { creates: true }, async ({ created }) => created)).toBe(true);
    expect(await store.read({ namespace: "b", revision: 0 })).toBeDefined();
    expect(await store.beat("replica", [])).toBeDefined();
    expect(await query(url, blocked)).toHaveLength(3);

    leave.abort();
    await unlock();
    const outcomes = (await reads).map((read) => (read.status === "rejected" ? read.reason.reason : read.value));
    expect(outcomes).toEqual([0, 0, 0, ...Array(197).fill("CALL_CANCELLED")]);
  });

  test("the stuck transactions of two namespaces leave room for a third's", async () => {
    const store = sqlStore(await open({ url: await createDatabase() }), log);
    for (const namespace of "ab") await store.transact(namespace, { creates: true }, async () => undefined);
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => (release = resolve));
    const stuck = [..."aaabbb"].map((namespace) => store.transact(namespace, { shared: true }, () => released));
    expect(await store.transact("c", { creates: true }, async ({ created }) => created)).toBe(true);
    release();
    await Promise.all(stuck);
  });

  test("a live replica keeps a lock through longer work than it may be silent for, beside one that waits", async () => {
    const url = await createDatabase();
    const [holder, waiter] = [sqlStore(await open({ url }), log), sqlStore(await open({ url }), log)];
    await holder.transact("a", { creates: true }, async () => undefined);
    const locking = { namespace: "a", revision: 0, lockFor: 1 };
    // Each try waits for half a second, so eight outlast the holder's three seconds.
    async function keepWaiting(): Promise<void> {
      for (let tries = 0; tries < 8; tries++) {
        await expect(waiter.withLock("a", (channel) => channel.read(locking))).rejects.toBeInstanceOf(Blocked);
        await waiter.endFrozenHolders();
      }
    }
    await holder.transact("a", {}, ({ channel }) => channel.read(locking).then(keepWaiting));
    await holder.withLock("a", async (channel) => {
      await channel.read(locking);
      await keepWaiting();
      await channel.commit([]);
    });
  });
});

test.runIf(requiresPgBouncer())(
  "the server ends a slow read, and the limit stays on no pooled connection",
  async () => {
    const direct = await createDatabase();
    const { url, close } = await behindPgBouncer(direct, 2);
    onTestFinished(close);
    const database = await open({ url });
    const lane = laneOf(database, { namespace: "a" });
    await lockWorkloads(direct);
    const reads = [lane.em().count("Workload"), lane.query("select from workload")];
    await Promise.all(reads.map((read) => expect(read).rejects.toMatchObject(BUSY)));
    expect(await database.query("show statement_timeout")).toEqual([{ statement_timeout: "0" }]);
  },
);

test("on the embedded database, what a commit sends goes before the reads that wait", async () => {
  const database = await open({ dataDir: await migratedDataDir() });
  const lane = laneOf(database, { namespace: "a" });
  const order: string[] = [];
  const reads = Array.from({ length: 20 }, () => lane.query("select").then(() => order.push("read")));
  await reads[0];
  await Promise.all([database.query("select").then(() => order.push("commit")), ...reads]);
  expect(order.indexOf("commit")).toBeLessThanOrEqual(2);
});
