import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DatabaseClock } from "../../src/engine/clock.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

function observe(clock: DatabaseClock, reading: number, roundTrip: number): void {
  const sent = performance.now();
  vi.advanceTimersByTime(roundTrip);
  clock.observe(reading, sent);
}

test("there is no estimate without a reading from the last 5 s", () => {
  const clock = new DatabaseClock();
  expect(clock.atLatest()).toBeUndefined();
  observe(clock, 1_000, 0);
  vi.advanceTimersByTime(4_900);
  expect(clock.atLatest()).toBe(5_906);
  vi.advanceTimersByTime(101);
  expect(clock.atLatest()).toBeUndefined();
});

test("a reading counts from the start of its round trip, and a slow one does not blur a quick one", () => {
  const clock = new DatabaseClock();
  observe(clock, 1_000, 2);
  expect(clock.atLatest()).toBe(1_003);
  observe(clock, 1_200, 200);
  expect(clock.atLatest()).toBe(1_203);
});

test.for([60_000, -60_000])("a clock that is set by %i ms is followed at once", (step) => {
  const clock = new DatabaseClock();
  observe(clock, 100_000, 2);
  observe(clock, 100_002 + step, 2);
  expect(clock.atLatest()).toBe(100_005 + step);
});
