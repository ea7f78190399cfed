import { create } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import { timestampOf } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { type SubscriptionTrouble, SubscriptionTroubleSchema } from "../../../gen/caproute/v1/trigger_pb.js";
import type { RunFailure, SubscriptionRow } from "../../../store/entities/triggers.js";
import { toMillis } from "../../../store/sql.js";
import { ERROR_CHARACTERS, failingText, shortError } from "../shared/failure.js";

const MOST_DELIVERIES = 1_000;

/**
 * The subscriptions whose newest result is a failure. Events can come far faster than a schedule fires, so this is
 * worked out when it is read, and the end of a task writes nothing for it. It stops at the first delivery with a result.
 */
const FAILING = `select wanted as id, "taskId", error, time from unnest($2::text[]) wanted, lateral (
    select d.task_id as "taskId", left(coalesce(d.error, t.error, ''), ${ERROR_CHARACTERS + 1}) as error,
      ${toMillis("coalesce(t.end_time, d.rerun_time, d.create_time)")} as time,
      d.outcome = 'FAILED' or t.state in ('FAILED', 'UNROUTABLE') as failed
    from (select * from delivery where trigger_id = wanted and namespace = $1 order by id desc limit ${MOST_DELIVERIES}) d
      left join lateral (select state, error, end_time from task where namespace = $1 and id = d.task_id offset 0) t on true
    where t.state is null or (t.end_time is not null and t.state <> 'CANCELLED')
    order by d.id desc limit 1) newest
  where failed`;

/** The troubles of these subscriptions, paused or not, by id. */
export async function troublesOf(
  { database }: Pick<Context, "database">,
  asker: Asker,
  subscriptions: readonly SubscriptionRow[],
): Promise<Map<string, SubscriptionTrouble>> {
  if (subscriptions.length === 0) return new Map();
  const values = [asker.namespace, subscriptions.map(({ id }) => id)];
  const rows = await database.for(asker).query<RunFailure & { id: string }>(FAILING, values);
  return new Map(
    rows.map(({ id, taskId, time, error }) => {
      const message = failingText({ taskId, time, error: shortError(error) });
      return [id, create(SubscriptionTroubleSchema, { message, taskId: taskId ?? "", causeTime: timestampOf(time) })];
    }),
  );
}
