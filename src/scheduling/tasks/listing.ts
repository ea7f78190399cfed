import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { enumFilter, idOf, ifSet, periodOf } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import type { Call } from "../../api/service.js";
import { storedPage } from "../../api/stored-page.js";
import { normalisePrincipal } from "../../core/capability/normalise.js";
import {
  type ListTasksRequest,
  type ListTasksResponseSchema,
  type TaskState,
  TaskStateSchema,
} from "../../gen/caproute/v1/task_pb.js";
import { TASK_OWNER, TaskEntity } from "../../store/entities/work.js";
import { contains, type Fragment, filedUnder, joined, sql } from "../../store/fragment.js";
import { conditionsOf, workFilterOf } from "../leases/filters.js";
import { requestHashOf, requestKeyOf } from "../leases/request.js";
import { presentMessages } from "./message.js";

/** Tasks stored by 0.1.0 have only the key, which the caller that sent the id can make again. */
function withRequestId({ requestId, principal }: ListTasksRequest, call: Call): Fragment[] {
  const actedFor = ifSet(principal, "principal", normalisePrincipal) ?? call.caller.principal;
  const requestKey = requestKeyOf("task", requestId, actedFor, call);
  const hashed = sql`request_hash = ${requestHashOf(requestId, call)}`;
  return [hashed, sql`request_key = ${requestKey} and request_hash is null`];
}

function searchOf(request: ListTasksRequest, call: Call): { filters: Fragment[]; runs: Fragment[] | undefined } {
  const { namespace, caller } = call;
  const belowOwn = contains("route", { chain: [{ taskOwner: caller.principal }] });
  const filters = conditionsOf(workFilterOf(request, caller), [belowOwn]);
  const state = enumFilter<typeof TaskState>(TaskStateSchema, request.state, "state");
  const rootId = ifSet(request.rootTaskId, "root_task_id", idOf);
  if (state) filters.push(sql`state = ${state}`);

  // The conditions that have an index, the narrowest first.
  const indexed: Fragment[][] = [];
  if (request.requestId !== "") indexed.push(withRequestId(request, call));
  if (rootId)
    indexed.push([
      sql`namespace = ${namespace} and id = ${rootId} and root_id = ${rootId}`,
      sql`root_id = ${rootId} and root_id collate "C" <> id`,
    ]);
  if (state === "QUEUED" || state === "RUNNING") indexed.push([sql`namespace = ${namespace} and end_time is null`]);
  if (caller.role === "CALLER")
    indexed.push(
      [caller.principal, ""].map((owner) => sql`${filedUnder(TASK_OWNER, namespace, owner)} and state <> ''`),
    );
  const [runs, ...others] = indexed;
  return { runs, filters: [...filters, ...others.map((other) => joined(other, "or"))] };
}

export async function listTasks(
  context: Context,
  request: ListTasksRequest,
  call: Call,
): Promise<MessageInitShape<typeof ListTasksResponseSchema>> {
  const listing = {
    asker: call,
    pager: pagerOf(request, "tasks"),
    first: "newest",
    period: periodOf(request),
    ...searchOf(request, call),
  } as const;
  const { items, nextPageToken } = await storedPage(context, TaskEntity, listing);
  const tasks = await presentMessages(context, items, call);
  // Whether a hidden task is listed would tell a right guess at its agent or its labels from a wrong one.
  const guesses = request.agent !== "" || Object.keys(request.labels).length > 0;
  return { tasks: guesses ? tasks.filter(({ hidden }) => !hidden) : tasks, nextPageToken };
}
