import { normaliseName } from "../../core/capability/normalise.js";
import { dispatch, type TaskRequest } from "../../core/commands/tasks.js";
import type { LeaseRow, TaskRow } from "../../core/fleet/rows.js";
import { invalid } from "../../core/rejection.js";
import type { DispatchRequest } from "../../gen/caproute/v1/task_pb.js";
import type { Command } from "../../turn/command.js";
import { TaskEntity } from "../../turn/entities.js";
import { rememberChoice } from "../catalog/selection.js";
import { dispatchInWorkflow } from "../catalog/workflow-lock.js";
import { workflowLookup } from "../catalog/workflows.js";
import type { Context } from "../context.js";
import { boundedNumber, DAY, HOUR, ifSet, millisOf, SECOND } from "../fields.js";
import { findParent, needsParent } from "../leases/history.js";
import { DEFAULT_TTL, requestKeyOf, routeRequestOf, termsOf, ttlOf } from "../leases/request.js";
import type { Call } from "../service.js";
import { PayloadEntity, payloadText, weightOf } from "./payload.js";

export type DispatchFields = Omit<DispatchRequest, "$typeName" | "namespace"> & {
  /** The workload that the requirement is from. */
  readonly workloadId?: string;
};

function taskRequestOf(fields: DispatchFields, call: Call, knownParent: LeaseRow | undefined): TaskRequest {
  const { route, parent } = routeRequestOf(fields, call, knownParent, { forTask: true, detach: fields.detach });
  if (fields.detach && !parent) throw invalid("detach", "is set, but there is no parent_lease_id to hand off from");
  const { principal } = knownParent?.route ?? route;
  return {
    route,
    parent,
    terms: {
      ...termsOf(fields, call),
      timeout: millisOf(fields.timeout, "timeout", SECOND, 7 * DAY),
      workloadId: fields.workloadId,
      workflow: ifSet(fields.workflow, "workflow", normaliseName),
    },
    ttl: ttlOf(fields.ttl) ?? DEFAULT_TTL,
    maxWait: millisOf(fields.maxWait, "max_wait", 0, DAY) ?? HOUR,
    waitForAgent: fields.waitForAgent,
    maxAttempts: boundedNumber(fields.maxAttempts || 1, "max_attempts", 1, 100),
    requestKey: fields.requestId ? requestKeyOf("task", fields.requestId, principal, call) : null,
  };
}

/** Checks a dispatch, and returns the command that commits the task with its input. Other commands can include it. */
export async function dispatchCommand(context: Context, fields: DispatchFields, call: Call): Promise<Command<TaskRow>> {
  const parent = needsParent(fields, call) ? await findParent(context, fields, call) : undefined;
  const request = taskRequestOf(fields, call, parent);
  const input = payloadText(fields.input, "input", context.limits);
  const { workflow } = request.terms;
  const chosen = request.route.pin !== undefined && !request.parent;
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
      if (created) turn.carry({ entity: PayloadEntity, kind: "insert", row: { id: task.id, input, output: null } });
      if (created && chosen && task.state !== "UNROUTABLE") rememberChoice(turn, task.route);
      return task;
    },
  };
}
