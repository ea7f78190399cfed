import type { Lane } from "../../store/database.js";
import { sql, verbatim } from "../../store/fragment.js";
import { queryByIndex } from "../../store/scan.js";
import { toMillis } from "../../store/sql.js";
import { REPEAT_WINDOW } from "./record.js";

const PIECE_ROWS = 5_000;

export function noCounts() {
  return {
    grantedCount: 0,
    busyCount: 0,
    unroutableCount: 0,
    taskCount: 0,
    failedTaskCount: 0,
    unroutableTaskCount: 0,
    startedTaskCount: 0,
    totalWait: 0,
    longestWait: 0,
  };
}

export type Counts = ReturnType<typeof noCounts>;

const NAMES = Object.keys(noCounts()) as (keyof Counts)[];

export function addCounts(sum: Counts | undefined, more: Partial<Counts>): void {
  if (!sum) return;
  for (const name of NAMES)
    sum[name] = name === "longestWait" ? Math.max(sum[name], more[name] ?? 0) : sum[name] + (more[name] ?? 0);
}

/** What is read of each table's rows, and what is made of them for each interval. */
const READINGS = {
  lease: { time: "create_time", columns: "1 as granted", counts: `sum(granted)::int as "grantedCount"` },
  decision: {
    // As the record's list does, so that the two agree on what came since a time.
    time: "last_time",
    columns: "outcome, count",
    counts: `sum(count) filter (where outcome = 'BUSY')::float8 as "busyCount",
      sum(count) filter (where outcome = 'UNROUTABLE')::float8 as "unroutableCount",
      max(time) filter (where outcome is not null) as "refusalTime"`,
  },
  task: {
    time: "create_time",
    columns: `state, end_time,
      (attempts->0->>'startTime')::float8 - ${toMillis("greatest(create_time, start_time)")} as wait`,
    counts: `count(*)::int as "taskCount", count(*) filter (where state = 'FAILED')::int as "failedTaskCount",
      count(*) filter (where state = 'UNROUTABLE')::int as "unroutableTaskCount",
      count(wait)::int as "startedTaskCount", sum(greatest(wait, 0)) as "totalWait", max(wait) as "longestWait",
      count(*) filter (where end_time is null)::int as live,
      count(wait) filter (where end_time is null)::int as "liveStarted"`,
  },
};

export const TABLES = Object.keys(READINGS) as (keyof typeof READINGS)[];

interface Counted extends Partial<Counts> {
  /** When the interval starts. */
  readonly time: number;
  readonly rows: number;
  readonly last: string;
  readonly refusalTime?: number | null;
  readonly live?: number;
  readonly liveStarted?: number;
}

/** The counts of a run of one table's ids. */
export interface Piece {
  readonly counts: readonly Counted[];
  readonly rows: number;
  /** The next piece is of the ids after this. */
  readonly reached: string;
  /** No row is older. */
  readonly oldestTime: number;
  /** False if one of its refusals could still be repeated. */
  readonly settled: boolean;
  /** How many of its tasks have not ended, and how many of those have begun an attempt. */
  readonly live: number;
  readonly liveStarted: number;
}

interface Wanted {
  readonly table: keyof typeof READINGS;
  readonly namespace: string;
  /** Ids lie strictly between these two. */
  readonly after: string;
  readonly upper: string;
  /** Of an interval. */
  readonly length: number;
  readonly now: number;
}

export async function countPiece(lane: Lane, { table, namespace, after, upper, length, now }: Wanted): Promise<Piece> {
  const reading = READINGS[table];
  const counts = await queryByIndex<Counted>(
    lane,
    sql`select floor(time / ${length}::float8) * ${length}::float8 as time, count(*)::int as rows, max(id) as last,
        ${verbatim(reading.counts)}
      from (select id, ${verbatim(toMillis(reading.time))} as time, ${verbatim(reading.columns)} from ${verbatim(table)}
        where namespace = ${namespace} and id > ${after} and id < ${upper} order by id limit ${PIECE_ROWS}) piece
      group by 1`,
  );
  const total = (name: "rows" | "live" | "liveStarted"): number => counts.reduce((sum, it) => sum + (it[name] ?? 0), 0);
  const rows = total("rows");
  return {
    counts,
    rows,
    reached:
      rows < PIECE_ROWS
        ? upper
        : (counts
            .map(({ last }) => last)
            .sort()
            .at(-1) ?? upper),
    oldestTime: Math.min(...counts.map(({ time }) => time)),
    // Twice the window, since a repeat is stored some time after it is decided.
    settled: counts.every(({ refusalTime }) => (refusalTime ?? 0) < now - 2 * REPEAT_WINDOW),
    live: total("live"),
    liveStarted: total("liveStarted"),
  };
}
