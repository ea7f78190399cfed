import { create } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import { idOf, required } from "../../../api/fields.js";
import { type Paging, pagerOf } from "../../../api/paging.js";
import { ADMINS, type Handlers, READERS } from "../../../api/service.js";
import { storedPage } from "../../../api/stored-page.js";
import { invalid } from "../../../core/rejection.js";
import type { Command, Lookup, Turn } from "../../../engine/command.js";
import { type Schedule, ScheduleSchema, type TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { ScheduleEntity, type ScheduleRow } from "../../../store/entities/triggers.js";
import { createOnce } from "../retry.js";
import { type Author, ownedBy, ownTrigger } from "../trigger.js";
import { repeatedSchedule, scheduleCreation } from "./creation.js";
import { type ScheduleMessage, scheduleMessage } from "./message.js";
import { readCircumstances } from "./stored.js";
import { timetableOf } from "./timetable.js";

const ID_FIELD = "schedule_id";

export function scheduleLookup(ids: readonly string[]): Lookup {
  return { entity: ScheduleEntity, by: { property: "id", values: ids } };
}

export async function listSchedules(
  context: Context,
  paging: Paging,
  author: Author,
): Promise<{ schedules: ScheduleMessage[]; nextPageToken: string }> {
  const { namespace, caller } = author;
  const listing = {
    namespace,
    pager: pagerOf(paging, "schedules"),
    first: "oldest",
    filters: [ownedBy(author)],
  } as const;
  const { items, nextPageToken } = await storedPage(context, ScheduleEntity, listing);
  const circumstancesOf = await readCircumstances(context, author, items);
  return { schedules: items.map((row) => scheduleMessage(row, caller, circumstancesOf(row))), nextPageToken };
}

export async function findSchedule(context: Context, text: string, author: Author): Promise<Schedule> {
  const { namespace, caller } = author;
  const id = idOf(text, ID_FIELD);
  await context.engine.catchUp(namespace);
  const stored = await context.database.orm.em.fork().findOne(ScheduleEntity, { namespace, id });
  const row = ownTrigger(stored, id, ID_FIELD, author);
  const circumstancesOf = await readCircumstances(context, author, [row]);
  return create(ScheduleSchema, scheduleMessage(row, caller, circumstancesOf(row)));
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

export async function schedulePausing(
  context: Context,
  id: string,
  paused: boolean,
  author: Author,
): Promise<Command<{ schedule: ScheduleMessage }>> {
  const { blockedReason, trouble } = await findSchedule(context, id, author);
  const circumstances = { blockedReason, trouble };
  return changing(id, author, ({ draft, carry }, row) => {
    // Resuming one that is running must not lose a firing that is due.
    if (row.paused === paused) return { schedule: scheduleMessage(row, author.caller, circumstances) };
    const change = { id: row.id, paused, nextTime: paused ? null : timeOnResuming(row, draft.now) };
    carry({ entity: ScheduleEntity, kind: "update", row: change });
    return { schedule: scheduleMessage({ ...row, ...change }, author.caller, circumstances) };
  });
}

export function scheduleDeletion(id: string, author: Author): Command<Record<string, never>> {
  return changing(id, author, ({ carry }, row) => {
    carry({ entity: ScheduleEntity, kind: "delete", row });
    return {};
  });
}

export function scheduleHandlers(context: Context) {
  const { engine } = context;
  return {
    createSchedule: {
      roles: ADMINS,
      handle(request, call) {
        const schedule = required(request.schedule, "schedule");
        return createOnce(context, request.requestId, call, {
          entity: ScheduleEntity,
          command: (requestKey) => scheduleCreation(context, schedule, call, requestKey),
          repeat: (earlier) => repeatedSchedule(context, schedule, call, earlier),
        });
      },
    },
    listSchedules: { roles: READERS, handle: (request, call) => listSchedules(context, request, call) },
    setScheduleState: {
      roles: ADMINS,
      handle: async ({ scheduleId, paused }, call) =>
        engine.submit(call.namespace, await schedulePausing(context, scheduleId, required(paused, "paused"), call)),
    },
    deleteSchedule: {
      roles: ADMINS,
      handle: ({ scheduleId }, call) => engine.submit(call.namespace, scheduleDeletion(scheduleId, call)),
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
