import { create } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { idOf } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { Rejection } from "../../core/rejection.js";
import type { Turn } from "../../engine/command.js";
import { DispatchRequestSchema, type RetryTaskRequest } from "../../gen/caproute/v1/task_pb.js";
import { statedFieldsOf } from "../leases/message.js";
import { findTask, taskNotFound } from "./access.js";
import { type DispatchFields, taskCommand, taskRequestOf } from "./dispatch.js";
import { readInputs } from "./stored-payloads.js";
import { findWorkflow } from "./workflow-lock.js";

/** The fields of a task's dispatch that its caller's authority bears on. */
function fieldsOf({ route, terms }: TaskRow, requestId: string): DispatchFields {
  const parent = route.chain?.at(-1);
  const fields = create(DispatchRequestSchema, {
    ...statedFieldsOf(route),
    requestId,
    detach: parent?.detached,
    // A child inherits these two, and an agent may not be allowed to state them.
    principal: parent ? undefined : route.principal,
    priority: parent ? undefined : terms.priority,
    delegationScope: terms.scope && { capabilities: [...terms.scope] },
    workflow: terms.workflow,
  });
  return { ...fields, workloadId: terms.workloadId };
}

function link({ draft, history, notify }: Turn, id: string, retry: TaskRow, unlessRetried: boolean): void {
  const ended = draft.task(id);
  if (!ended) throw taskNotFound(id);
  if (unlessRetried && ended.retriedBy !== null)
    throw new Rejection("TASK_ALREADY_RETRIED", `task ${id} has been retried as ${ended.retriedBy}`, { taskId: id });
  draft.endedTasks.add({ ...ended, retriedBy: retry.id });
  history.update("endedTask", id, { retriedBy: retry.id });
  notify(["task", "~", id, { retriedBy: retry.id }]);
}

export async function retryTask(
  context: Context,
  { taskId, requestId, unlessRetried }: RetryTaskRequest,
  call: Call,
): Promise<TaskRow> {
  const ended = await findTask(context, idOf(taskId, "task_id"), call);
  const { id, state, ttl, maxWait, waitForAgent, maxAttempts, backoff, terms } = ended;
  if (ended.endTime === null)
    throw new Rejection(
      "TASK_NOT_ENDED",
      `task ${id} is ${state.toLowerCase()}; wait for its end, or cancel it first`,
      {
        taskId: id,
      },
    );
  const checked = await taskRequestOf(context, fieldsOf(ended, requestId), call);
  const request = {
    ...{ ...checked, ttl, maxWait, waitForAgent, maxAttempts, backoff, retryOf: id },
    terms: { ...checked.terms, timeout: terms.timeout, labels: terms.labels },
  };
  const [input] = await readInputs(context, call, [id]);
  // History is pruned at any moment, and an empty input must not stand in for the real one.
  if (!input) throw taskNotFound(id);
  const command = taskCommand(request, input, {
    workflow: await findWorkflow(context, call, request.terms.workflow),
    onCreated: (turn, task) => link(turn, id, task, unlessRetried),
  });
  return context.engine.submit(call.namespace, { ...command, caller: call.caller }).catch((error: unknown) => {
    if (!(error instanceof Rejection) || error.reason !== "PARENT_LEASE_ENDED") throw error;
    const remedy = ended.rootId === id ? "delegate it again under a live lease" : `retry its root task ${ended.rootId}`;
    throw new Rejection(error.reason, `task ${id} was delegated, and its parent has ended; ${remedy}`, { taskId: id });
  });
}
