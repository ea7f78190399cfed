import { describe, expect, test } from "vitest";
import { cancel, end, extend, heavy, lease, task, unstorable } from "./commands.js";
import type { Fate } from "./link.js";
import { NAMESPACE, stage } from "./stage.js";

describe("an optimistic turn", () => {
  test("takes one round trip for all the namespaces that are ready", async () => {
    const { cluster, writer, submit, outcomes } = await stage();
    await cluster.create(writer, "b", 1);
    writer.link.trips.length = 0;
    expect(await outcomes(submit(lease()), writer.engine.submit("b", lease()))).toEqual(["ok", "ok"]);
    expect(writer.link.trips).toEqual(["commit"]);
  });

  test("does not refuse a slot that another replica has freed", async () => {
    const { cluster, writer, other, submit, run, grant } = await stage();
    const held = await grant();
    const [sent, answer] = [writer.link.plan("commit", { delay: 50 }), submit(lease())];
    await cluster.until(sent);
    await run(end(held), other);
    expect(await cluster.until(answer)).toMatchObject({ agent: "solo" });
    expect(writer.turns).toEqual(["optimistic", "undone", "locked"]);
  });

  test("does not serve the request id of an ended lease or task again", async () => {
    const { writer, submit, run, grant, outcomes } = await stage();
    await run(end(await grant({ requestKey: "r" })));
    expect(await outcomes(submit(lease({ requestKey: "r" })))).toEqual(["LEASE_ENDED"]);
    const { id } = await run(task({ requestKey: "t" }));
    await run(cancel({ id }));
    expect(await run(task({ requestKey: "t" }))).toMatchObject({ id, state: "CANCELLED" });
    expect(writer.turns).not.toContain("locked");
  });

  test("renews a lease that it found live, though it arrives after its end", async () => {
    const { cluster, writer, submit, grant, outcomes } = await stage();
    const held = await grant({ ttl: 3_000 });
    await cluster.pass(2_950);
    writer.link.plan("commit", { delay: 100 });
    expect(await outcomes(submit(extend(held, 60_000)))).toEqual(["ok"]);
  });

  test("that is delayed does not use up a short TTL", async () => {
    const { cluster, writer, grant } = await stage();
    writer.link.plan("commit", { delay: 300 });
    expect((await grant({ ttl: 1_000 })).expireTime).toBeGreaterThan(cluster.database.clock + 900);
  });

  test.for<Fate>([{ lose: "request" }, { lose: "reply" }, { lose: "patience", delay: 5 }])(
    "that meets %o fails, and a retry ends with one lease",
    async (fate) => {
      const { cluster, writer, submit, grant, outcomes, liveLeases } = await stage(2);
      writer.link.plan("commit", fate);
      expect(await outcomes(submit(lease({ requestKey: "r" })))).toEqual(["DATABASE_UNAVAILABLE"]);
      await grant({ requestKey: "r" });
      await cluster.pass(10);
      expect(liveLeases()).toBe(1);
      await cluster.expectMemoryAsStored(writer, NAMESPACE);
    },
  );

  test("is not held up by a locked namespace in the same call", async () => {
    const { cluster, writer, submit, lockFor } = await stage();
    await cluster.create(writer, "b", 1);
    lockFor(2_000);
    const blocked = submit(lease());
    expect(await cluster.until(writer.engine.submit("b", lease()), 10)).toBeDefined();
    expect(await cluster.until(blocked)).toBeDefined();
  });
});

describe("a pipelined turn", () => {
  /** A second turn that is decided while the first is on its way. */
  async function pipelined(first = lease(), fates: readonly Fate[] = [{}]) {
    const staged = await stage(3);
    const { cluster, writer, submit } = staged;
    const [sent] = fates.map((fate) => writer.link.plan("commit", { delay: 20, ...fate }));
    const answer = submit(first);
    await cluster.until(Promise.resolve(sent));
    const outcomes = await staged.outcomes(answer, submit(heavy(lease())));
    await cluster.expectMemoryAsStored(writer, NAMESPACE);
    return { outcomes, turns: writer.turns, liveLeases: staged.liveLeases() };
  }

  test("follows the one before", async () => {
    expect(await pipelined()).toEqual({ outcomes: ["ok", "ok"], turns: ["optimistic", "pipelined"], liveLeases: 2 });
  });

  test("is decided again if the database refuses the one before", async () => {
    expect(await pipelined(unstorable(lease(), "value"))).toEqual({
      outcomes: ["UNSTORABLE_DATA", "ok"],
      turns: ["undone", "undone", "optimistic"],
      liveLeases: 1,
    });
  });

  test("that loses its connection fails alone", async () => {
    expect(await pipelined(lease(), [{}, { lose: "request" }])).toEqual({
      outcomes: ["ok", "DATABASE_UNAVAILABLE"],
      turns: ["optimistic", "undone"],
      liveLeases: 1,
    });
  });
});

describe.for([
  ["value", "UNSTORABLE_DATA"],
  ["constraint", "payload taken exists"],
] as const)("a row that is refused for a %s", ([by, failure]) => {
  test("fails its own command, and no other of its turn or of its call", async () => {
    const { cluster, writer, submit, outcomes, liveLeases } = await stage(9);
    await cluster.create(writer, "b", 1);
    const calls = [lease(), lease(), unstorable(lease(), by), lease()].map((command) => submit(command));
    expect(await outcomes(...calls, writer.engine.submit("b", lease()))).toEqual(["ok", "ok", failure, "ok", "ok"]);
    expect(liveLeases()).toBe(3);
  });

  test("does not spoil a read that waited for its turn", async () => {
    const { cluster, writer, other, submit, grant } = await stage(2);
    await grant({}, other);
    const refused = submit(unstorable(lease(), by)).catch(() => "refused");
    const seen = writer.engine.read(NAMESPACE, ({ leases }) => leases.size);
    expect(await cluster.until(Promise.all([refused, seen]))).toEqual(["refused", 1]);
  });
});
