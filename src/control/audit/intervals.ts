// Counts history in pieces and remembers them, so that a window which is asked for again costs only what is new in it.
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Context } from "../../api/context.js";
import { HOUR, SECOND, timestampOf } from "../../api/fields.js";
import { boundOf, Ledger } from "../../api/ledger.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { Memo } from "../../core/memo.js";
import { compareText } from "../../core/words.js";
import { counterFloor } from "../../engine/counter-floor.js";
import { DecisionEntity } from "../../store/entities/record.js";
import { LeaseEntity, TaskEntity } from "../../store/entities/work.js";
import { databaseNow } from "../../store/now.js";
import { addCounts, type Counts, countPiece, noCounts, type Piece, TABLES } from "./piece.js";
import { REPEAT_WINDOW } from "./record.js";

const MOST_INTERVALS = 60;
const MINUTE = 60 * SECOND;
const LENGTHS = [SECOND, 5 * SECOND, 15 * SECOND, MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR];
/** How many rows one call may read. */
const MOST_ROWS = 200_000;

/** A fleet is loaded anew after a restore, a failover or a deletion, and what was counted goes with the old one. */
const remembered = new WeakMap<Fleet, Memo<Piece>>();

function piecesOf(fleet: Fleet | undefined): Memo<Piece> {
  const bytesOf = ({ counts }: Piece): number => 256 * (1 + counts.length);
  const pieces = (fleet && remembered.get(fleet)) ?? new Memo(bytesOf);
  if (fleet) remembered.set(fleet, pieces);
  return pieces;
}

/** The place of the first task whose id is above this one. */
function placeAbove(tasks: readonly TaskRow[], id: string): number {
  let [low, high] = [0, tasks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((tasks[middle] as TaskRow).id > id) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Whether none of its rows has changed, or can have been deleted, since it was counted. `live` is sorted by id. */
function isCurrent(piece: Piece, after: string, live: readonly TaskRow[], retainedFrom: number): boolean {
  if (!piece.settled || piece.oldestTime <= retainedFrom) return false;
  if (piece.live === 0) return true;
  const own = live.slice(placeAbove(live, after), placeAbove(live, piece.reached));
  return own.length === piece.live && own.filter(({ attempts }) => attempts.length > 0).length === piece.liveStarted;
}

export async function workIntervals({ database, engine, limits }: Context, asker: Asker, window: number) {
  const { namespace } = asker;
  const lane = database.for(asker);
  const fleet = engine.peek(namespace);
  const pieces = piecesOf(fleet);
  const live = [...(fleet?.tasks.values() ?? [])].sort((a, b) => compareText(a.id, b.id));
  const length = LENGTHS.find((each) => each * MOST_INTERVALS >= window) ?? window;
  const ledger = new Ledger(lane, namespace, [LeaseEntity, DecisionEntity, TaskEntity]);
  const whole = await ledger.whole();
  const now = await databaseNow(lane);
  const retainedFrom = now - limits.historyHours * HOUR;
  const intervals = new Map<number, Counts>();
  const start = Math.floor((now - window) / length) * length;
  for (let time = start; time <= now; time += length) intervals.set(time, noCounts());
  const from = await ledger.numberAt(start - REPEAT_WINDOW, whole);
  let read = 0;

  /** Counts the ids from one bound to another. False if the budget ran out. */
  async function count(lower: string, upper: string): Promise<boolean> {
    for (const table of TABLES)
      for (let after = lower; after < upper; ) {
        const key = `${table} ${length} ${after}`;
        let piece = pieces.peek(key);
        if (!piece || piece.reached > upper || !isCurrent(piece, after, live, retainedFrom)) {
          if (read >= MOST_ROWS) return false;
          piece = await countPiece(lane, { table, namespace, after, upper, length, now });
          pieces.set(key, piece);
          read += piece.rows;
        }
        for (const counts of piece.counts) addCounts(intervals.get(counts.time), counts);
        after = piece.reached;
      }
    return true;
  }

  // Rows are counted by their time, so any cuts between ids would do. These are the same for every call, and nearly
  // always part the intervals.
  let to = whole.to;
  const counted: [number, Counts][] = [];
  for (const [time, counts] of [...intervals].reverse()) {
    const cut = time === start ? from : Math.min(Math.max(counterFloor(time), from), to);
    if (!(await count(boundOf(cut), boundOf(to)))) break;
    counted.unshift([time, counts]);
    to = cut;
  }
  return {
    intervals: counted.map(([time, counts]) => ({
      ...counts,
      startTime: timestampOf(time),
      totalWait: durationFromMs(counts.totalWait),
      longestWait: durationFromMs(counts.longestWait),
    })),
    intervalsTruncated: counted.length < intervals.size,
    intervalLength: durationFromMs(length),
  };
}
