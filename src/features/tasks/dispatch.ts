import { normaliseName } from "../../core/capability/normalise.js";
import { dispatch, type TaskRequest } from "../../core/commands/tasks.js";
import type { TaskRow } from "../../core/fleet/rows.js";
import { invalid } from "../../core/rejection.js";
import type { DispatchRequest } from "../../gen/caproute/v1/task_pb.js";
import type { Command, Turn } from "../../turn/command.js";
import { TaskEntity } from "../../turn/entities.js";
import { rememberChoice } from "../catalog/selection.js";
import { dispatchInWorkflow } from "../catalog/workflow-lock.js";
import { workflowLookup } from "../catalog/workflows.js";
import type { Context } from "../context.js";
import { ifSet, timeOf } from "../fields.js";
import { findParent, needsParent } from "../leases/history.js";
import { requestHashOf, requestKeyOf, routeRequestOf, termsOf } from "../leases/request.js";
import type { Call } from "../service.js";
import { PayloadEntity, payloadText, weightOf } from "./payload.js";
import { type AttemptFields, attemptTermsOf } from "./terms.js";

export type DispatchFields = Omit<DispatchRequest, "$typeName" | "namespace"> & {
  /** The workload that the requirement is from. */
  readonly workloadId?: string;
};

/** The terms of a Dispatch that do not bear on its route. */
export type TaskTermFields = AttemptFields &
  Pick<DispatchFields, "priority" | "delegationScope" | "labels" | "workflow" | "workloadId">;

/** Checks them as the caller's. `prefix` is the path of the message that holds the fields, with its dot. */
export function taskTermsOf(
  fields: TaskTermFields,
  call: Pick<Call, "caller"> & Partial<Call>,
  prefix = "",
): Omit<TaskRequest, "route" | "requestKey"> {
  const { timeout, ...attempts } = attemptTermsOf(fields, prefix);
  const workflow = ifSet(fields.workflow, `${prefix}workflow`, normaliseName);
  return { ...attempts, terms: { ...termsOf(fields, call, prefix), timeout, workloadId: fields.workloadId, workflow } };
}

/** Checks a dispatch as its caller's. */
export async function taskRequestOf(context: Context, fields: DispatchFields, call: Call): Promise<TaskRequest> {
  const knownParent = needsParent(fields, call) ? await findParent(context, fields, call) : undefined;
  const { route, parent } = routeRequestOf(fields, call, knownParent, { forTask: true, detach: fields.detach });
  if (fields.detach && !parent) throw invalid("detach", "is set, but there is no parent_lease_id to hand off from");
  const { principal } = knownParent?.route ?? route;
  const { requestId } = fields;
  return {
    ...taskTermsOf(fields, call),
    route,
    parent,
    startTime: timeOf(fields.startTime, "start_time"),
    requestKey: requestId ? requestKeyOf("task", requestId, principal, call) : null,
    requestHash: requestId ? requestHashOf(requestId, call) : null,
  };
}

/** The command that commits a task with its input, and then whatever goes with a new one. */
export function taskCommand(
  request: TaskRequest,
  input: string,
  onCreated?: (turn: Turn, task: TaskRow) => void,
): Command<TaskRow> {
  const { workflow } = request.terms;
  const { requestKey } = request;
  return {
    weight: weightOf(input),
    lookups: () => [
      ...(requestKey
        ? [{ entity: TaskEntity, by: { property: "requestKey", values: [requestKey] }, rare: true as const }]
        : []),
      ...(workflow ? [workflowLookup(workflow)] : []),
    ],
    run(turn) {
      const { task, created } = workflow ? dispatchInWorkflow(turn, request, workflow) : dispatch(turn.draft, request);
      if (!created) return task;
      turn.carry({ entity: PayloadEntity, kind: "insert", row: { id: task.id, input, output: null } });
      onCreated?.(turn, task);
      return task;
    },
  };
}

/** Checks a dispatch, and returns its command. Other commands can include it. */
export async function dispatchCommand(context: Context, fields: DispatchFields, call: Call): Promise<Command<TaskRow>> {
  const request = await taskRequestOf(context, fields, call);
  const chosen = request.route.pin !== undefined && !request.parent;
  return taskCommand(request, payloadText(fields.input, "input", context.limits), (turn, task) => {
    if (chosen && task.state !== "UNROUTABLE") rememberChoice(turn, task.route);
  });
}
