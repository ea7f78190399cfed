import assert from "node:assert/strict";
import { expect, test, vi } from "vitest";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import { atOnce } from "../../src/core/slices.js";
import type { Command } from "../../src/engine/command.js";
import { USUAL_PACE } from "../../src/engine/pace.js";
import { beat, end, extend, heartbeatOf, lease, task } from "./commands.js";
import { NAMESPACE, stage } from "./stage.js";

const ROWS = 20;
const ONE_STEP = { sliceMs: 0, turnMs: 0, turnRows: ROWS };

const times = (count: number, make: (n: number) => Command<unknown>): Command<void> => ({
  run(turn) {
    for (let n = 0; n < count; n++) atOnce(make(n).run(turn));
  },
});

/** One replica whose turns may write few rows. `sizes` gets the size of each commit after a call of `measure`. */
async function small(capacity: number) {
  const staged = await stage(capacity, { ...USUAL_PACE, turnRows: ROWS });
  const { cluster, other } = staged;
  await cluster.until(other.engine.close());
  cluster.database.heartbeatPage = ROWS;
  const sizes: number[] = [];
  const measure = () => cluster.database.listeners.push(({ commit }) => sizes.push(commit.weight));
  return { ...staged, sizes, measure, rows: () => cluster.stored(NAMESPACE) };
}

/** Agents that each run a task, and whose heartbeats all end at one time. */
async function doomed(agents: number) {
  const staged = await small(1);
  const held = await staged.grant();
  await staged.run(times(agents, (n) => beat(`pod-${n}`, 1_000)));
  await staged.run(times(agents, () => task({ maxWait: 60_000 })));
  staged.measure();
  const offline = () =>
    staged
      .rows()
      .rows("agent")
      .filter(({ offlineTime }) => offlineTime !== null).length;
  return { ...staged, held, offline };
}

test("agents that are lost together are recorded in small turns, ten times as many in ten times the turns", async () => {
  const turns: number[] = [];
  for (const agents of [20, 200]) {
    const { cluster, sizes, rows, offline } = await doomed(agents);
    await cluster.pass(2_000);
    expect(offline()).toBe(agents);
    // None was given to an agent that was about to be found offline.
    expect(
      rows()
        .rows("task")
        .map(({ state, attempts }) => `${state} ${attempts.length}`),
    ).toEqual(Array(agents).fill("QUEUED 1"));
    expect(Math.max(...sizes)).toBeLessThan(2 * ROWS);
    turns.push(sizes.length);
  }
  expect(turns[1]).toBeLessThanOrEqual(12 * (turns[0] as number));
});

test("a renewal does not wait for a backlog of due work, and a new request does", async () => {
  const { cluster, submit, run, held, offline } = await doomed(100);
  while (offline() === 0) await cluster.pass(5);
  const asked = submit(lease());
  await run(extend(held));
  expect(offline()).toBeLessThan(50);
  expect(await cluster.until(asked)).toBeUndefined();
  expect(offline()).toBe(100);
});

test("one agent's many assignments are taken back in small turns", async () => {
  const { cluster, run, sizes, measure, liveLeases, grant } = await small(1);
  await grant();
  await run(beat("pod", 1_000, 100));
  await run(times(100, () => task()));
  measure();
  await cluster.pass(2_000);
  expect(liveLeases()).toBe(1);
  expect(Math.max(...sizes)).toBeLessThan(2 * ROWS);
});

test("waiters that one change lets through are placed in small turns, in order and before a newcomer", async () => {
  const { run, sizes, measure, rows } = await small(100);
  const keys = Array.from({ length: 100 }, (_, n) => `waiter-${n}`);
  await run({ run: ({ draft }) => draft.remove("rule", ALLOW_ALL.name) });
  await run(times(100, (n) => lease({ requestKey: keys[n], maxWait: 60_000, waitForAgent: true, need: `job:${n}` })));
  measure();
  await run({ run: ({ draft }) => draft.put("rule", ALLOW_ALL) });
  expect(await run(lease())).toBeUndefined();
  expect(
    rows()
      .rows("lease")
      .map(({ requestKey }) => requestKey),
  ).toEqual(keys);
  expect(Math.max(...sizes)).toBeLessThan(2 * ROWS);
});

