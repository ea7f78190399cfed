import { expect, test } from "vitest";
import { DatabaseClock } from "../../src/engine/database-clock.js";

let now = 0;

function observe(clock: DatabaseClock, reading: number, roundTrip: number): void {
  const sent = now;
  now += roundTrip;
  clock.observe(reading, sent);
}

test("there is no estimate without a reading from the last 5 s", () => {
  const clock = new DatabaseClock({ now: () => now });
  expect(clock.atLatest()).toBeUndefined();
  observe(clock, 1_000, 0);
  now += 4_900;
  expect(clock.atLatest()).toBe(5_906);
  now += 101;
  expect(clock.atLatest()).toBeUndefined();
});

test("a reading counts from the start of its round trip, and a slow one does not blur a quick one", () => {
  const clock = new DatabaseClock({ now: () => now });
  observe(clock, 1_000, 2);
  expect(clock.atLatest()).toBe(1_003);
  observe(clock, 1_200, 200);
  expect(clock.atLatest()).toBe(1_203);
});

test.for([60_000, -60_000])("a clock that is set by %i ms is followed at once", (step) => {
  const clock = new DatabaseClock({ now: () => now });
  observe(clock, 100_000, 2);
  observe(clock, 100_002 + step, 2);
  expect(clock.atLatest()).toBe(100_005 + step);
});
