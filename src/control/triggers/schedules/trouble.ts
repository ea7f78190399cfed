import { create } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import { DAY, HOUR, SECOND, timestampOf } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import type { TaskState } from "../../../core/fleet/rows/work.js";
import { countOf } from "../../../core/words.js";
import { type ScheduleTrouble, ScheduleTroubleSchema, TroubleKind } from "../../../gen/caproute/v1/trigger_pb.js";
import type { RunFailure, ScheduleRow, ScheduleStatusRow } from "../../../store/entities/triggers.js";
import { toMillis } from "../../../store/sql.js";
import { failingText } from "../shared/failure.js";

type Source = Pick<Context, "database">;

/**
 * The schedules in trouble. It reads no delivery, and probes one task for each schedule that has skipped.
 * One skip behind a young task is a run that was a little slow, and no trouble.
 */
const TROUBLED = `select s.namespace, s.id, schedule.name, s.skips, s.failure,
    ${toMillis("s.success_time")} as "successTime",
    schedule.next_time is not null or s.failure->'halted' is not null as "meantToRun",
    case when stuck.id is null then 'FAILING' else 'SKIPPING' end as kind,
    stuck.id as "taskId", stuck.state as "taskState", schedule.terms->'timeout' is not null as "hasTimeout",
    ${toMillis("stuck.create_time")} as "taskTime", ${toMillis("now()")} as now
  from schedule_status s join schedule using (namespace, id) left join lateral (
    select id, state, create_time from task
    where s.skips > 0 and namespace = s.namespace and id = s.last_task_id and end_time is null
      and (s.skips > 1 or create_time < now() - interval '1 hour') limit 1) stuck on true
  where (s.skips > 0 or s.failure is not null) and (stuck.id is not null or s.failure is not null)`;
const OF_SCHEDULES = `select * from (${TROUBLED}) troubled where namespace = $1 and id = any($2)`;
const OF_NAMESPACE = `select * from (${TROUBLED}) troubled where namespace = $1 and "meantToRun" order by id limit $2`;
const COUNTS = `select namespace, kind, count(*)::int as count from (${TROUBLED}) troubled
  where "meantToRun" group by namespace, kind`;

interface Skipping {
  readonly kind: "SKIPPING";
  readonly skips: number;
  readonly taskId: string;
  readonly taskState: TaskState;
  readonly taskTime: number;
  readonly hasTimeout: boolean;
  readonly now: number;
}

type Troubled = Pick<ScheduleStatusRow, "id" | "successTime"> &
  Pick<ScheduleRow, "name"> &
  (Skipping | { readonly kind: "FAILING"; readonly failure: RunFailure });

export interface TroubleCount {
  readonly namespace: string;
  readonly kind: Troubled["kind"];
  readonly count: number;
}

function ageText(millis: number): string {
  const units = [
    [DAY, "day"],
    [HOUR, "hour"],
    [60 * SECOND, "minute"],
  ] as const;
  const [size, unit] = units.find(([size]) => millis >= 2 * size) ?? [SECOND, "second"];
  return countOf(Math.max(0, Math.floor(millis / size)), unit);
}

function skippingText({ skips, taskId, taskState, taskTime, hasTimeout, now }: Skipping): string {
  const cure =
    taskState === "RUNNING"
      ? `create the schedule again with a ${hasTimeout ? "shorter " : ""}timeout`
      : "that task says why it waits";
  const task = `its task ${taskId} is still ${taskState.toLowerCase()} after ${ageText(now - taskTime)}`;
  return `it has skipped ${countOf(skips, "firing")}, because ${task}; cancel that task, and ${cure}`;
}

function troubleMessage(row: Troubled): ScheduleTrouble {
  const shared = {
    scheduleId: row.id,
    scheduleName: row.name ?? "",
    kind: TroubleKind[row.kind],
    lastSuccessTime: timestampOf(row.successTime),
  };
  const own =
    row.kind === "SKIPPING"
      ? {
          message: skippingText(row),
          taskId: row.taskId,
          causeTime: timestampOf(row.taskTime),
          skippedCount: row.skips,
        }
      : {
          message: failingText(row.failure),
          taskId: row.failure.taskId ?? "",
          causeTime: timestampOf(row.failure.time),
        };
  return create(ScheduleTroubleSchema, { ...shared, ...own });
}

/** The troubles of these schedules, paused or not, by id. */
export async function troublesOf(
  { database }: Source,
  asker: Asker,
  schedules: readonly ScheduleRow[],
): Promise<Map<string, ScheduleTrouble>> {
  const { namespace } = asker;
  if (schedules.length === 0) return new Map();
  const rows = await database.for(asker).query<Troubled>(OF_SCHEDULES, [namespace, schedules.map(({ id }) => id)]);
  return new Map(rows.map((row) => [row.id, troubleMessage(row)]));
}

/** The first troubles of a namespace's schedules that are meant to run, the oldest schedule first. */
export async function troubledSchedules({ database }: Source, asker: Asker, most: number): Promise<ScheduleTrouble[]> {
  const { namespace } = asker;
  return (await database.for(asker).query<Troubled>(OF_NAMESPACE, [namespace, most])).map(troubleMessage);
}

/** Counts the same in every namespace. */
export function countTroubles({ database }: Source): Promise<TroubleCount[]> {
  return database.forJob("metrics").query<TroubleCount>(COUNTS, []);
}
