import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { invalid, Rejection } from "../../../core/rejection.js";
import { databaseNow } from "../../../db/now.js";
import type { Schedule, ScheduleSchema, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Lookup, Turn } from "../../../turn/command.js";
import type { Context } from "../../context.js";
import { boundedText, idOf, required, timestampOf } from "../../fields.js";
import { pagerOf } from "../../paging.js";
import { ADMINS, type Handlers, READERS } from "../../service.js";
import { payloadText, weightOf } from "../../tasks/payload.js";
import { ScheduleEntity, type ScheduleRow } from "../entities.js";
import { type Author, checkDestination, newTrigger, ownedBy, ownTrigger, routeOf, triggerFields } from "../trigger.js";
import { cronOf, type Timing, timetableOf, zoneOf } from "./timetable.js";

export type ScheduleMessage = MessageInitShape<typeof ScheduleSchema>;

const TIMES_SHOWN = 5;
const LAST_YEAR = 2_999;

export function scheduleLookup(ids: readonly string[]): Lookup {
  return { entity: ScheduleEntity, by: { property: "id", values: ids } };
}

function timeOf(time: Timestamp | undefined, field: string): number | null {
  if (!time) return null;
  const millis = timestampMs(time);
  if (millis >= 0 && millis < Date.UTC(LAST_YEAR + 1, 0)) return millis;
  throw invalid(field, `is out of range; give a time in the years 1970 to ${LAST_YEAR}`);
}

function timingOf(schedule: Schedule): Timing {
  const startTime = timeOf(schedule.startTime, "schedule.start_time");
  const endTime = timeOf(schedule.endTime, "schedule.end_time");
  if (startTime !== null && endTime !== null && endTime < startTime)
    throw invalid("schedule.end_time", "is before start_time; give a later one");
  return {
    cron: cronOf(boundedText(schedule.cron, "schedule.cron", 512), "schedule.cron"),
    timeZone: zoneOf(schedule.timeZone, "schedule.time_zone"),
    startTime,
    endTime,
  };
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
  );
}

async function readSchedule(context: Context, schedule: Schedule, author: Author) {
  const fields = {
    ...timingOf(schedule),
    ...newTrigger(schedule, "schedule", author.caller),
    input: payloadText(schedule.input, "schedule.input", context.limits),
    allowOverlap: schedule.allowOverlap,
  };
  return { fields, route: await routeOf(context, fields, author) };
}

function scheduleMessage(row: ScheduleRow): ScheduleMessage {
  const { id, cron, timeZone, allowOverlap, nextTime } = row;
  const times = nextTime === null ? [] : [nextTime, ...timetableOf(row).upcoming(nextTime, TIMES_SHOWN - 1)];
  return {
    ...triggerFields(row),
    ...{ scheduleId: id, cron, timeZone, allowOverlap },
    startTime: timestampOf(row.startTime),
    endTime: timestampOf(row.endTime),
    input: JSON.parse(row.input),
    nextTimes: times.map((time) => timestampFromMs(time)),
  };
}

/** Makes every check of `createSchedule`, and writes nothing. */
export async function checkSchedule(
  context: Context,
  schedule: Schedule,
  author: Author,
): Promise<{ nextTimes: number[]; warnings: string[] }> {
  const { database, turns } = context;
  const { namespace } = author;
  const { fields, route } = await readSchedule(context, schedule, author);
  const first = firstTime(fields, await databaseNow(database));
  checkRoom(context, await database.orm.em.fork().count(ScheduleEntity, { namespace }));
  return {
    nextTimes: timetableOf(fields).upcoming(first - 1, TIMES_SHOWN),
    warnings: await turns.read(namespace, (fleet) => checkDestination(fleet, route, "schedule")),
  };
}

