import type { Lane } from "../database.js";
import { sql, verbatim } from "../fragment.js";
import { queryByIndex } from "../scan.js";
import { toMillis } from "../sql.js";
import { DELETED_TURN } from "../store.js";
import { type Notice, PART_BYTES } from "./notice.js";
import { type Position, TURN_MARK } from "./position.js";

/** An hour, and a little for a client that was cut off. */
const SERVED_SECONDS = 3_660;
/** Replicas delete side by side and so out of order. Nothing is served from where they may have been. */
export const KEPT_SECONDS = SERVED_SECONDS + 60;

const PAGE_PARTS = 400;
const HEAD_TURN = verbatim(`left(n.turn_id, ${TURN_MARK})`);

/** The part of the log that some watchers follow. */
export interface Subject {
  readonly namespace: string;
  /** Whether they want leases, waiters, tasks or deliveries. */
  readonly routine: boolean;
}

export interface Part {
  readonly revision: number;
  readonly part: number;
  readonly last: boolean;
  readonly turn: string;
  readonly time: number;
  readonly notices: readonly Notice[];
}

export interface Stretch {
  /** The first may begin before the position that was asked for. */
  readonly parts: readonly Part[];
  readonly end: Position;
}

/** Why the log cannot be read from a position. */
export type Break = "no namespace" | "too old" | "another history";

interface Answer {
  readonly revision: number;
  readonly turn: string;
  /** The row that follows the position, or holds it. */
  readonly anchor: { turn: string; previousTurn: string; isOld: boolean } | null;
  readonly endTurn: string | null;
  readonly parts: (Omit<Part, "notices"> & { notices: string; bytes: number })[];
}

function breakAt({ revision, turn, within }: Position, { anchor, ...head }: Answer): Break | undefined {
  if (revision > head.revision || (revision === head.revision && turn !== head.turn)) return "another history";
  if (revision === head.revision && !within) return undefined;
  if (anchor && turn !== (within ? anchor.turn : anchor.previousTurn)) return "another history";
  return !anchor || anchor.isOld ? "too old" : undefined;
}

/** The position after so many notices of a part. That after a commit's last does not age while nothing follows it. */
export function positionAfter({ revision, turn, part, last, notices }: Part, count = notices.length): Position {
  return last && count === notices.length ? { revision, turn } : { revision, turn, within: { part, count } };
}

/** Reads about one part's bytes after a position, up to a revision, and checks in the same snapshot that they follow it. */
export async function readStretch(
  lane: Lane,
  { namespace, routine }: Subject,
  from: Position,
  until = Number.MAX_SAFE_INTEGER,
): Promise<Stretch | Break> {
  const [revision, part] = from.within ? [from.revision, from.within.part] : [from.revision + 1, 0];
  // A part that has been begun counts for nothing, or a large one would be all that is ever read.
  const size = sql`case when ${from.within !== undefined} and revision = ${revision} and part = ${part}
    then 0 else octet_length(notices) end`;
  const [answer] = await queryByIndex<Answer>(
    lane,
    sql`select n.revision::float8, ${HEAD_TURN} as turn,
      (select json_build_object('turn', turn, 'previousTurn', previous_turn,
          'isOld', create_time < now() - make_interval(secs => ${SERVED_SECONDS}))
        from watch_log where namespace = n.name and revision = ${revision} and part = ${part}) as anchor,
      (select turn from watch_log where namespace = n.name and revision = ${until} and part = 0) as "endTurn",
      to_json(array(select r from (
        select revision, part, last, turn, ${verbatim(toMillis("create_time"))} as time, notices,
          ${size} as size, sum(${size}) over (order by revision, part rows unbounded preceding) as bytes
        from watch_log where namespace = n.name and (revision, part) >= (${revision}::bigint, ${part}::int)
          and revision <= ${until} ${verbatim(routine ? "" : "and not routine")}
        order by revision, part limit ${PAGE_PARTS}
      ) r where bytes - size <= ${PART_BYTES})) as parts
    from namespace n where name = ${namespace} and turn_id <> ${DELETED_TURN}`,
  );
  if (!answer) return "no namespace";
  const broken = breakAt(from, answer);
  if (broken) return broken;
  const parts = answer.parts.map((each): Part => ({ ...each, notices: JSON.parse(each.notices) }));
  const isFull = parts.length === PAGE_PARTS || (answer.parts.at(-1)?.bytes ?? 0) > PART_BYTES;
  if (isFull) return { parts, end: positionAfter(parts.at(-1) as Part) };
  if (until >= answer.revision) return { parts, end: { revision: answer.revision, turn: answer.turn } };
  return { parts, end: until < revision ? from : { revision: until, turn: answer.endTurn ?? "" } };
}

/** Where the log ends, and whether it has anything for these watchers after a revision. */
export async function readEnd(
  lane: Lane,
  { namespace, routine }: Subject,
  after: number,
): Promise<{ end: Position; hasNews: boolean } | undefined> {
  const hasNews = routine
    ? sql`n.revision > ${after}`
    : sql`exists (select from watch_log where namespace = n.name and revision > ${after} and not routine)`;
  const [row] = await queryByIndex<Position & { hasNews: boolean }>(
    lane,
    sql`select n.revision::float8, ${HEAD_TURN} as turn, ${hasNews} as "hasNews" from namespace n where name = ${namespace} and turn_id <> ${DELETED_TURN}`,
  );
  return row && { end: { revision: row.revision, turn: row.turn }, hasNews: row.hasNews };
}
