import { expect, test } from "vitest";
import type { Sliced } from "../core/slices.js";
import { Slicer } from "./slicer.js";

const SLICE = 10;

/** A clock that only work moves, and an event loop that turns when it is told to. */
function bench() {
  let time = 0;
  const waiting: (() => void)[] = [];
  const slicer = new Slicer({ now: () => time, soon: (callback) => void waiting.push(callback) }, SLICE);
  function* work(millis: number): Sliced<number> {
    for (let left = millis; left > 0; left--, yield) time++;
    return time;
  }
  const timed = (run: () => void): number => {
    const start = time;
    run();
    return time - start;
  };
  return { waiting, timed, start: (millis: number) => slicer.run(work(millis)) };
}

test("short work does not wait for the event loop", async () => {
  const { waiting, start } = bench();
  expect(await start(3)).toBe(3);
  expect(waiting).toEqual([]);
});

test("many pieces of work that are ready together share one slice", async () => {
  const { waiting, timed, start } = bench();
  const all: Promise<number>[] = [];
  const stalls = [timed(() => all.push(...Array.from({ length: 100 }, () => start(5))))];
  for (let resume = waiting.shift(); resume; resume = waiting.shift()) stalls.push(timed(resume));
  expect(Math.max(...stalls)).toBe(SLICE);
  expect(Math.max(...(await Promise.all(all)))).toBe(500);
});
