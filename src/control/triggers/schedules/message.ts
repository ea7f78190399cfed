import type { MessageInitShape } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type Caller, seesPayloads } from "../../../api/caller.js";
import { boundedText, timeOf, timestampOf } from "../../../api/fields.js";
import { invalid } from "../../../core/rejection.js";
import type { Schedule, ScheduleSchema, ScheduleTrouble } from "../../../gen/caproute/v1/trigger_pb.js";
import type { ScheduleRow } from "../../../store/entities/triggers.js";
import { triggerFields } from "../shared/trigger.js";
import { cronOf } from "./cron.js";
import { type Timing, timetableOf, zoneOf } from "./timetable.js";

export type ScheduleMessage = MessageInitShape<typeof ScheduleSchema>;

/** What a schedule's message says that its row does not hold. */
export interface Circumstances {
  readonly blockedReason?: string;
  readonly trouble?: ScheduleTrouble;
}

export const TIMES_SHOWN = 5;

/** A schedule's times, checked. */
export function timingOf(schedule: Schedule, field: string): Timing {
  const startTime = timeOf(schedule.startTime, `${field}.start_time`);
  const endTime = timeOf(schedule.endTime, `${field}.end_time`);
  if (startTime !== null && endTime !== null && endTime < startTime)
    throw invalid(`${field}.end_time`, "is before start_time; give a later one");
  return {
    cron: cronOf(boundedText(schedule.cron, `${field}.cron`, 512), `${field}.cron`),
    timeZone: zoneOf(schedule.timeZone, `${field}.time_zone`),
    startTime,
    endTime,
  };
}

function nextTimesOf(row: ScheduleRow): number[] {
  if (row.nextTime === null) return [];
  try {
    return [row.nextTime, ...timetableOf(row).upcoming(row.nextTime, TIMES_SHOWN - 1)];
  } catch {
    // One that can no longer be read must still be listed. The scheduler pauses it at this time, and says why.
    return [row.nextTime];
  }
}

export function scheduleMessage(row: ScheduleRow, caller: Caller, circumstances: Circumstances): ScheduleMessage {
  const { id, cron, timeZone, allowOverlap } = row;
  return {
    ...triggerFields(row),
    ...{ scheduleId: id, cron, timeZone, allowOverlap },
    ...circumstances,
    startTime: timestampOf(row.startTime),
    endTime: timestampOf(row.endTime),
    input: seesPayloads(caller) ? JSON.parse(row.input) : undefined,
    nextTimes: nextTimesOf(row).map((time) => timestampFromMs(time)),
  };
}
