import { expect, test } from "vitest";
import { beat, extend, heartbeatOf, lease } from "./commands.js";
import { NAMESPACE, stage } from "./stage.js";

test("a renewal and a heartbeat that wait behind a lock are not too late", async () => {
  const { cluster, submit, run, grant, stored, outcomes, lockFor } = await stage(2);
  const [kept, dropped] = [await grant({ ttl: 1_000 }), await grant({ ttl: 1_000 })];
  await run(beat("pod", 1_000));
  lockFor(3_000);
  const blocked = submit(lease());
  await cluster.pass(900);
  expect(await outcomes(blocked, submit(extend(kept)), submit(heartbeatOf("pod")))).toEqual(["ok", "ok", "ok"]);
  await cluster.pass(10);
  expect(stored(kept)).toMatchObject({ state: "ACTIVE", graced: false });
  expect(cluster.stored(NAMESPACE).log.some(({ changes }) => /"offlineTime":\d/.test(changes))).toBe(false);
  await cluster.pass(600);
  expect(stored(dropped).state).toBe("EXPIRED");
});

test("a renewal that arrives after the end is too late", async () => {
  const { cluster, submit, grant, outcomes, lockFor } = await stage();
  const held = await grant({ ttl: 1_000 });
  lockFor(2_000);
  await cluster.pass(1_020);
  expect(await outcomes(submit(extend(held)))).toEqual(["LEASE_ENDED"]);
});

test.for([120, 1_000, 4_000])("a process that stood still for %i ms reads its renewals first", async (millis) => {
  const { cluster, writer, other, run, grant, stored } = await stage(2);
  await cluster.until(other.engine.close());
  const [kept, dropped] = [await grant({ ttl: 1_000 }), await grant({ ttl: 1_000 })];
  await cluster.pass(950);
  writer.clock.freeze();
  await cluster.pass(millis);
  writer.clock.thaw();
  await cluster.pass(millis / 2);
  expect(await run(extend(kept, 60_000))).toMatchObject({ state: "ACTIVE", graced: false });
  await cluster.pass(millis / 2 + 100);
  expect(stored(dropped).state).toBe("EXPIRED");
});

test("a replica ends no lease while another, which may hold its renewal, stands still", async () => {
  const { cluster, other, run, grant } = await stage();
  const held = await grant({ ttl: 3_000 });
  await cluster.pass(1_000);
  other.clock.freeze();
  await cluster.pass(4_000);
  other.clock.thaw();
  await cluster.pass(1_500);
  expect(await run(extend(held), other)).toMatchObject({ state: "ACTIVE", graced: false });
});

test("a replica ends no lease whose renewal waits on another", async () => {
  const { other, run, grant } = await stage();
  const held = await grant({ ttl: 2_000 });
  void other.link.plan("load", { replyDelay: 4_000 });
  expect(await run(extend(held), other)).toMatchObject({ state: "ACTIVE", graced: false });
});

test("a replica that died holds leases for as long as an outage, at no cost in turns", async () => {
  const { cluster, writer, other, grant, stored } = await stage();
  const held = await grant({ ttl: 2_000 });
  other.clock.freeze();
  writer.turns.length = 0;
  await cluster.pass(5_600);
  expect(stored(held).state).toBe("EXPIRED");
  expect(writer.turns).toHaveLength(1);
});

test("a holder whose answer was late has time to renew", async () => {
  const { cluster, writer, run, grant } = await stage();
  void writer.link.plan("commit", { replyDelay: 900 });
  const held = await grant({ ttl: 1_000 });
  await cluster.pass(400);
  expect(await run(extend(held))).toMatchObject({ state: "ACTIVE" });
});
