import { expect, test, vi } from "vitest";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { WaiterRow } from "../../src/core/fleet/rows/work.js";
import { invalid } from "../../src/core/rejection.js";
import type { Command } from "../../src/engine/command.js";
import { Hold, TryAlone } from "../../src/engine/hold.js";
import { declare, lease, task, unstorable } from "./commands.js";
import type { Fate } from "./link.js";
import { NAMESPACE, stage } from "./stage.js";

/** A transaction stores an entity and runs `own`. It gets its turn while `waiting` waits for one, which so goes along. */
async function together(own: Command<unknown>, waiting: Command<unknown>, commit: Fate = {}) {
  const { cluster, writer, submit, outcomes, liveLeases } = await stage(5);
  writer.link.plan("end", commit);
  const [sent, before] = [writer.link.plan("commit", { delay: 20 }), submit({ run: () => undefined })];
  await cluster.until(sent);
  const transaction = writer.engine.transact(NAMESPACE, async ({ em }) => {
    em.persist({});
    return own;
  });
  const [, ...answers] = await outcomes(before, transaction, submit(waiting));
  await cluster.expectMemoryAsStored(writer, NAMESPACE);
  return { answers, entities: cluster.database.entities.length, leases: liveLeases(), turns: writer.turns.length - 1 };
}

test("waiting commands commit in a transaction's turn", async () => {
  expect(await together(lease(), lease())).toEqual({ answers: ["ok", "ok"], entities: 1, leases: 2, turns: 1 });
});

test("a transaction whose command fails stores nothing, and those that went along run again", async () => {
  const failing = {
    run() {
      throw invalid("name", "is bad");
    },
  };
  expect(await together(failing, lease())).toMatchObject({ answers: ["INVALID_FIELD", "ok"], entities: 0, leases: 1 });
});

test("a refused row fails only whose it is, the transaction or a command that went along", async () => {
  const bad = unstorable(lease(), "value");
  expect(await together(bad, lease())).toMatchObject({ answers: ["UNSTORABLE_DATA", "ok"], entities: 0, leases: 1 });
  expect(await together(lease(), bad)).toMatchObject({ answers: ["ok", "UNSTORABLE_DATA"], entities: 1, leases: 1 });
});

test("when the reply to a transaction's commit is lost, nothing runs twice", async () => {
  const answers = ["DATABASE_UNAVAILABLE", "DATABASE_UNAVAILABLE"];
  expect(await together(lease(), lease(), { lose: "reply" })).toMatchObject({ answers, entities: 1, leases: 2 });
});

test("a namespace whose making was rolled back is not in memory", async () => {
  const { writer, outcomes } = await stage();
  const { engine } = writer;
  const dryRun = engine.transact("new", async () => ({ ...declare(1), dryRun: true }), { creates: true });
  expect(await outcomes(dryRun)).toEqual(["ok"]);
  expect(engine.peek("new")).toBeUndefined();
  expect(await outcomes(engine.submit("new", lease()))).toEqual(["NAMESPACE_NOT_FOUND"]);
});

test("of two replicas that make one namespace, the second changes what the first made", async () => {
  const { cluster, writer, other, outcomes } = await stage();
  const calls = [writer, other].map(({ engine }, at) =>
    engine.transact("new", async () => declare(at + 1), { creates: true }),
  );
  expect(await outcomes(...calls)).toEqual(["ok", "ok"]);
  expect(cluster.stored("new").head.revision).toBe(2);
  for (const replica of [writer, other]) await cluster.expectMemoryAsStored(replica, "new");
});

test("a dry run of a rule does not have the whole queue tried, as the rule itself does", async () => {
  const { cluster, writer, run, grant } = await stage();
  await grant();
  await run(task());
  const wakings = vi.spyOn(writer.engine.peek(NAMESPACE).queue.buckets, "all");
  const put: Command<void> = { run: ({ draft }) => draft.put("rule", { ...ALLOW_ALL, name: "more" }) };
  await cluster.until(writer.engine.transact(NAMESPACE, async () => ({ ...put, dryRun: true })));
  await run({ run: () => undefined });
  expect(wakings).not.toHaveBeenCalled();
  await run(put);
  expect(wakings).toHaveBeenCalled();
});

test("a dry run of a preference does not have the queue sorted again, unless it also wrote a waiter", async () => {
  const { cluster, writer, run, grant } = await stage();
  await grant();
  await run(task());
  const { queue } = writer.engine.peek(NAMESPACE);
  const sorted = vi.spyOn(queue.buckets.untried, "add");
  const tiers = [{ targets: [{ group: "", version: "", weight: 1 }], spillAfter: 0 }];
  async function sortsAfter(waiters: WaiterRow[]): Promise<boolean> {
    const put: Command<void>["run"] = ({ draft }) => {
      draft.put("preference", { name: "all", principals: [], capabilities: [], tiers });
      for (const waiter of waiters) draft.put("waiter", { ...waiter });
    };
    await cluster.until(writer.engine.transact(NAMESPACE, async () => ({ run: put, dryRun: true })));
    await run({ run: () => undefined });
    return sorted.mock.calls.length > 0;
  }
  expect(await sortsAfter([])).toBe(false);
  expect(await sortsAfter([...queue.waiters.values()])).toBe(true);
});

test("a transaction that every turn leaves out is OVERLOADED and stores nothing, and gets in afterwards", async () => {
  const { cluster, writer, outcomes } = await stage();
  const transact = () =>
    writer.engine.transact(NAMESPACE, async ({ em }) => {
      em.persist({});
      return declare(2);
    });
  // A real backlog of minutes would break the simulation's bound on how late a lease ends.
  const backlog = vi.spyOn(Hold.prototype, "takeTurn").mockRejectedValue(new TryAlone());
  expect(await outcomes(transact()).finally(() => backlog.mockRestore())).toEqual(["OVERLOADED"]);
  expect(cluster.database.entities).toEqual([]);
  expect(await outcomes(transact())).toEqual(["ok"]);
});
