import { OUTAGE_AFTER } from "../../core/commands/due.js";
import { toMillis } from "../sql.js";

const OUTAGE = `interval '${OUTAGE_AFTER} ms'`;
/** When any replica last could write. Since then there is an outage, if that is long ago, which no row has yet. */
const LAST_WRITABLE = "(select coalesce(max(writable_time), 'epoch') from replica)";

/** An outage that follows another closely joins it, because not every namespace has had its grace yet. */
const OR_EXTEND = `on conflict (namespace) do update set end_time = excluded.end_time, start_time = least(excluded.start_time,
  case when outage.end_time > excluded.start_time - interval '1 minute' then outage.start_time end)`;

export const RECORD_GENERAL_OUTAGE = `insert into outage (namespace, start_time, end_time)
  select '', since, clock_timestamp() from ${LAST_WRITABLE} last (since) where since < clock_timestamp() - ${OUTAGE} ${OR_EXTEND}`;

/** Takes the namespace, and how many milliseconds the outage has lasted. */
export const RECORD_OUTAGE = `insert into outage (namespace, start_time, end_time)
  values ($1, clock_timestamp() - $2 * interval '1 ms', clock_timestamp()) ${OR_EXTEND}`;

/** The outage since the last turn of the namespace in a row, as JSON. Null if there was none, or nothing is pending. */
export function outageOf(row: string): string {
  const start = `greatest(start_time, ${row}.turn_time)`;
  return `case when ${row}.due_time is not null and ${row}.turn_time < clock_timestamp() - ${OUTAGE} then (
    select json_build_object('start', ${toMillis(`min(${start})`)}, 'end', ${toMillis("max(end_time)")})
    from (select start_time, end_time from outage where namespace in ('', ${row}.name)
      union all select ${LAST_WRITABLE}, clock_timestamp()) o
    where end_time > ${start} + ${OUTAGE} having count(*) > 0) end`;
}
