import { expect, test } from "vitest";
import { cronOf } from "../../src/control/triggers/schedules/cron.js";
import { timetableOf, zoneOf } from "../../src/control/triggers/schedules/timetable.js";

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

function timesOf(text: string, from: string, count: number, timeZone = "UTC"): string[] {
  const { upcoming } = timetableOf({ cron: cronOf(text, "cron"), timeZone, ...open });
  return upcoming(Date.parse(from), count).map((time) => new Date(time).toISOString());
}

test.each([
  ["0 17 */1 * 1-5", [1, 4, 5, 6, 7, 8, 11]],
  ["0 17 */2 * MON", [11, 25]],
  ["0 17 1-7 * */6", [2, 3]],
  ["0 17 1-31/2 * MON", [1, 3, 4, 5]],
  ["0 17 2,*/10 * MON", [1, 2, 4, 11, 18, 21]],
])("%s follows crontab's rule for days in January 2027", (cron, days) => {
  expect(timesOf(cron, "2027-01-01T00:00Z", days.length).map((time) => Number(time.slice(8, 10)))).toEqual(days);
});

test.each([
  ["0 * * * *", ["0 0-23 * * *", "0 */1 * * *", "0 0/1 * * *", "0 0-11,12-23 * * *", "@hourly"]],
  ["*/15 * * * *", ["0/15 * * * *", "0,15,30,45 0-23 * * *"]],
  ["5,25,45 1,2 * * *", ["5/20 1-2 * * *"]],
  ["0 */2 * * *", ["0 0/2 * * *", "0 0-22/2 * * *"]],
  ["0 0 * * 1,3,5", ["0 0 * * MON/2"]],
  ["0 0 * * *", ["@daily", " @MIDNIGHT "]],
  ["0 0 * * 0", ["@weekly"]],
  ["0 0 1 * *", ["@monthly"]],
  ["0 0 1 1 *", ["@yearly", "@annually"]],
])("%s fires as its other spellings do, in the skipped and the repeated hour too", (cron, spellings) => {
  for (const from of ["2027-03-14T04:00Z", "2027-11-07T03:00Z"])
    for (const spelling of spellings)
      expect(timesOf(spelling, from, 24, "America/New_York")).toEqual(timesOf(cron, from, 24, "America/New_York"));
});

test("start and end are inclusive, and bound the latest missed time", () => {
  const [startTime, endTime] = [Date.UTC(2030, 0), Date.UTC(2060, 0)];
  const { next, latest } = timetableOf({ cron: "* * * * *", timeZone: "UTC", startTime, endTime });
  expect([next(0), next(endTime), latest(startTime, endTime + DAY)]).toEqual([startTime, null, endTime]);
});

test.each([
  ["* * * *", "has 4 fields"],
  ["* * * * * *", "has 6 fields"],
  ["@reboot", '"@reboot" names no time'],
  ["@every 5m", "give @hourly, @daily"],
  ["60/15 * * * *", "cannot be read"],
  ["0/0 * * * *", "cannot be read"],
  ["0 0 30 2 *", "never fires"],
  ["61 * * * *", "cannot be read"],
  ...["9:30 * * * *", "? ? * * *", "0 0 L * *", "0 0 15W * *", "0 0 * * 5L", "0 0 * * MON#2", "0 0 1 * +MON"].map(
    (cron) => [cron, "is not standard cron"],
  ),
  ...["/15 * * * *", "1,,2 * * * *", "0 0 * MON *", "0 0 * * MONDAY"].map((cron) => [cron, "is not standard cron"]),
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
