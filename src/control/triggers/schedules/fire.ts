import type { Context } from "../../../api/context.js";
import { noticeOf } from "../../../api/resource/notice.js";
import { save } from "../../../api/resource/write.js";
import type { Limits } from "../../../core/limits.js";
import { mapInSlices } from "../../../core/slices.js";
import type { Turn } from "../../../engine/command.js";
import {
  ScheduleEntity,
  type ScheduleRow,
  ScheduleStatusEntity,
  type ScheduleStatusRow,
} from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { reportDelivered } from "../shared/delivered.js";
import { checkInput, deliver, type Fired, type Firing, type PrepareFiring, readFirings } from "../shared/firing.js";
import { schedules } from "./resource.js";
import { failureOf } from "./results.js";
import { timetableOf } from "./timetable.js";

/** Whom the record names for a pause that no person asked for. */
const SERVER = { principal: "caproute" };

/** For a schedule that can no longer be read, as when this Node does not know its zone. */
function halt(transaction: Transaction, row: ScheduleRow, scheduleTime: number, cause: unknown): Firing {
  const error = `the schedule cannot be read, and was paused; create it again (${String(cause)})`;
  const record = save(schedules, transaction, SERVER, row, { ...row, paused: true, nextTime: null });
  return {
    weight: 3,
    run(turn) {
      record(turn);
      turn.history.update("scheduleStatus", row.id, { failure: { ...failureOf(turn, null, error), halted: true } });
      return deliver(turn, row, { scheduleTime }, { outcome: "FAILED", taskId: null, error });
    },
  };
}

/** Moves a due schedule on to its next time. Returns the firing, or the skip, that must commit with that. */
function advance(
  transaction: Transaction,
  row: ScheduleRow,
  status: ScheduleStatusRow | undefined,
  prepare: PrepareFiring,
  limits: Limits,
): Firing {
  const { em, now } = transaction;
  let scheduleTime = row.nextTime ?? now;
  let firing: Firing;
  try {
    const timetable = timetableOf(row);
    scheduleTime = timetable.latest(scheduleTime, now);
    firing = prepare(row, { scheduleTime }, checkInput(row.input, limits));
    em.assign(row, { nextTime: timetable.next(now) });
    transaction.notify(noticeOf(schedules, "~", row, SERVER.principal));
  } catch (error) {
    return halt(transaction, row, scheduleTime, error);
  }

  function run(turn: Turn): Fired {
    const { draft, history } = turn;
    if (!row.allowOverlap && status?.lastTaskId && draft.fleet.tasks.has(status.lastTaskId)) {
      const error = `its last task ${status.lastTaskId} was unfinished; allow overlap in the schedule to fire all the same`;
      history.update("scheduleStatus", row.id, { skips: status.skips + 1 });
      return deliver(turn, row, { scheduleTime }, { outcome: "SKIPPED", taskId: null, error });
    }
    const fired = firing.run(turn);
    const result = fired.taskId ? { lastTaskId: fired.taskId } : { failure: failureOf(turn, null, fired.error) };
    history.update("scheduleStatus", row.id, { skips: 0, ...result });
    return fired;
  }
  return { weight: firing.weight + 2, run };
}

/** Fires those of these schedules that are still due, in one commit. Another replica may have come first. */
export async function fireSchedules(context: Context, namespace: string, ids: readonly string[]): Promise<void> {
  const { engine } = context;
  const fired = await engine.transact<Fired[]>(namespace, async (transaction) => {
    const { em, now } = transaction;
    const where = { namespace, id: [...ids] };
    const due = await em.find(ScheduleEntity, { ...where, nextTime: { $lte: now } }, { orderBy: { id: "asc" } });
    if (due.length === 0) return { result: [] };
    const statuses = await em.find(ScheduleStatusEntity, where, { disableIdentityMap: true });
    const statusOf = new Map(statuses.map((status) => [status.id, status]));
    const prepare = await readFirings(context, transaction, due);
    const firings = await engine.inSlices(
      mapInSlices(due, (row) => advance(transaction, row, statusOf.get(row.id), prepare, context.limits)),
    );
    return {
      weight: firings.reduce((sum, { weight }) => sum + weight, 0),
      run: (turn) => mapInSlices(firings, (firing) => firing.run(turn)),
    };
  });
  reportDelivered(engine, fired);
}
