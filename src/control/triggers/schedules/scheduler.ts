import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import type { Turn } from "../../../engine/command.js";
import { ScheduleEntity, type ScheduleRow } from "../../../store/entities/triggers.js";
import { rest } from "../../../store/rest.js";
import { toMillis } from "../../../store/sql.js";
import { deliver, type Firing, prepareFiring } from "../firing.js";
import { failureOf } from "./results.js";
import { scheduleLookup } from "./schedules.js";
import { timetableOf } from "./timetable.js";

const ROUND_MS = 500;
const MOST_PER_TURN = 100;
const BYTES_PER_TURN = 2 * 1024 * 1024;
const MOST_PER_ROUND = 500;

/** Namespaces take turns for a round's places, so that one's backlog holds up no other. */
const DUE = `select namespace, id, ${toMillis("now()")} as now from (
    select namespace, id, next_time, row_number() over queue as place,
      sum(octet_length(input)) over queue - octet_length(input) as bytes_ahead
    from schedule where next_time <= now() window queue as (partition by namespace order by next_time, id)) due
  where place <= ${MOST_PER_TURN} and bytes_ahead < ${BYTES_PER_TURN} order by place, next_time limit ${MOST_PER_ROUND}`;

/** A firing, worked out before the lock is taken. */
interface Plan extends Omit<Firing, "run"> {
  readonly seen: ScheduleRow;
  /** Delivers, and returns what changes in the schedule. */
  run(turn: Turn, stored: ScheduleRow): Partial<ScheduleRow>;
}

/** For a schedule that can no longer be read, as when this Node does not know its zone. */
function planPause(seen: ScheduleRow, scheduleTime: number, cause: unknown): Plan {
  const error = `the schedule cannot be read, and was paused; create it again (${String(cause)})`;
  return {
    seen,
    weight: 2,
    run(turn) {
      deliver(turn, seen, { scheduleTime }, { outcome: "FAILED", taskId: null, error });
      return { paused: true, nextTime: null, failure: { ...failureOf(turn, null, error), halted: true } };
    },
  };
}

async function planFiring(context: Context, namespace: string, seen: ScheduleRow, now: number): Promise<Plan> {
  let scheduleTime = seen.nextTime ?? now;
  let nextTime: number | null;
  let input: JsonObject;
  try {
    const timetable = timetableOf(seen);
    scheduleTime = timetable.latest(scheduleTime, now);
    nextTime = timetable.next(now);
    input = JSON.parse(seen.input);
  } catch (error) {
    return planPause(seen, scheduleTime, error);
  }
  const firing = await prepareFiring(context, namespace, seen, { scheduleTime }, input);
  return {
    seen,
    weight: firing.weight + 2,
    lookups: firing.lookups,
    run(turn, { allowOverlap, lastTaskId, skips }) {
      if (allowOverlap || lastTaskId === null || !turn.draft.fleet.tasks.has(lastTaskId)) {
        const { taskId, error } = firing.run(turn);
        return { nextTime, skips: 0, ...(taskId ? { lastTaskId: taskId } : { failure: failureOf(turn, null, error) }) };
      }
      const error = `its last task ${lastTaskId} was unfinished; set allow_overlap to fire all the same`;
      deliver(turn, seen, { scheduleTime }, { outcome: "SKIPPED", taskId: null, error });
      return { nextTime, skips: skips + 1 };
    },
  };
}

/** Fires these in one turn, and says whether any of them was ready for it. */
async function fire(context: Context, namespace: string, ids: string[], now: number): Promise<boolean> {
  const { database, engine, log, stopping } = context;
  const where = { namespace, id: { $in: ids } };
  const plans: Plan[] = [];
  for (const row of await database.orm.em.fork().find(ScheduleEntity, where, { orderBy: { id: "asc" } })) {
    if (stopping.aborted || engine.refusal) return false;
    if (row.nextTime === null || row.nextTime > now) continue;
    try {
      plans.push(await planFiring(context, namespace, row, now));
    } catch (err) {
      log.warn({ namespace, schedule: row.id, err }, "a schedule could not fire; it will try again");
    }
  }
  if (plans.length === 0) return false;
  await engine.submit(namespace, {
    alone: true,
    weight: plans.reduce((sum, { weight }) => sum + weight, 0),
    lookups: (fleet) => [scheduleLookup(ids), ...plans.flatMap((plan) => plan.lookups?.(fleet) ?? [])],
    run(turn) {
      const stored = new Map(turn.found(ScheduleEntity).map((row) => [row.id, row]));
      for (const { seen, run } of plans) {
        const row = stored.get(seen.id);
        // The claim: another replica's firing, a pause and a deletion all change what is found under the lock.
        if (row?.nextTime !== seen.nextTime) continue;
        turn.carry({ entity: ScheduleEntity, kind: "update", row: { id: row.id, ...run(turn, row) } });
      }
    },
  });
  return true;
}

async function repeat(context: Context): Promise<void> {
  const { database, engine, log, stopping } = context;
  /** A namespace whose turn is slow is left out of later rounds, which do not wait for it. */
  const busy = new Map<string, Promise<boolean>>();

  function failed(err: unknown, namespace?: string): false {
    log.warn({ namespace, err }, "schedules could not fire; they will try again");
    return false;
  }

  async function round(): Promise<void> {
    const [result] = await database.withSession((session) => session.run(DUE));
    const now = Number(result?.rows[0]?.now);
    const due = new Map<string, string[]>();
    for (const row of result?.rows ?? []) {
      const namespace = String(row.namespace);
      if (!busy.has(namespace)) due.set(namespace, [...(due.get(namespace) ?? []), String(row.id)]);
    }
    for (const [namespace, ids] of due) {
      const firing = fire(context, namespace, ids, now).catch((err: unknown) => failed(err, namespace));
      busy.set(
        namespace,
        firing.finally(() => busy.delete(namespace)),
      );
    }
  }

  while (!stopping.aborted) {
    const rested = rest(ROUND_MS, stopping);
    // A namespace that has fired may have more that are due.
    await Promise.race([rested, ...[...busy.values()].map(async (firing) => (await firing) || rested)]);
    if (!engine.refusal && !stopping.aborted) await round().catch(failed);
  }
  await Promise.all(busy.values());
}

/** Fires due schedules until the replica stops. Every replica does, and the namespace's lock picks one for each firing. */
export function startScheduler(context: Context): void {
  context.finishBeforeClosing(repeat(context));
}
