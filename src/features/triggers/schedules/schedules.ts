import { invalid } from "../../../core/rejection.js";
import type { TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Command, Lookup, Turn } from "../../../turn/command.js";
import type { Context } from "../../context.js";
import { idOf, required } from "../../fields.js";
import { pagerOf } from "../../paging.js";
import { ADMINS, type Handlers, READERS } from "../../service.js";
import { ScheduleEntity, type ScheduleRow } from "../entities.js";
import { type Author, ownedBy, ownTrigger } from "../trigger.js";
import { scheduleCreation } from "./creation.js";
import { type ScheduleMessage, scheduleMessage } from "./message.js";
import { timetableOf } from "./timetable.js";

const ID_FIELD = "schedule_id";

export function scheduleLookup(ids: readonly string[]): Lookup {
  return { entity: ScheduleEntity, by: { property: "id", values: ids } };
}

export async function listSchedules(
  { database, turns }: Context,
  paging: { pageSize: number; pageToken: string },
  author: Author,
): Promise<{ schedules: ScheduleMessage[]; nextPageToken: string }> {
  const pager = pagerOf(paging, "schedules");
  // Refuses an unknown namespace.
  await turns.catchUp(author.namespace);
  const where = { ...ownedBy(author), id: { $gt: pager.after ?? "" } };
  const rows = await database.orm.em
    .fork()
    .find(ScheduleEntity, where, { orderBy: { id: "asc" }, limit: pager.size + 1 });
  const { items, nextPageToken } = pager.cut(rows, (row) => row.id);
  return { schedules: items.map(scheduleMessage), nextPageToken };
}

export async function findSchedule({ database }: Context, text: string, author: Author): Promise<ScheduleMessage> {
  const id = idOf(text, ID_FIELD);
  const row = await database.orm.em.fork().findOne(ScheduleEntity, { namespace: author.namespace, id });
  return scheduleMessage(ownTrigger(row, id, ID_FIELD, author));
}

/** The command that runs `change` on one of the author's schedules. */
function changing<Result>(
  text: string,
  author: Author,
  change: (turn: Turn, row: ScheduleRow) => Result,
): Command<Result> {
  const id = idOf(text, ID_FIELD);
  return {
    alone: true,
    lookups: () => [scheduleLookup([id])],
    run: (turn) => change(turn, ownTrigger(turn.found(ScheduleEntity)[0], id, ID_FIELD, author)),
  };
}

function timeOnResuming(row: ScheduleRow, now: number): number | null {
  try {
    return timetableOf(row).next(now);
  } catch (error) {
    throw invalid(ID_FIELD, `names a schedule that cannot be read; create it again (${String(error)})`);
  }
}

export function schedulePausing(id: string, paused: boolean, author: Author): Command<{ schedule: ScheduleMessage }> {
  return changing(id, author, ({ draft, carry }, row) => {
    // Resuming one that is running must not lose a firing that is due.
    if (row.paused === paused) return { schedule: scheduleMessage(row) };
    const change = { id: row.id, paused, nextTime: paused ? null : timeOnResuming(row, draft.now) };
    carry({ entity: ScheduleEntity, kind: "update", row: change });
    return { schedule: scheduleMessage({ ...row, ...change }) };
  });
}

export function scheduleDeletion(id: string, author: Author): Command<Record<string, never>> {
  return changing(id, author, ({ carry }, row) => {
    carry({ entity: ScheduleEntity, kind: "delete", row });
    return {};
  });
}

export function scheduleHandlers(context: Context) {
  const { turns } = context;
  return {
    createSchedule: {
      roles: ADMINS,
      handle: async ({ schedule }, call) =>
        turns.submit(call.namespace, await scheduleCreation(context, required(schedule, "schedule"), call)),
    },
    listSchedules: { roles: READERS, handle: (request, call) => listSchedules(context, request, call) },
    setScheduleState: {
      roles: ADMINS,
      handle: ({ scheduleId, paused }, call) => turns.submit(call.namespace, schedulePausing(scheduleId, paused, call)),
    },
    deleteSchedule: {
      roles: ADMINS,
      handle: ({ scheduleId }, call) => turns.submit(call.namespace, scheduleDeletion(scheduleId, call)),
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
