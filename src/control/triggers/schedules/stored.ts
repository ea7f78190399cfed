import type { Context } from "../../../api/context.js";
import type { ScheduleRow } from "../../../store/entities/triggers.js";
import { readBlocks } from "../creator.js";
import type { Author } from "../trigger.js";
import type { Circumstances } from "./message.js";
import { troublesOf } from "./trouble.js";

/** Reads what the messages of these schedules need beside their rows. */
export async function readCircumstances(
  context: Context,
  { namespace }: Author,
  rows: readonly ScheduleRow[],
): Promise<(row: ScheduleRow) => Circumstances> {
  const blockOf = await readBlocks(context, namespace, rows);
  const troubles = await troublesOf(context, namespace, rows);
  return (row) => ({ blockedReason: blockOf(row), trouble: troubles.get(row.id) });
}
