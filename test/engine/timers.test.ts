import { expect, test } from "vitest";
import { LATE_MS } from "../../src/store/store.js";
import { beat, lease } from "./commands.js";
import { NAMESPACE, stage } from "./stage.js";

const IDLE_MS = 301_000;

test("the last writer ends a lease on time, and no other replica loads its namespace", async () => {
  const { cluster, other, grant, stored } = await stage();
  const held = await grant({ ttl: 1_000 });
  await cluster.pass(1_010);
  expect(stored(held).state).toBe("EXPIRED");
  await cluster.pass(2_000);
  expect(other.engine.loaded).toEqual([]);
});

test("due work that breaks a constraint has the namespace loaded again", async () => {
  const { cluster, writer, grant, stored } = await stage();
  const held = await grant({ ttl: 1_000 });
  writer.engine.peek(NAMESPACE)?.apply("lease", "unstored", { ...held, id: "unstored", slot: 9, requestKey: null });
  await cluster.pass(2_000);
  expect(stored(held).state).toBe("EXPIRED");
  await cluster.expectMemoryAsStored(writer, NAMESPACE);
});

test("another replica ends a lease when the last writer is late, and not before", async () => {
  const { cluster, writer, other, grant, stored } = await stage();
  const held = await grant({ ttl: 1_000 });
  await cluster.until(other.engine.catchUp(NAMESPACE));
  await cluster.until(writer.engine.close());
  await cluster.pass(2_000);
  expect(stored(held).endTime).toBeGreaterThan(held.expireTime + LATE_MS);
});

test("a read does not wait for a late writer to end a lease", async () => {
  const { cluster, writer, other, grant } = await stage();
  await grant({ ttl: 1_000 });
  await cluster.until(writer.engine.close());
  await cluster.pass(1_010);
  expect(await cluster.until(other.engine.read(NAMESPACE, ({ leases }) => leases.size))).toBe(0);
});

test("heartbeats through one replica keep an agent online on the other, and stay out of the log", async () => {
  const { cluster, other, run } = await stage();
  await run(beat("pod", 2_000));
  const { revision } = cluster.stored(NAMESPACE).head;
  for (let beats = 0; beats < 5; beats++) {
    await run(beat("pod", 2_000), other);
    await cluster.pass(1_500);
  }
  expect(cluster.stored(NAMESPACE).head.revision).toBe(revision);
  await cluster.pass(510);
  expect(cluster.stored(NAMESPACE).row("agent", "pod")?.offlineTime).toEqual(expect.any(Number));
});

test("the waiting call of a dead replica is withdrawn", async () => {
  const { cluster, other, run, grant } = await stage();
  await grant();
  await run(lease({ requestKey: "r", maxWait: 60_000 }), other);
  other.clock.freeze();
  await cluster.pass(2_000);
  expect(cluster.stored(NAMESPACE).rows("waiter")).toHaveLength(1);
  await cluster.pass(2_000);
  expect(cluster.stored(NAMESPACE).rows("waiter")).toEqual([]);
});

test("a replica lets go of a namespace that only others use, unless it follows it", async () => {
  const { cluster, writer, other, grant } = await stage(3);
  const follower = await cluster.start();
  follower.engine.follow(NAMESPACE);
  await cluster.until(other.engine.catchUp(NAMESPACE));
  await cluster.pass(IDLE_MS / 2);
  await grant();
  await cluster.pass(IDLE_MS / 2);
  expect([writer, other, follower].map(({ engine }) => engine.loaded)).toEqual([[NAMESPACE], [], [NAMESPACE]]);
  await grant({}, other);
});

test("of many idle namespaces a replica keeps a hundred, and still ends leases in the rest", async () => {
  const { cluster, writer, other, grant, stored } = await stage();
  await cluster.until(other.engine.close());
  const held = await grant({ ttl: IDLE_MS + 5_000 });
  for (let n = 0; n < 110; n++) await cluster.create(writer, `idle-${n}`, 1);
  await cluster.pass(IDLE_MS);
  expect(writer.engine.loaded).toHaveLength(100);
  expect(writer.engine.peek(NAMESPACE)).toBeUndefined();
  await cluster.pass(6_000);
  expect(stored(held).state).toBe("EXPIRED");
});

test("a closed replica has answered its calls, and then leaves the database alone", async () => {
  const { cluster, writer, submit, outcomes } = await stage();
  expect(await outcomes(submit(lease({ ttl: 1_000 })), writer.engine.close())).toEqual(["ok", "ok"]);
  writer.link.trips.length = 0;
  await cluster.pass(5_000);
  expect(writer.link.trips).toEqual([]);
});
