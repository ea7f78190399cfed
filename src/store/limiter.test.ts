import { expect, test } from "vitest";
import { type Claim, Limiter, type LimiterOptions } from "./limiter.js";

const settle = (): Promise<void> => new Promise(setImmediate);

/** A limiter whose work runs until the test ends it, oldest first. */
function stage(options: Omit<LimiterOptions, "waitMs">) {
  const timers = new Set<() => void>();
  const after = (_: number, fire: () => void) => {
    timers.add(fire);
    return () => void timers.delete(fire);
  };
  const limiter = new Limiter({ ...options, waitMs: 10_000, after });
  const started: string[] = [];
  const running: (() => void)[] = [];
  const ask = (name: string, call?: Claim["call"]) => {
    const [namespace = "", party] = name;
    const work = () => {
      started.push(name);
      return new Promise<void>((end) => running.push(end));
    };
    return limiter.run({ namespace, party, call }, work);
  };
  async function end(count: number): Promise<void> {
    for (let ended = 0; ended < count; ended++) await settle().then(() => running.shift()?.());
    await settle();
  }
  return { ask, end, started, timers };
}

test("a token leaves a place to its namespace, and a namespace leaves one to others", async () => {
  const { ask, end, started } = stage({ places: 5 });
  for (const name of ["a1", "a2", "a3", "b1"]) for (let n = 0; n < 200; n++) void ask(name);
  await end(0);
  expect(started).toEqual(["a1", "a1", "a1", "a2", "b1"]);
});

test("namespaces are served in rotation, and so are the tokens of each", async () => {
  const { ask, end, started, timers } = stage({ places: 1 });
  for (const name of ["x1", "a1", "a1", "a1", "a2", "b1", "b1"]) void ask(name);
  await end(7);
  expect(started).toEqual(["x1", "a1", "b1", "a2", "b1", "a1", "a1"]);
  expect(timers.size).toBe(0);
});

test("a namespace at its own limit holds up no other", async () => {
  const { ask, end, started } = stage({ places: Infinity, perNamespace: 1 });
  for (const name of ["a1", "a2", "b1"]) void ask(name);
  await end(0);
  expect(started).toEqual(["a1", "b1"]);
  await end(1);
  expect(started).toEqual(["a1", "b1", "a2"]);
});

test("a claim that is cancelled or waits too long leaves the queue, and never runs", async () => {
  const { ask, end, started, timers } = stage({ places: 1 });
  const call = new AbortController();
  void ask("a1");
  const [cancelled, late] = [ask("b1", { cancelled: false, signal: call.signal }), ask("c1")];
  call.abort();
  await expect(cancelled).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
  await expect(ask("b1", { cancelled: true, signal: call.signal })).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
  for (const fire of timers) fire();
  await expect(late).rejects.toMatchObject({ reason: "DATABASE_BUSY" });
  void ask("d1");
  await end(1);
  expect(started).toEqual(["a1", "d1"]);
});
