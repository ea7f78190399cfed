import type { EntityManager } from "@mikro-orm/core";
import type { Context } from "../../../api/context.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { save } from "../../../api/resource/write.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import { payloadText } from "../../../scheduling/tasks/payload.js";
import { ScheduleEntity, type ScheduleRow } from "../../../store/entities/triggers.js";
import { databaseNow } from "../../../store/now.js";
import { checkDestination, readDestination, routeWarnings } from "../shared/destination.js";
import { checkSameTrigger } from "../shared/retry.js";
import { checkNameFree, newTrigger } from "../shared/trigger.js";
import type { Write } from "../shared/write.js";
import { type ScheduleMessage, TIMES_SHOWN, timingOf } from "./message.js";
import { scheduleReply, schedules } from "./resource.js";
import { wakeScheduler } from "./scheduler.js";
import { type Timing, timetableOf } from "./timetable.js";

export const NEVER_RUN = { lastTaskId: null, skips: 0, failure: null, successTime: null };

function firstTime(timing: Timing, now: number): number {
  const time = timetableOf(timing).next(now);
  if (time !== null) return time;
  throw timing.endTime === null
    ? invalid("schedule.start_time", "comes after the last firing time; give an earlier one")
    : invalid("schedule.end_time", "comes before the first firing time, so it would never fire; give a later one");
}

export async function checkRoomForSchedule(
  { limits }: Context,
  em: EntityManager,
  namespace: string,
  more = 1,
): Promise<void> {
  if ((await em.count(ScheduleEntity, { namespace })) + more <= limits.schedulesPerNamespace) return;
  throw new Rejection(
    "SCHEDULE_LIMIT",
    `this namespace has reached its limit of ${limits.schedulesPerNamespace} schedules; delete one, or raise --schedules-per-namespace`,
    { limit: String(limits.schedulesPerNamespace) },
  );
}

function fieldsOf({ limits }: Context, schedule: Schedule, { caller }: Asker) {
  return {
    ...timingOf(schedule, "schedule"),
    ...newTrigger(schedule, "schedule", caller),
    input: payloadText(schedule.input, "schedule.input", limits),
    allowOverlap: schedule.allowOverlap,
  };
}

/** Checks that an agent's schedule, new or stored, could run from now. It writes nothing. */
export async function checkSchedule(
  context: Context,
  schedule: Schedule,
  author: Asker,
): Promise<{ nextTimes: number[]; warnings: string[] }> {
  const { database, engine } = context;
  const { namespace } = author;
  const fields = fieldsOf(context, schedule, author);
  const { route } = await readDestination(database.for(author).em(), fields, author);
  const first = firstTime(fields, await databaseNow(database.for(author)));
  return {
    nextTimes: timetableOf(fields).upcoming(first - 1, TIMES_SHOWN),
    warnings: await engine.read(namespace, (fleet) => routeWarnings(fleet, route)),
  };
}

/** Checks a new schedule and stores it. */
export function scheduleCreation(
  context: Context,
  schedule: Schedule,
  author: Asker,
  requestKey: string | null = null,
): Write<{ schedule: ScheduleMessage }> {
  const { namespace, caller } = author;
  const fields = fieldsOf(context, schedule, author);
  return async (transaction) => {
    const { em, now } = transaction;
    const destination = await readDestination(em, fields, author);
    const first = firstTime(fields, now);
    await checkNameFree(transaction, schedules, fields.name);
    await checkRoomForSchedule(context, em, namespace);
    const id = transaction.newId();
    const row: ScheduleRow = { ...fields, id, requestKey, createTime: now, nextTime: fields.paused ? null : first };
    const record = save(schedules, transaction, caller, undefined, row);
    return {
      reply: scheduleReply(row, caller),
      finish(turn) {
        const warnings = checkDestination(turn.draft, fields, destination, "schedule");
        record(turn);
        turn.history.insert("scheduleStatus", { id, ...NEVER_RUN });
        turn.afterCommit(() => wakeScheduler(context.engine));
        return warnings;
      },
    };
  };
}

/** The answer to a retry of the call that made `earlier`. */
export async function repeatedSchedule(
  context: Context,
  schedule: Schedule,
  author: Asker,
  earlier: ScheduleRow,
): Promise<{ schedule: ScheduleMessage }> {
  const asked = fieldsOf(context, schedule, author);
  checkSameTrigger(asked, earlier, {
    cron: [asked.cron, earlier.cron],
    time_zone: [asked.timeZone, earlier.timeZone],
    start_time: [asked.startTime, earlier.startTime],
    end_time: [asked.endTime, earlier.endTime],
    input: [JSON.parse(asked.input), JSON.parse(earlier.input)],
    allow_overlap: [asked.allowOverlap, earlier.allowOverlap],
  });
  const circumstancesOf = await schedules.related(context, author, [earlier]);
  return scheduleReply(earlier, author.caller, circumstancesOf(earlier));
}
