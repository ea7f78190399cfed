import type { Caller } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { DAY, idOf, millisOf } from "../../api/fields.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Call } from "../../api/service.js";
import { completeTask, declineTask, type Failure } from "../../core/commands/tasks.js";
import { settleQueue } from "../../core/commands/waiting.js";
import { costsOf } from "../../core/fleet/costs.js";
import type { Costs } from "../../core/fleet/rows/policy.js";
import type { Limits } from "../../core/limits.js";
import { invalid } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import type { Turn } from "../../engine/command.js";
import type { CompleteTaskRequest, DeclineTaskRequest } from "../../gen/caproute/v1/task_pb.js";
import { accessible, isAssignee } from "../leases/access.js";
import { presentMessage, type TaskMessage } from "./message.js";
import { payloadText, weightOf } from "./payload.js";
import { storeOutput } from "./stored-payloads.js";

const MOST_ERROR = 4_096;

/** Cut and not refused: a long message must not cost the task its result. */
function errorText(error: string): string {
  return [...error.slice(0, 2 * MOST_ERROR)].slice(0, MOST_ERROR).join("") || "the agent gave no reason";
}

type Completion = Pick<CompleteTaskRequest, "leaseId" | "result"> & Partial<CompleteTaskRequest>;

function failureOf({ result, final, retryAfter }: Completion): Failure | null {
  if (result.case === "error")
    return { error: errorText(result.value), final, retryAfter: millisOf(retryAfter, "retry_after", 0, DAY) };
  if (final || retryAfter) throw invalid(final ? "final" : "retry_after", "is set, but there is no error; give one");
  return null;
}

/** A checked CompleteTask. */
export interface Completing {
  readonly leaseId: string;
  readonly failure: Failure | null;
  readonly output: string | null;
  readonly used: Costs | undefined;
  readonly weight: number;
}

export function completingOf(request: Completion, limits: Limits): Completing {
  const { result } = request;
  const leaseId = idOf(request.leaseId, "lease_id");
  const failure = failureOf(request);
  const used = costsOf(request.used, "used");
  const output = result.case === "error" ? null : payloadText(result.value, "output", limits);
  return { leaseId, failure, output, used, weight: weightOf(output ?? "") };
}

/** Returns the task's id. */
export function record(turn: Turn, caller: Caller, { leaseId, failure, output, used }: Completing): string {
  const { draft } = turn;
  const lease = accessible(draft.lease(leaseId), leaseId, caller, isAssignee);
  const taskId = lease.terms.taskId ?? "";
  if (completeTask(draft, lease, failure, used) && output !== null) storeOutput(turn, taskId, output);
  return taskId;
}

export function* recordAndShow(
  turn: Turn,
  caller: Caller,
  completing: Completing,
): Sliced<{ task: TaskMessage | undefined }> {
  const { draft } = turn;
  const taskId = record(turn, caller, completing);
  // The reply tells where the task went next.
  if (draft.requeued.has(taskId)) yield* settleQueue(draft);
  const task = draft.task(taskId);
  return { task: task && presentMessage(task, draft.fleet, caller) };
}

export async function complete(context: Context, request: Completion, call: Asker): Promise<TaskMessage | undefined> {
  const { namespace, caller } = call;
  const completing = completingOf(request, context.limits);
  const run = (turn: Turn) => recordAndShow(turn, caller, completing);
  return (await context.engine.submit(namespace, { weight: completing.weight, caller, urgent: true, run })).task;
}

export function decline(
  { engine }: Context,
  { leaseId }: DeclineTaskRequest,
  { namespace, caller }: Call,
): Promise<void> {
  const id = idOf(leaseId, "lease_id");
  return engine.submit(namespace, {
    caller,
    run: ({ draft }) => declineTask(draft, accessible(draft.lease(id), id, caller, isAssignee)),
  });
}
