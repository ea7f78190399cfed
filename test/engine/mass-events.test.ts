import { expect, test } from "vitest";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import { Cluster, type Replica } from "./cluster.js";
import { extend, lease } from "./commands.js";
import { NAMESPACE, stage } from "./stage.js";

const loadsOf = ({ link }: Replica): number => link.trips.filter((trip) => trip === "load").length;

test("after a restart a call's namespace is loaded before the backlog, and those that wait lose no grace", async () => {
  const cluster = new Cluster(1);
  const before = await cluster.start();
  const names = Array.from({ length: 120 }, (_, n) => `n${n}`);
  for (const name of names) await cluster.create(before, name, 1);
  const leases = await cluster.until(
    Promise.all(names.map((name) => before.engine.submit(name, lease({ ttl: 3_000 })))),
  );
  const stored = () => names.map((name, at) => cluster.stored(name).row("lease", leases[at]?.id ?? ""));
  await cluster.until(before.engine.close());
  await cluster.pass(10_000);

  const after = await cluster.start();
  // At this pace the backlog takes several times as long as a lease lives.
  after.link.usualFate = () => ({ delay: 30 });
  await cluster.pass(100);
  expect(after.engine.loaded).not.toContain("n0");
  await cluster.until(after.engine.submit("n0", extend({ id: leases[0]?.id ?? "" }, 600_000)));
  expect(loadsOf(after)).toBeLessThan(10);

  await cluster.pass(4_000);
  const waiting = names.findLastIndex((name) => !after.engine.loaded.includes(name));
  await cluster.until(after.engine.submit(`n${waiting}`, extend({ id: leases[waiting]?.id ?? "" }, 600_000)));
  await cluster.pass(60_000);
  expect(stored().filter((row) => row?.state === "ACTIVE")).toHaveLength(2);
  expect(stored().filter((row) => row?.state === "EXPIRED" && row.graced)).toHaveLength(118);
});

test("two namespaces' large commits hold up no other's", async () => {
  const { cluster, writer, run } = await stage();
  for (const name of ["b", "c"]) await cluster.create(writer, name, 1);
  let stored = 0;
  const large: Promise<unknown>[] = [];
  for (const name of ["b", "c"]) {
    const sent = writer.link.plan("commit", { replyDelay: 2_000 });
    large.push(writer.engine.submit(name, { ...lease(), weight: 1_000 }).then(() => stored++));
    await cluster.until(sent);
  }
  expect(await run(lease())).toBeDefined();
  expect(stored).toBe(0);
  await cluster.until(Promise.all(large));
});

test("listeners hear of many changes in parts, with other work between, and before any answer", async () => {
  const { cluster, writer, other, run } = await stage();
  await cluster.until(other.engine.catchUp(NAMESPACE));
  const heard = [writer, other].map(({ engine, clock }) => {
    const parts: (number | "pause" | undefined)[] = [];
    engine.events.on("changed", (_, changes) => {
      parts.push(changes?.length);
      if (changes?.length === 1_000) clock.soon(() => parts.push("pause"));
    });
    return parts;
  });
  await run({
    run({ draft }) {
      for (let n = 0; n < 2_500; n++) draft.put("rule", { ...ALLOW_ALL, name: `r${n}` });
    },
  });
  expect(heard[0]).toEqual([1_000, "pause", 1_000, "pause", 500]);
  await cluster.until(other.engine.catchUp(NAMESPACE));
  expect(heard[1]).toEqual(heard[0]);
});
