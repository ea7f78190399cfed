import type { MessageInitShape } from "@bufbuild/protobuf";
import { isRestricted, seesPayloads } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { boundedText, enumFilter, idOf, ifSet, periodOf, timestampOf } from "../../api/fields.js";
import { type Paging, pagerOf } from "../../api/paging.js";
import type { Asker } from "../../api/resource/declaration.js";
import { visibleRows } from "../../api/resource/read.js";
import { ADMINS, type Handlers, READERS } from "../../api/service.js";
import { storedPage } from "../../api/stored-page.js";
import { invalid } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { TaskState } from "../../gen/caproute/v1/task_pb.js";
import {
  DeliveryOutcome,
  DeliveryOutcomeSchema,
  type DeliverySchema,
  type ListDeliveriesRequest,
  type TriggerService,
} from "../../gen/caproute/v1/trigger_pb.js";
import { DELIVERY_CREATOR, DeliveryEntity, type DeliveryRow } from "../../store/entities/triggers.js";
import { filedUnder, sql, withId } from "../../store/fragment.js";
import { rerunDelivery } from "./intake/rerun.js";
import { schedules } from "./schedules/resource.js";
import { ownedBy } from "./shared/trigger.js";
import { subscriptions } from "./subscriptions/resource.js";

type DeliveryMessage = MessageInitShape<typeof DeliverySchema>;

const OUTPUT_BYTES = 4_096;

interface TaskResult {
  readonly id: string;
  readonly state: keyof typeof TaskState;
  readonly error: string | null;
  readonly output: string | null;
}

/** An output that is too large to show never leaves the database. `offset 0` leaves the planner one probe for each id. */
const RESULTS = `select id, state, error, (select output from task_payload p
    where $3 and state = 'SUCCEEDED' and namespace = $1 and p.id = wanted and octet_length(output) <= $4) as output
  from unnest($2::text[]) wanted,
    lateral (select id, state, error from task where namespace = $1 and id = wanted offset 0) found`;

function deliveryMessage(row: DeliveryRow, task: TaskResult | undefined): DeliveryMessage {
  return {
    deliveryId: row.id,
    triggerId: row.triggerId,
    outcome: DeliveryOutcome[row.outcome],
    taskId: row.taskId ?? "",
    taskState: task && TaskState[task.state],
    error: row.error ?? task?.error ?? "",
    output: task?.output ? JSON.parse(task.output) : undefined,
    scheduleTime: timestampOf(row.scheduleTime),
    eventId: row.eventId ?? "",
    eventType: row.eventType ?? "",
    createTime: timestampOf(row.createTime),
    rerunTime: timestampOf(row.rerunTime),
  };
}

/** Deliveries outlive their trigger, so a key that names none is taken as an id. */
async function triggerIdOf(context: Context, asker: Asker, key: string): Promise<string> {
  const [schedule] = await visibleRows(context, schedules, asker, key);
  const [subscription] = await visibleRows(context, subscriptions, asker, key);
  if (schedule && subscription && schedule.id !== key && subscription.id !== key)
    throw invalid(
      "trigger_id",
      `${quote(key)} names the schedule ${schedule.id} and the subscription ${subscription.id}; give one of those ids`,
    );
  return subscription?.id === key ? key : ((schedule ?? subscription)?.id ?? key);
}

export async function deliveryMessages(
  { database }: Context,
  rows: readonly DeliveryRow[],
  author: Asker,
  withOutputs = seesPayloads(author.caller),
): Promise<DeliveryMessage[]> {
  const ids = rows.flatMap(({ taskId }) => taskId ?? []);
  const values = [author.namespace, ids, withOutputs, OUTPUT_BYTES];
  const results = ids.length === 0 ? [] : await database.for(author).query<TaskResult>(RESULTS, values);
  const tasks = new Map(results.map((task) => [task.id, task]));
  return rows.map((row) => deliveryMessage(row, tasks.get(row.taskId ?? "")));
}

export async function listDeliveries(
  context: Context,
  request: Paging & Pick<ListDeliveriesRequest, "triggerId"> & Partial<ListDeliveriesRequest>,
  author: Asker,
): Promise<{ deliveries: DeliveryMessage[]; nextPageToken: string }> {
  const pager = pagerOf(request, "deliveries");
  const key = ifSet(request.triggerId, "trigger_id", idOf);
  const triggerId = key && (await triggerIdOf(context, author, key));
  const outcome = enumFilter<typeof DeliveryOutcome>(DeliveryOutcomeSchema, request.outcome ?? 0, "outcome");
  const { namespace, caller } = author;
  const filters = [...ownedBy(author), ...(outcome ? [sql`outcome = ${outcome}`] : [])];
  const id = ifSet(request.deliveryId ?? "", "delivery_id", idOf);
  const eventId = boundedText(request.eventId ?? "", "event_id", 4_096);
  if (eventId) filters.push(sql`event_id = ${eventId}`);
  if (id && triggerId) filters.push(sql`trigger_id = ${triggerId}`);
  const own = isRestricted(caller) ? [filedUnder(DELIVERY_CREATOR, namespace, caller.principal)] : undefined;
  const runs = id ? [withId(namespace, id)] : triggerId ? [sql`trigger_id = ${triggerId}`] : own;
  const listing = { asker: author, pager, first: "newest", filters, runs, period: periodOf(request) } as const;
  const { items, nextPageToken } = await storedPage(context, DeliveryEntity, listing);
  return { deliveries: await deliveryMessages(context, items, author), nextPageToken };
}

export function deliveryHandlers(context: Context) {
  return {
    listDeliveries: { roles: READERS, handle: (request, call) => listDeliveries(context, request, call) },
    rerunDelivery: {
      roles: ADMINS,
      async handle({ deliveryId }, call) {
        const row = await rerunDelivery(context, call, idOf(deliveryId, "delivery_id"));
        return { delivery: (await deliveryMessages(context, [row], call))[0] };
      },
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
