import { Cron, CronPattern } from "croner";
import { invalid } from "../../../core/rejection.js";
import { listOf, quote } from "../../../core/words.js";

const FIELDS = "five fields (minute, hour, day of month, month, day of week), such as 0 9 * * MON-FRI";
const NICKNAMES = ["@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"];
const NUMBER = String.raw`\d+`;
const MONTH = `${NUMBER}|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec`;
const WEEKDAY = `${NUMBER}|sun|mon|tue|wed|thu|fri|sat`;
/** One item of each field's list: `*`, a value or a range, with an optional step. */
const ITEMS = [NUMBER, NUMBER, NUMBER, MONTH, WEEKDAY].map(
  (value) => new RegExp(`^([*]|(${value})(-(${value}))?)(/${NUMBER})?$`, "i"),
);
/** croner's name for a step from a value, as in `0/15`. */
const SYNTAX = { sloppyRanges: true };

/** croner is asked only for wall-clock times, so that an answer near a change of the clocks is the same from any start. */
export function wallClockOf(cron: string): (after: number) => number | undefined {
  const [, , dayOfMonth, , dayOfWeek] = cron.split(" ");
  // crontab looks only at a day field's first character, and croner at its whole first item.
  const domAndDow = [dayOfMonth, dayOfWeek].some((field) => field?.startsWith("*"));
  const pattern = new Cron(cron, { ...SYNTAX, utcOffset: 0, domAndDow });
  return (after) => pattern.nextRun(new Date(after))?.getTime();
}

export function firesEveryHour(cron: string): boolean {
  return new CronPattern(cron, undefined, SYNTAX).hour.every(Boolean);
}

function nicknameOf(text: string, field: string): string {
  const nickname = text.toLowerCase();
  if (NICKNAMES.includes(nickname)) return nickname;
  const problem = nickname === "@reboot" ? "names no time, and replicas start at any" : "is not a nickname of cron's";
  throw invalid(field, `${quote(text)} ${problem}; give ${listOf(NICKNAMES, "or")}, or ${FIELDS}`);
}

export function cronOf(text: string, field: string): string {
  const parts = text.split(/\s+/).filter(Boolean);
  const cron = parts.join(" ");
  if (cron.startsWith("@")) return nicknameOf(cron, field);
  if (parts.length !== 5) throw invalid(field, `has ${parts.length} fields; give ${FIELDS}`);
  // What croner adds to cron, such as `L` and `?`, would have to be kept up by whatever replaces it.
  const odd = parts.flatMap((part, at) => part.split(",").filter((item) => !ITEMS[at]?.test(item)))[0];
  if (odd !== undefined)
    throw invalid(
      field,
      `${quote(cron)} has ${quote(odd)}, which is not standard cron; use numbers, names, *, lists, ranges and steps, as in */15 9-17 * * MON,FRI`,
    );
  let first: number | undefined;
  try {
    first = wallClockOf(cron)(Date.UTC(2000, 0));
  } catch (error) {
    const cause = error instanceof Error ? error.message.replace(/^CronPattern: /, "") : String(error);
    throw invalid(field, `${quote(cron)} cannot be read (${cause}); give ${FIELDS}`);
  }
  if (first === undefined) throw invalid(field, `${quote(cron)} never fires; give a date that exists`);
  return cron;
}
