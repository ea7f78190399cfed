import { seesPayloads } from "../../../api/caller.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import type { ScheduleRow } from "../../../store/entities/triggers.js";
import { type Put, payloadToStore } from "../shared/put.js";
import { putTriggers } from "../shared/put-triggers.js";
import { checkRoomForSchedule, NEVER_RUN } from "./creation.js";
import { timingOf } from "./message.js";
import { schedules } from "./resource.js";
import { wakeScheduler } from "./scheduler.js";
import { type Timing, timetableOf } from "./timetable.js";

const TIMING = ["cron", "timeZone", "startTime", "endTime"] as const;

/** Never a time that has fired already. A firing that is due is not lost, if the new times have it too. */
function nextTimeOf(timing: Timing, before: ScheduleRow | undefined, now: number): number | null {
  if (before && !before.paused && TIMING.every((part) => before[part] === timing[part])) return before.nextTime;
  const { next } = timetableOf(timing);
  const due = before?.nextTime;
  return due && due <= now && next(due - 1) === due ? due : next(now);
}

function timeInWords(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}

export const putSchedules: Put<Schedule, ScheduleRow> = (context, transaction, asker, entries, file) =>
  putTriggers(context, transaction, asker, entries, file, {
    storage: {
      ...schedules,
      inWords: (row) => ({ startTime: timeInWords(row.startTime), endTime: timeInWords(row.endTime) }),
    },
    keyOf: scheduleKey,
    rowOf({ message, field }, trigger, before) {
      const timing = timingOf(message, field);
      const readable = seesPayloads(asker.caller) ? before?.input : undefined;
      return {
        ...trigger,
        ...timing,
        input: payloadToStore(message.input, readable, `${field}.input`, context.limits),
        allowOverlap: message.allowOverlap,
        nextTime: trigger.paused ? null : nextTimeOf(timing, before, transaction.now),
      };
    },
    // A viewer is told whether there is an input.
    keepHidden: (row, { input }) =>
      [row.input, input].includes("{}") ? { row, fields: [] } : { row: { ...row, input }, fields: ["input"] },
    review: ({ paused, nextTime }) => (paused || nextTime !== null ? [] : ["it has ended, and fires nothing more"]),
    checkRoom: (pruned) => checkRoomForSchedule(context, transaction.em, transaction.namespace, -pruned),
    onChange(turn, { id }, isNew) {
      if (isNew) turn.history.insert("scheduleStatus", { id, ...NEVER_RUN });
      turn.afterCommit(() => wakeScheduler(context.engine));
    },
  });

export function scheduleKey({ name, scheduleId }: Schedule): string {
  return name || scheduleId;
}
