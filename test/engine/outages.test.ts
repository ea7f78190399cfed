import { expect, test } from "vitest";
import { beat, extend, lease } from "./commands.js";
import { NAMESPACE, stage } from "./stage.js";

test.for(["is away", "is full"])("while the database %s nothing runs out, and then there is grace", async (how) => {
  const { cluster, writer, other, submit, run, grant, stored, outcomes } = await stage(2);
  const set = (on: boolean): void => {
    if (how === "is full") cluster.database.full = on;
    else for (const { link } of [writer, other]) link.cut = on;
  };
  const [kept, dropped] = [await grant({ ttl: 4_000 }), await grant({ ttl: 4_000 })];
  await run(beat("pod", 4_000));
  set(true);
  await cluster.pass(10_000);
  expect(await outcomes(submit(extend(kept)))).toEqual([how === "is full" ? "DATABASE_FULL" : "DATABASE_UNAVAILABLE"]);
  set(false);
  await cluster.pass(3_500);
  expect(cluster.stored(NAMESPACE).row("agent", "pod")?.offlineTime).toBeNull();
  await run(extend(kept));
  await cluster.pass(2_000);
  expect([stored(kept).state, stored(dropped).state]).toEqual(["ACTIVE", "EXPIRED"]);
});

test("one replica that is cut off is no outage", async () => {
  const { cluster, writer, grant, stored } = await stage();
  const held = await grant({ ttl: 8_000 });
  writer.link.cut = true;
  await cluster.pass(9_000);
  expect(stored(held)).toMatchObject({ state: "EXPIRED", graced: false });
  expect(writer.engine.ready).toBe(false);
});

test("a renewal that a lock held up for as long as an outage is not too late", async () => {
  const { run, grant, lockFor } = await stage();
  const held = await grant({ ttl: 4_000 });
  lockFor(7_000);
  expect(await run(extend(held))).toMatchObject({ state: "ACTIVE" });
});

test("a renewal whose turn was slow on its way is not too late", async () => {
  const { cluster, writer, other, run, grant } = await stage();
  const held = await grant({ ttl: 4_000 });
  await cluster.until(other.engine.close());
  void writer.link.plan("commit", { delay: 6_000 });
  expect(await run(extend(held))).toMatchObject({ state: "ACTIVE" });
});

test("a renewal that is sent again after a long try failed is not too late", async () => {
  const { cluster, writer, other, submit, run, grant, outcomes } = await stage();
  const held = await grant({ ttl: 4_000 });
  await cluster.until(other.engine.close());
  void writer.link.plan("commit", { delay: 5_500, lose: "request" });
  expect(await outcomes(submit(extend(held)))).toEqual(["DATABASE_UNAVAILABLE"]);
  expect(await run(extend(held))).toMatchObject({ state: "ACTIVE" });
});

test("a renewal that waited for a long load is not too late", async () => {
  const { writer, other, run, grant } = await stage();
  const held = await grant({ ttl: 4_000 });
  writer.link.cut = true;
  void other.link.plan("load", { replyDelay: 6_000 });
  expect(await run(extend(held), other)).toMatchObject({ state: "ACTIVE" });
});

test("a call gives up on a lock that someone else keeps", async () => {
  const { submit, outcomes, lockFor } = await stage();
  lockFor(20_000);
  expect(await outcomes(submit(lease()))).toEqual(["NAMESPACE_LOCKED"]);
});

test("a replica that froze with the lock is ended, and its turn does not commit when it thaws", async () => {
  const { cluster, writer, other, submit, grant, outcomes, liveLeases } = await stage(3);
  await grant({}, other);
  const [sent, frozen] = [writer.link.plan("read", {}), submit(lease())];
  await cluster.until(sent);
  writer.clock.freeze();
  await cluster.pass(10);
  await grant({}, other);
  writer.clock.thaw();
  expect(await outcomes(frozen)).toEqual(["DATABASE_UNAVAILABLE"]);
  expect(liveLeases()).toBe(2);
});

test("after a failover a replica loads again, and fencing tokens still rise", async () => {
  const { cluster, grant } = await stage();
  const standby = cluster.stored(NAMESPACE);
  const lost = await grant();
  cluster.database.namespaces.set(NAMESPACE, standby);
  expect((await grant()).fencingToken).toBeGreaterThan(lost.fencingToken);
  expect(cluster.errors).toEqual([expect.stringContaining("has lost commits")]);
});