test("grace after an outage is given in small turns, and nothing runs out between them", async () => {
  const { cluster, writer, run, sizes, measure, rows } = await small(100);
  await run(times(100, () => lease({ ttl: 4_000 })));
  await run(times(100, (n) => beat(`pod-${n}`, 4_000)));
  measure();
  writer.link.cut = true;
  await cluster.pass(10_000);
  writer.link.cut = false;
  await cluster.pass(2_000);
  const graced = [...rows().rows("lease"), ...rows().heartbeats].filter((row) => row.graced);
  expect(graced).toHaveLength(200);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(2 * ROWS);
});

test("the turn after one that failed is smaller", async () => {
  const { cluster, writer, run, sizes, measure, liveLeases } = await small(100);
  await run(times(100, () => lease({ ttl: 1_000 })));
  measure();
  void writer.link.plan("commit", { lose: "request" });
  await cluster.pass(2_000);
  expect(sizes.slice(0, 2)).toEqual([ROWS / 2, ROWS]);
  expect(liveLeases()).toBe(0);
});

test.for([false, true])(
  "one caller's flood (urgent: %s) keeps another's command waiting for one step",
  async (urgent) => {
    const { submit, outcomes } = await stage(1, ONE_STEP);
    const order: string[] = [];
    const send = (principal: string, isUrgent: boolean) =>
      submit({ caller: { principal }, urgent: isUrgent, run: () => void order.push(principal) });
    const flood = Array.from({ length: 30 }, () => send("flood", urgent));
    await outcomes(...flood, send("renews", true), send("leases", false));
    expect(order).toHaveLength(32);
    expect(order.slice(0, 4)).toEqual(expect.arrayContaining(["renews", "leases"]));
  },
);

test("one caller's flood of reads keeps neither another's read nor a renewal waiting", async () => {
  const { writer, submit, grant, outcomes } = await stage(1, ONE_STEP);
  const held = await grant();
  const order: string[] = [];
  const read = (principal: string) => writer.engine.read(NAMESPACE, () => order.push(principal), { principal });
  const flood = Array.from({ length: 30 }, () => read("flood"));
  const renewal = flood[0]?.then(() => submit(extend(held))).then(() => order.push("renewed"));
  await outcomes(...flood, read("other"), Promise.resolve(renewal));
  expect(order.slice(0, 6)).toEqual(expect.arrayContaining(["other", "renewed"]));
});

test("an agent that keeps waking a long queue does not starve new requests", async () => {
  const { cluster, writer, submit, run, grant } = await stage(1, ONE_STEP);
  await grant();
  await run(beat("pod", 60_000));
  await run(
    times(30, (n) =>
      lease({ requestKey: `${n}`, maxWait: 600_000, waitForAgent: true, need: `job:${n}`, excluded: ["pod"] }),
    ),
  );
  let beats = 0;
  let flapping = true;
  const flap = (): void => {
    void submit(heartbeatOf("pod", beats++ % 2 === 0 ? ["job:x"] : []));
    if (flapping) writer.clock.after(0.5, flap);
  };
  flap();
  await cluster.pass(20);
  expect(await cluster.until(submit(lease()), 1_000)).toMatchObject({ agent: "pod" });
  flapping = false;
});

test("other namespaces are decided between the slices of a long command, which runs once", async () => {
  const { cluster, writer, submit, outcomes } = await stage(1, { ...USUAL_PACE, sliceMs: 0 });
  await cluster.create(writer, "b", 1);
  let [isServed, runs] = [false, 0];
  const long = submit({
    *run() {
      runs++;
      while (!isServed) yield;
    },
  });
  const short = writer.engine.submit("b", {
    run() {
      isServed = true;
    },
  });
  expect(await outcomes(long, short)).toEqual(["ok", "ok"]);
  expect(runs).toBe(1);
});

test("releases in one turn wake the queue once", async () => {
  const { writer, submit, grant, run, outcomes, liveLeases } = await stage(10);
  const held = [];
  for (let n = 0; n < 10; n++) held.push(await grant());
  await run(times(20, (n) => lease({ requestKey: `${n}`, maxWait: 60_000, need: `job:${n}` })));
  const queue = writer.engine.peek(NAMESPACE)?.queue ?? assert.fail("it is not loaded");
  const visits = vi.spyOn(queue, "awaken");
  await outcomes(...held.map((each) => submit(end(each))));
  expect(visits).toHaveBeenCalledTimes(1);
  expect(liveLeases()).toBe(10);
});
