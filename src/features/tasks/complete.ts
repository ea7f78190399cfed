import { completeTask } from "../../core/commands/tasks.js";
import type { TaskRow } from "../../core/fleet/rows.js";
import type { CompleteTaskRequest } from "../../gen/caproute/v1/task_pb.js";
import type { Context } from "../context.js";
import { idOf } from "../fields.js";
import { accessible, isAssignee } from "../leases/access.js";
import { endedLeases } from "../leases/history.js";
import type { Call } from "../service.js";
import { accessibleTask, mayReadTask, storedTask } from "./access.js";
import { PayloadEntity, payloadText, weightOf } from "./payload.js";

const MOST_ERROR = 4_096;

/** Cut and not refused: a long message must not cost the task its result. */
function errorText(error: string): string {
  return [...error.slice(0, 2 * MOST_ERROR)].slice(0, MOST_ERROR).join("") || "the agent gave no reason";
}

export async function complete(
  context: Context,
  { leaseId, result }: Pick<CompleteTaskRequest, "leaseId" | "result">,
  { namespace, caller }: Pick<Call, "namespace" | "caller">,
): Promise<TaskRow> {
  const id = idOf(leaseId, "lease_id");
  const error = result.case === "error" ? errorText(result.value) : null;
  const output = result.case === "error" ? null : payloadText(result.value, "output", context.limits);
  const { taskId, task } = await context.turns.submit(namespace, {
    weight: weightOf(output ?? ""),
    lookups: (fleet) => endedLeases(fleet, [id]),
    run({ draft, carry }) {
      const lease = accessible(draft.lease(id), id, caller, isAssignee);
      const taskId = lease.terms.taskId ?? "";
      if (completeTask(draft, lease, error) && output !== null)
        carry({ entity: PayloadEntity, kind: "update", row: { id: taskId, output } });
      return { taskId, task: draft.task(taskId) };
    },
  });
  return accessibleTask(task ?? (await storedTask(context, namespace, taskId)), taskId, caller, mayReadTask);
}
