// The simulator is worth only as much as its database is like the real one.

import { pino } from "pino";
import { expect, test } from "vitest";
import { atOnce } from "../../src/core/slices.js";
import type { Commit, HistoryKeys, Reading } from "../../src/store/store.js";
import { sqlStore } from "../../src/store/turns/sql-store.js";
import { pictureOf } from "../core/picture.js";
import { open } from "../db/opened.js";
import { StoredNamespace } from "../engine/stored-namespace.js";
import { Story } from "../engine/story.js";
import { onEachDeployment } from "./deployment.js";

const NONE: HistoryKeys = { leaseIds: [], leaseRequests: [], taskIds: [], taskRequests: [] };

async function commitsOf(seed: number, namespace: string): Promise<Commit[]> {
  const story = new Story(seed);
  const commits: Commit[] = [];
  story.cluster.database.listeners.push(({ commit }) => {
    if (commit.namespace === "a") commits.push({ ...commit, namespace, window: undefined });
  });
  await story.play();
  return commits;
}

function keysOf(stored: StoredNamespace): HistoryKeys {
  const [leases, tasks] = [stored.rows("lease"), stored.rows("task")];
  return {
    leaseIds: leases.map(({ id }) => id),
    leaseRequests: leases.flatMap(({ requestKey }) => requestKey ?? []),
    taskIds: tasks.map(({ id }) => id),
    taskRequests: tasks.flatMap(({ requestKey }) => requestKey ?? []),
  };
}

/** The commit, with each thing that it takes to be so made doubtful in turn. */
function variantsOf(commit: Commit, keys: HistoryKeys, now: number): Commit[] {
  const { before } = commit;
  const [past, future] = [now - 600_000, now + 600_000];
  const changes: Partial<Commit>[] = [
    { before: { ...before, revision: before.revision + 1 } },
    { before: { ...before, turnId: "another" } },
    { before: { ...before, sequence: before.sequence + 1 } },
    { before: { ...before, heartbeatDueTime: Infinity }, window: { notBefore: past, notAfter: future } },
    { window: { notBefore: past, notAfter: now - 1 } },
    { window: { notBefore: future, notAfter: future + 1_000 } },
    ...Object.entries(keys).map(([probe, values]) => ({ missed: { ...NONE, [probe]: values } })),
  ];
  return changes.map((change) => ({ ...commit, ...change }));
}

function comparable({ head, entries, endedLeases, endedTasks, heartbeats }: Reading): unknown {
  const by = <Row>(key: keyof Row, rows: readonly Row[] = []) => Object.fromEntries(rows.map((row) => [row[key], row]));
  const rows = [by("id", endedLeases), by("id", endedTasks), by("agent", heartbeats?.rows)];
  return { head, entries, rows, nextHeartbeat: heartbeats?.nextTime };
}

onEachDeployment((deployment) => {
  test("PostgreSQL judges, stores and reads a story's turns as the simulated database does", async () => {
    const store = sqlStore(await open({ url: deployment.databaseUrl }), pino({ level: "silent" }));
    const verdicts = new Set<string>();
    for (const seed of [1, 2, 3]) {
      const namespace = `story-${seed}`;
      await store.transact(namespace, { creates: true }, async () => undefined);
      let stored = new StoredNamespace(((await store.read({ namespace, revision: 0 })) ?? expect.fail()).head);
      for (const [at, commit] of (await commitsOf(seed, namespace)).entries()) {
        const request = {
          namespace,
          revision: Math.max(0, stored.head.revision - 2),
          wanted: keysOf(stored),
          lockFor: 1,
        };
        const reading = (await store.read(request)) ?? expect.fail();
        expect(comparable(reading)).toEqual(comparable(stored.read(request, reading)));
        const variants = at % 5 === 0 ? variantsOf(commit, request.wanted, reading.clock) : [];
        for (const tried of [...variants.filter((variant) => stored.judge(variant, reading) !== "held"), commit]) {
          const verdict = stored.judge(tried, reading);
          expect((await store.commit([tried])).verdicts).toEqual([verdict]);
          verdicts.add(verdict);
        }
        stored = stored.after(commit);
      }
      expect(pictureOf(((await store.load(namespace, async (work) => atOnce(work))) ?? expect.fail()).fleet)).toEqual(
        pictureOf(stored.load()),
      );
    }
    expect([...verdicts].sort()).toEqual(["conflict", "held", "history", "time"]);
  });

  test("a beat tells of other replicas that are behind or silent", async () => {
    const store = sqlStore(await open({ url: deployment.databaseUrl }), pino({ level: "silent" }));
    const lag = async (replica: string, backlog: number | null = null): Promise<number> => {
      const { clock, horizon } = (await store.beat(replica, [], backlog)) ?? expect.fail();
      return clock - (horizon ?? clock);
    };
    const silence = (seconds: number) =>
      deployment.sql("update replica set seen_time = now() - make_interval(secs => $1) where id = 'other'", seconds);
    expect(await lag("other", 60_000)).toBe(0);
    expect(await lag("this")).toBeGreaterThanOrEqual(60_000);
    await lag("other");
    expect(await lag("this")).toBeLessThan(60_000);
    await silence(2);
    expect(await lag("this")).toBeGreaterThanOrEqual(2_000);
    await silence(6);
    expect(await lag("this")).toBe(0);
  });
});
