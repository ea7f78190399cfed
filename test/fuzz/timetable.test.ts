import assert from "node:assert/strict";
import fc from "fast-check";
import { DAY } from "../../src/api/fields.js";
import { cronOf } from "../../src/control/triggers/schedules/cron.js";
import { timetableOf, zoneOf } from "../../src/control/triggers/schedules/timetable.js";
import { fuzz, isRejection } from "./harness.js";
import { around } from "./inputs.js";

const MINUTE = 60_000;
const times = fc.noBias(fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2110, 0) }));
const timetable = (cron: string, timeZone: string) => timetableOf({ cron, timeZone, startTime: null, endTime: null });

/** One field of a cron, as text and as the values that it stands for. */
function field(least: number, most: number) {
  const value = fc.integer({ min: least, max: most });
  const forms = fc.constantFrom("*", "*", "*/step", "value", "range", "range/step");
  const item = fc.tuple(forms, value, value, fc.integer({ min: 1, max: most })).map(([form, a, b, given]) => {
    const [from, to] = form[0] === "*" ? [least, most] : form === "value" ? [a, a] : [Math.min(a, b), Math.max(a, b)];
    const step = form.endsWith("step") ? given : 1;
    const text = form.replace("value", `${a}`).replace("range", `${from}-${to}`).replace("step", `${step}`);
    return { text, values: Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step) };
  });
  return fc.array(item, { minLength: 1, maxLength: 2 }).map((items) => ({
    text: items.map(({ text }) => text).join(","),
    values: items.flatMap(({ values }) => values).sort((a, b) => a - b),
  }));
}

const crons = fc.tuple(field(0, 59), field(0, 23), field(1, 31), field(1, 12), field(0, 7));
type Fields = typeof crons extends fc.Arbitrary<infer Value> ? Value : never;
const textOf = (fields: Fields): string => fields.map(({ text }) => text).join(" ");

/** crontab's rule, tried on one day after another. */
function nextByRule([minutes, hours, days, months, weekdays]: Fields, after: number): number | null {
  const both = days.text.startsWith("*") || weekdays.text.startsWith("*");
  for (let day = after - (after % DAY); day < after + 50 * 366 * DAY; day += DAY) {
    const date = new Date(day);
    const onDay = days.values.includes(date.getUTCDate());
    const onWeekday = weekdays.values.some((weekday) => weekday % 7 === date.getUTCDay());
    if (!months.values.includes(date.getUTCMonth() + 1) || !(both ? onDay && onWeekday : onDay || onWeekday)) continue;
    const firings = hours.values.flatMap((hour) => minutes.values.map((minute) => day + (hour * 60 + minute) * MINUTE));
    const next = firings.find((time) => time > after);
    if (next !== undefined) return next;
  }
  return null;
}

fuzz({
  name: "a cron fires by crontab's rule",
  runs: 300,
  inputs: fc.tuple(crons, times),
  check([fields, after]) {
    const expected = nextByRule(fields, after);
    if (expected === null) assert.throws(() => cronOf(textOf(fields), "cron"), /never fires/);
    else assert.equal(timetable(cronOf(textOf(fields), "cron"), "UTC").next(after), expected);
  },
});

fuzz({
  name: "any text as a cron and a time zone, whose firings then go forward",
  runs: 300,
  inputs: fc.tuple(
    fc.oneof(crons.map(textOf), around("*/15 9-17 * JAN-mar MON,fri", "30 2 29 2 0/7", "@daily")),
    fc.oneof(fc.constantFrom(...Intl.supportedValuesOf("timeZone")), around("Asia/Tokyo", "Australia/Lord_Howe")),
    times,
  ),
  check([cron, zone, after]) {
    const timeZone = zoneOf(zone, "time_zone");
    // A stored zone must also work on a replica that has not seen it.
    assert.ok(new Intl.DateTimeFormat("en", { timeZone }));
    const { upcoming, latest } = timetable(cronOf(cron, "cron"), timeZone);
    const [first = 0, second = 0, third = 0] = upcoming(after, 3);
    assert.ok(after < first && first < second && second < third);
    assert.equal(latest(first, third - 1), second);
  },
  refusal: isRejection,
});
