import { expect, test } from "vitest";
import { cronOf, timetableOf, zoneOf } from "../../src/features/triggers/schedules/timetable.js";

const MINUTE = 60_000;
const DAY = 1_440 * MINUTE;
const open = { startTime: null, endTime: null };

test.each([
  ["America/New_York", "30 2 * * *", "2027-03-14T07:30Z"],
  ["America/New_York", "30 1 * * *", "2027-11-07T05:30Z"],
  ["Australia/Lord_Howe", "15 2 * * *", "2027-10-02T15:45Z"],
  ["Australia/Lord_Howe", "45 1 * * *", "2027-04-03T14:45Z"],
])("in %s, %s fires once at the change of the clocks, at %s", (timeZone, cron, text) => {
  const { next, latest } = timetableOf({ cron, timeZone, ...open });
  const time = Date.parse(text);
  const weekBefore = next(time - 7 * DAY) ?? Number.NaN;
  for (let now = time - 180 * MINUTE; now < time + 180 * MINUTE; now += 5 * MINUTE) {
    if (now < time) expect(next(now)).toBe(time);
    else expect(next(now)).toBeGreaterThan(time + 0.9 * DAY);
    expect(latest(weekBefore, now) === time).toBe(now >= time);
  }
});

test.each(["2027-03-14T05:00Z", "2027-11-07T04:00Z"])("a cron for every hour keeps its pace after %s", (text) => {
  const from = Date.parse(text);
  const times = timetableOf({ cron: "*/20 * * * *", timeZone: "America/New_York", ...open }).upcoming(from, 15);
  expect(times).toEqual(Array.from({ length: 15 }, (_, at) => from + (at + 1) * 20 * MINUTE));
});

test("start and end are inclusive, and bound the latest missed time", () => {
  const [startTime, endTime] = [Date.UTC(2030, 0), Date.UTC(2060, 0)];
  const { next, latest } = timetableOf({ cron: "* * * * *", timeZone: "UTC", startTime, endTime });
  expect([next(0), next(endTime), latest(startTime, endTime + DAY)]).toEqual([startTime, null, endTime]);
});

test.each([
  ["* * * *", "has 4 fields"],
  ["* * * * * *", "has 6 fields"],
  ["@daily", "is a nickname"],
  ["0 0 30 2 *", "never fires"],
  ["61 * * * *", "cannot be read"],
  ...["9:30 * * * *", "? ? * * *", "0 0 L * *", "0 0 15W * *", "0 0 * * 5L", "0 0 * * MON#2", "0 0 1 * +MON"].map(
    (cron) => [cron, "is not standard cron"],
  ),
  ...["5/15 * * * *", "1,,2 * * * *", "0 0 * MON *", "0 0 * * MONDAY"].map((cron) => [cron, "is not standard cron"]),
])("the cron %s is refused: %s", (cron, cause) => {
  expect(() => cronOf(cron, "cron")).toThrow(cause);
});

test.each(["*/15 9-17/2 1,15 JAN-jul,12 wed,FRI-SUN", "0 0 * * 7"])("the standard cron %s is accepted", (cron) => {
  expect(cronOf(cron, "cron")).toBe(cron);
});

test.each(["UTC", "gmt", "America/Argentina/Salta", "Japan", "GB", "CET", "EST5EDT"])(
  "the zone %s is accepted",
  (zone) => {
    expect(zoneOf(zone, "time_zone")).toBe(zone);
  },
);

test.each(["Mars/Olympus", "+02:00", "BST", "IST", "PST", "ect", "SystemV/EST5"])("the zone %s is refused", (zone) => {
  expect(() => zoneOf(zone, "time_zone")).toThrow("is not an IANA time zone");
});
