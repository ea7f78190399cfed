import type { Caller } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import { pagerOf } from "../../../api/paging.js";
import type { Asker, Names, Resource } from "../../../api/resource/declaration.js";
import { etagFor } from "../../../api/resource/etag.js";
import { mentioning, storedPage } from "../../../api/stored-page.js";
import { ScheduleSchema } from "../../../gen/caproute/v1/trigger_pb.js";
import { ScheduleEntity, type ScheduleRow } from "../../../store/entities/triggers.js";
import { readBlocks } from "../shared/creator.js";
import { ownedBy, SEARCHED, TRIGGER_RESOURCE } from "../shared/trigger.js";
import { type Circumstances, type ScheduleMessage, scheduleMessage } from "./message.js";
import { troublesOf } from "./trouble.js";

type CircumstancesOf = (row: ScheduleRow) => Circumstances;

async function readCircumstances(
  context: Context,
  asker: Asker,
  rows: readonly ScheduleRow[],
): Promise<CircumstancesOf> {
  const blockOf = await readBlocks(context, asker, rows);
  const troubles = await troublesOf(context, asker, rows);
  return (row) => ({ blockedReason: blockOf(row), trouble: troubles.get(row.id) });
}

export const schedules: Resource<ScheduleRow, typeof ScheduleSchema, CircumstancesOf> & Names<"schedule", "id"> = {
  ...TRIGGER_RESOURCE,
  kind: "schedule",
  schema: ScheduleSchema,
  home: {
    entity: ScheduleEntity,
    checkUnused: null,
    onDelete: ({ history }, { id }) => history.delete("scheduleStatus", id),
  },
  fields: {
    ...TRIGGER_RESOURCE.fields,
    cron: "shown",
    timeZone: "shown",
    startTime: "shown",
    endTime: "shown",
    input: "secret",
    allowOverlap: "shown",
    nextTime: "state",
  },
  related: readCircumstances,
  message: (row, { caller, related }) => scheduleMessage(row, caller, related(row)),
  page(context, request, author) {
    const pager = pagerOf(request, "schedules");
    const filters = [...ownedBy(author), ...mentioning(request, SEARCHED)];
    return storedPage(context, ScheduleEntity, { asker: author, pager, first: "oldest", filters });
  },
};

/** The reply to a write. */
export function scheduleReply(
  row: ScheduleRow,
  caller: Caller,
  circumstances: Circumstances = {},
): { schedule: ScheduleMessage } {
  return { schedule: { ...scheduleMessage(row, caller, circumstances), etag: etagFor(schedules, row, caller) } };
}
