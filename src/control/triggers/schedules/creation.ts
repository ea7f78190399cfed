import type { Context } from "../../../api/context.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import type { Command } from "../../../engine/command.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import { payloadText, weightOf } from "../../../scheduling/tasks/payload.js";
import { ScheduleEntity, type ScheduleRow } from "../../../store/entities/triggers.js";
import { databaseNow } from "../../../store/now.js";
import { checkDestination, destinationLookups, routeOf, routeWarnings } from "../destination.js";
import { checkSameTrigger } from "../retry.js";
import { type Author, newTrigger } from "../trigger.js";
import { type ScheduleMessage, scheduleMessage, TIMES_SHOWN, timingOf } from "./message.js";
import { readCircumstances } from "./stored.js";
import { type Timing, timetableOf } from "./timetable.js";

export interface Created {
  readonly schedule: ScheduleMessage;
  readonly warnings: string[];
}

function firstTime(timing: Timing, now: number): number {
  const time = timetableOf(timing).next(now);
  if (time !== null) return time;
  throw timing.endTime === null
    ? invalid("schedule.start_time", "comes after the last firing time; give an earlier one")
    : invalid("schedule.end_time", "comes before the first firing time, so it would never fire; give a later one");
}

function checkRoom({ limits }: Context, count: number): void {
  if (count < limits.schedulesPerNamespace) return;
  throw new Rejection(
    "SCHEDULE_LIMIT",
    `this namespace has reached its limit of ${limits.schedulesPerNamespace} schedules; delete one, or raise --schedules-per-namespace`,
    { limit: String(limits.schedulesPerNamespace) },
  );
}

function fieldsOf({ limits }: Context, schedule: Schedule, { caller }: Author) {
  return {
    ...timingOf(schedule),
    ...newTrigger(schedule, "schedule", caller),
    input: payloadText(schedule.input, "schedule.input", limits),
    allowOverlap: schedule.allowOverlap,
  };
}

async function readSchedule(context: Context, schedule: Schedule, author: Author) {
  const fields = fieldsOf(context, schedule, author);
  return { fields, route: await routeOf(context, fields, author) };
}

/** Refuses early what `scheduleCreation` would, in a namespace that is at its limit. */
export async function checkRoomForSchedule(context: Context, { namespace }: Author): Promise<void> {
  checkRoom(context, await context.database.orm.em.fork().count(ScheduleEntity, { namespace }));
}

/** Checks that an agent's schedule, new or stored, could run from now. It writes nothing. */
export async function checkSchedule(
  context: Context,
  schedule: Schedule,
  author: Author,
): Promise<{ nextTimes: number[]; warnings: string[] }> {
  const { database, engine } = context;
  const { namespace } = author;
  const { fields, route } = await readSchedule(context, schedule, author);
  const first = firstTime(fields, await databaseNow(database));
  return {
    nextTimes: timetableOf(fields).upcoming(first - 1, TIMES_SHOWN),
    warnings: await engine.read(namespace, (fleet) => routeWarnings(fleet, route)),
  };
}

/** The command that checks a new schedule and stores it. */
export async function scheduleCreation(
  context: Context,
  schedule: Schedule,
  author: Author,
  requestKey: string | null = null,
): Promise<Command<Created>> {
  const { fields, route } = await readSchedule(context, schedule, author);
  return {
    alone: true,
    weight: weightOf(fields.input),
    lookups: () => [{ entity: ScheduleEntity }, ...destinationLookups(fields)],
    run(turn) {
      const { draft, found, carry } = turn;
      const first = firstTime(fields, draft.now);
      checkRoom(context, found(ScheduleEntity).length);
      const warnings = checkDestination(turn, fields, route, "schedule");
      const nextTime = fields.paused ? null : first;
      const row: ScheduleRow = {
        ...fields,
        requestKey,
        id: draft.next().id,
        createTime: draft.now,
        nextTime,
        lastTaskId: null,
        skips: 0,
        failure: null,
        successTime: null,
      };
      carry({ entity: ScheduleEntity, kind: "insert", row });
      return { schedule: scheduleMessage(row, author.caller, {}), warnings };
    },
  };
}

/** The answer to a retry of the call that made `earlier`. */
export async function repeatedSchedule(
  context: Context,
  schedule: Schedule,
  author: Author,
  earlier: ScheduleRow,
): Promise<Created> {
  const asked = fieldsOf(context, schedule, author);
  checkSameTrigger(asked, earlier, {
    cron: [asked.cron, earlier.cron],
    time_zone: [asked.timeZone, earlier.timeZone],
    start_time: [asked.startTime, earlier.startTime],
    end_time: [asked.endTime, earlier.endTime],
    input: [JSON.parse(asked.input), JSON.parse(earlier.input)],
    allow_overlap: [asked.allowOverlap, earlier.allowOverlap],
  });
  const circumstancesOf = await readCircumstances(context, author, [earlier]);
  return { schedule: scheduleMessage(earlier, author.caller, circumstancesOf(earlier)), warnings: [] };
}
