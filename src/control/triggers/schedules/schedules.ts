import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Context } from "../../../api/context.js";
import { required } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { resourceHandlers } from "../../../api/resource/handlers.js";
import { findByKeys, keyIn, messagesOf, visibleRows } from "../../../api/resource/read.js";
import { deletion, existing, save, stage } from "../../../api/resource/write.js";
import { ADMINS, type Handlers, READERS } from "../../../api/service.js";
import { invalid } from "../../../core/rejection.js";
import type { TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { ScheduleEntity, type ScheduleRow } from "../../../store/entities/triggers.js";
import { databaseNow } from "../../../store/now.js";
import { putOne } from "../shared/put.js";
import { createOnce } from "../shared/retry.js";
import type { Target } from "../shared/trigger.js";
import { withWorkloadId } from "../shared/workload-name.js";
import { commitWrite, type Write, withoutWarnings } from "../shared/write.js";
import { repeatedSchedule, scheduleCreation } from "./creation.js";
import { type ScheduleMessage, TIMES_SHOWN, timingOf } from "./message.js";
import { putSchedules } from "./put.js";
import { scheduleReply, schedules } from "./resource.js";
import { wakeScheduler } from "./scheduler.js";
import { timetableOf } from "./timetable.js";

function timeOnResuming(row: ScheduleRow, now: number): number | null {
  try {
    return timetableOf(row).next(now);
  } catch (error) {
    throw invalid("schedule_id", `names a schedule that cannot be read; create it again (${String(error)})`);
  }
}

export async function schedulePausing(
  context: Context,
  { id, etag }: Target,
  paused: boolean,
  author: Asker,
): Promise<Write<{ schedule: ScheduleMessage }>> {
  const { caller } = author;
  const named = { ...keyIn(schedules, id), etag, etagField: "etag" };
  const rows = await visibleRows(context, schedules, author, named.key);
  const circumstancesOf = await schedules.related(context, author, rows);
  return async (transaction) => {
    const stored = await findByKeys(transaction, schedules, [named.key]);
    const before = existing(schedules, stored(named.key), caller, named);
    // Resuming one that is running must not lose a firing that is due.
    const nextTime = paused ? null : before.paused ? timeOnResuming(before, transaction.now) : before.nextTime;
    const row = { ...before, paused, pausedBy: null, nextTime };
    const record = save(schedules, transaction, caller, before, row);
    return withoutWarnings(scheduleReply(row, caller, circumstancesOf(row)), (turn) => {
      record(turn);
      turn.afterCommit(() => wakeScheduler(context.engine));
    });
  };
}

export function scheduleDeletion({ id, etag }: Target, { caller }: Asker): Write<Record<never, never>> {
  const edit = deletion(schedules, id, caller, etag);
  return async (transaction) => withoutWarnings({}, await stage(schedules, transaction, caller, [edit]));
}

export function scheduleHandlers(context: Context) {
  return {
    ...resourceHandlers(context, schedules),
    createSchedule: {
      roles: ADMINS,
      async handle(request, call) {
        const schedule = await withWorkloadId(context, call, required(request.schedule, "schedule"), "schedule");
        return createOnce(context, request.requestId, call, {
          entity: ScheduleEntity,
          prepare: (requestKey) => scheduleCreation(context, schedule, call, requestKey),
          repeat: (earlier) => repeatedSchedule(context, schedule, call, earlier),
        });
      },
    },
    putSchedule: {
      roles: ADMINS,
      async handle({ schedule: message, createOnly }, call) {
        const { row, warnings } = await putOne(context, call, putSchedules, { message, field: "schedule", createOnly });
        return { schedule: (await messagesOf(context, schedules, call, [row]))[0], warnings };
      },
    },
    dryRunSchedule: {
      roles: READERS,
      async handle({ schedule }, call) {
        const timetable = timetableOf(timingOf(required(schedule, "schedule"), "schedule"));
        const times = timetable.upcoming(await databaseNow(context.database.for(call)), TIMES_SHOWN);
        return { nextTimes: times.map((time) => timestampFromMs(time)) };
      },
    },
    setScheduleState: {
      roles: ADMINS,
      async handle({ scheduleId: id, etag, paused }, call) {
        const write = await schedulePausing(context, { id, etag }, required(paused, "paused"), call);
        return commitWrite(context, call, write);
      },
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
