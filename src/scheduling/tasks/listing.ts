import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { enumFilter, idOf, ifSet, timeOf } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import type { Call } from "../../api/service.js";
import { storedPage } from "../../api/stored-page.js";
import { normalisePrincipal, normaliseRequirement } from "../../core/capability/normalise.js";
import { invalid } from "../../core/rejection.js";
import {
  type ListTasksRequest,
  type ListTasksResponseSchema,
  type TaskState,
  TaskStateSchema,
} from "../../gen/caproute/v1/task_pb.js";
import { contains } from "../../store/contains.js";
import { TaskEntity } from "../../store/entities/fleet.js";
import { workFilters } from "../leases/filters.js";
import { requestHashOf, requestKeyOf } from "../leases/request.js";
import { presentMessages } from "./message.js";

/** Tasks stored by 0.1.0 have only the key, which the caller that sent the id can make again. */
function withRequestId({ requestId, principal }: ListTasksRequest, call: Call): object {
  const actedFor = ifSet(principal, "principal", normalisePrincipal) ?? call.caller.principal;
  const requestKey = requestKeyOf("task", requestId, actedFor, call);
  return { $or: [{ requestHash: requestHashOf(requestId, call) }, { requestKey }] };
}

function filtersOf(request: ListTasksRequest, call: Call): object[] {
  const belowOwn = contains("route", { chain: [{ taskOwner: call.caller.principal }] });
  const filters = workFilters(request, call, [belowOwn]);
  const state = enumFilter<typeof TaskState>(TaskStateSchema, request.state, "state");
  const rootId = ifSet(request.rootTaskId, "root_task_id", idOf);
  const capability = ifSet(request.capability, "capability", normaliseRequirement);
  const [start, end] = [timeOf(request.startTime, "start_time"), timeOf(request.endTime, "end_time")];
  if (start !== null && end !== null && end < start) throw invalid("end_time", "is before start_time; swap the two");
  if (state) filters.push(state === "QUEUED" || state === "RUNNING" ? { state, endTime: null } : { state });
  if (rootId) filters.push({ rootId });
  if (capability) filters.push(contains("route", { requirements: [capability] }));
  if (request.requestId !== "") filters.push(withRequestId(request, call));
  if (start !== null) filters.push({ createTime: { $gte: start } });
  if (end !== null) filters.push({ createTime: { $lt: end } });
  return filters;
}

export async function listTasks(
  context: Context,
  request: ListTasksRequest,
  call: Call,
): Promise<MessageInitShape<typeof ListTasksResponseSchema>> {
  const listing = { asker: call, pager: pagerOf(request, "tasks"), filters: filtersOf(request, call) };
  const { items, nextPageToken } = await storedPage(context, TaskEntity, { ...listing, first: "newest" });
  const tasks = await presentMessages(context, items, call);
  // Whether a hidden task is listed would tell a right guess at its agent or its labels from a wrong one.
  const guesses = request.agent !== "" || Object.keys(request.labels).length > 0;
  return { tasks: guesses ? tasks.filter(({ hidden }) => !hidden) : tasks, nextPageToken };
}