export async function createSchedule(
  context: Context,
  schedule: Schedule,
  author: Author,
): Promise<{ schedule: ScheduleMessage; warnings: string[] }> {
  const { fields, route } = await readSchedule(context, schedule, author);
  return context.turns.submit(author.namespace, {
    alone: true,
    weight: weightOf(fields.input),
    lookups: () => [{ entity: ScheduleEntity }],
    run({ draft, found, carry }) {
      const first = firstTime(fields, draft.now);
      checkRoom(context, found(ScheduleEntity).length);
      const warnings = checkDestination(draft.fleet, route, "schedule");
      const nextTime = fields.paused ? null : first;
      const row: ScheduleRow = { ...fields, id: draft.next().id, createTime: draft.now, nextTime, lastTaskId: null };
      carry({ entity: ScheduleEntity, kind: "insert", row });
      return { schedule: scheduleMessage(row), warnings };
    },
  });
}

export async function listSchedules(
  { database, turns }: Context,
  paging: { pageSize: number; pageToken: string },
  author: Author,
): Promise<{ schedules: ScheduleMessage[]; nextPageToken: string }> {
  const pager = pagerOf(paging, "schedules");
  // Refuses an unknown namespace.
  await turns.read(author.namespace, () => undefined);
  const where = { ...ownedBy(author), id: { $gt: pager.after ?? "" } };
  const rows = await database.orm.em
    .fork()
    .find(ScheduleEntity, where, { orderBy: { id: "asc" }, limit: pager.size + 1 });
  const { items, nextPageToken } = pager.cut(rows, (row) => row.id);
  return { schedules: items.map(scheduleMessage), nextPageToken };
}

export async function findSchedule({ database }: Context, text: string, author: Author): Promise<ScheduleMessage> {
  const id = idOf(text, "schedule_id");
  const row = await database.orm.em.fork().findOne(ScheduleEntity, { namespace: author.namespace, id });
  return scheduleMessage(ownTrigger(row, id, "schedule_id", author));
}

function changeSchedule<Result>(
  { turns }: Context,
  text: string,
  author: Author,
  change: (turn: Turn, row: ScheduleRow) => Result,
): Promise<Result> {
  const id = idOf(text, "schedule_id");
  return turns.submit(author.namespace, {
    alone: true,
    lookups: () => [scheduleLookup([id])],
    run(turn) {
      const row = turn.found(ScheduleEntity).find((candidate) => candidate.id === id);
      return change(turn, ownTrigger(row, id, "schedule_id", author));
    },
  });
}

export async function setSchedulePaused(
  context: Context,
  id: string,
  paused: boolean,
  author: Author,
): Promise<{ schedule: ScheduleMessage }> {
  return changeSchedule(context, id, author, ({ draft, carry }, row) => {
    // Resuming one that is running must not lose a firing that is due.
    if (row.paused === paused) return { schedule: scheduleMessage(row) };
    const change = { id: row.id, paused, nextTime: paused ? null : timetableOf(row).next(draft.now) };
    carry({ entity: ScheduleEntity, kind: "update", row: change });
    return { schedule: scheduleMessage({ ...row, ...change }) };
  });
}

export async function deleteSchedule(context: Context, id: string, author: Author): Promise<Record<string, never>> {
  await changeSchedule(context, id, author, ({ carry }, row) => carry({ entity: ScheduleEntity, kind: "delete", row }));
  return {};
}

export function scheduleHandlers(context: Context) {
  return {
    createSchedule: {
      roles: ADMINS,
      handle: ({ schedule }, call) => createSchedule(context, required(schedule, "schedule"), call),
    },
    listSchedules: { roles: READERS, handle: (request, call) => listSchedules(context, request, call) },
    setScheduleState: {
      roles: ADMINS,
      handle: ({ scheduleId, paused }, call) => setSchedulePaused(context, scheduleId, paused, call),
    },
    deleteSchedule: { roles: ADMINS, handle: ({ scheduleId }, call) => deleteSchedule(context, scheduleId, call) },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
