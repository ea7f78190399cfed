import { expect, test } from "vitest";
import { timeToNextRun } from "../../src/control/triggers/schedules/scheduler.js";

const at = (time: string): number => Date.parse(`2030-01-31T${time}Z`);

test.each([
  { until: "the next run", now: "09:00:20", next: "09:01:00", wakes: "09:01:00" },
  {
    until: "just after the minute, if the next run is later",
    now: "09:00:20",
    next: "12:00:00",
    wakes: "09:01:00.250",
  },
  { until: "just after the minute, if there is no schedule", now: "09:00:20", next: null, wakes: "09:01:00.250" },
  { until: "just after a minute that has just begun", now: "09:01:00.010", next: null, wakes: "09:01:00.250" },
  { until: "the next minute, if a run is overdue", now: "09:01:00.250", next: "09:01:00", wakes: "09:02:00.250" },
])("the scheduler sleeps no longer than until $until", ({ now, next, wakes }) => {
  expect(at(now) + timeToNextRun(at(now), next === null ? null : at(next))).toBe(at(wakes));
});
