import { DAY, HOUR } from "../../../api/fields.js";
import { invalid } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { ScheduleRow } from "../../../store/entities/triggers.js";
import { firesEveryHour, wallClockOf } from "./cron.js";

export type Timing = Pick<ScheduleRow, "cron" | "timeZone" | "startTime" | "endTime">;

interface Timetable {
  /** The first firing time after this one, or null if there is none. */
  next(after: number): number | null;
  upcoming(after: number, count: number): number[];
  /** The last firing time up to `now`, given one that is due. */
  latest(due: number, now: number): number;
}

/** Longer than any change of the clocks. */
const NEAR = 3 * HOUR;
const formats = new Map<string, Intl.DateTimeFormat>();

function formatOf(timeZone: string): Intl.DateTimeFormat {
  const key = timeZone.toLowerCase();
  const format = formats.get(key) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(key, format);
  return format;
}

function offsetAt(timeZone: string, time: number): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(formatOf(timeZone).format(time)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/**
 * Node also takes offsets, and abbreviations in senses that few expect: BST is Bangladesh. A name beyond ASCII could
 * share its key in `formats` with a real one, as the Kelvin sign does with k.
 */
const NOT_IANA = /^[^a-z]|[^!-~]|^systemv\/|^(?!utc|uct|gmt|[cemw]et|[ehm]st|prc|ro[ck])[a-z]{3}$/i;

export function zoneOf(text: string, field: string): string {
  const zone = text.trim() || "UTC";
  const unknown = invalid(field, `${quote(zone)} is not an IANA time zone; give one such as Europe/Paris, or UTC`);
  if (NOT_IANA.test(zone)) throw unknown;
  try {
    formatOf(zone);
  } catch {
    throw unknown;
  }
  return zone;
}

/**
 * A local time that happens twice fires the first time, and one that is skipped fires late by the length of the gap.
 * A cron for every hour keeps its pace through the repeated hour.
 */
export function timetableOf({ cron, timeZone, startTime, endTime }: Timing): Timetable {
  const nextWall = wallClockOf(cron);
  const everyHour = firesEveryHour(cron);
  const offset = (time: number): number => offsetAt(timeZone, time);

  function instantsOf(wall: number): { times: number[]; ordinary: boolean } {
    const [before, after] = [wall - offset(wall - DAY), wall - offset(wall + DAY)];
    if (before === after) return { times: [before], ordinary: true };
    const real = [before, after].filter((time) => time + offset(time) === wall);
    if (real.length === 0) return { times: [before], ordinary: false };
    return { times: everyHour ? real : real.slice(0, 1), ordinary: real.length === 1 };
  }

  function next(since: number): number | null {
    const after = Math.max(since, (startTime ?? -Infinity) - 1);
    let best = Infinity;
    // Around a change, wall-clock times are not in the order of their instants.
    const from = after + Math.min(offset(after - NEAR), offset(after + NEAR));
    for (let wall = nextWall(from); wall !== undefined; wall = nextWall(wall)) {
      const { times, ordinary } = instantsOf(wall);
      const ahead = times.filter((time) => time > after);
      best = Math.min(best, ...ahead);
      if (ahead.length > 0 && (ordinary || wall - offset(best) > best + NEAR)) break;
    }
    return Number.isFinite(best) && best <= (endTime ?? Infinity) ? best : null;
  }

  return {
    next,
    upcoming(after, count) {
      const times: number[] = [];
      for (let time = next(after); time !== null && times.push(time) < count; ) time = next(time);
      return times;
    },
    latest(due, now) {
      // Bisects: `found` is a firing time, and there is none after `bound` up to now.
      let found = due;
      for (let bound = now, probe = due; found < bound; probe = Math.floor((found + bound) / 2)) {
        const time = next(probe);
        if (time !== null && time <= now) found = time;
        else bound = probe;
      }
      return found;
    },
  };
}
