import type { TaskRow } from "../../core/fleet/rows.js";
import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { TaskEntity } from "../../turn/entities.js";
import { type Caller, isRestricted } from "../caller.js";
import type { Context } from "../context.js";
import { isAssignee, owns } from "../leases/access.js";
import type { Call } from "../service.js";

export function mayReadTask(caller: Caller, task: TaskRow): boolean {
  return (
    !isRestricted(caller) || owns(caller, task) || (task.group !== null && isAssignee(caller, { group: task.group }))
  );
}

/** The task, if the caller may use it so. An id alone confers nothing, not even that the task exists. */
export function accessibleTask(
  task: TaskRow | null | undefined,
  id: string,
  caller: Caller,
  may: (caller: Caller, task: TaskRow) => boolean,
): TaskRow {
  if (task && may(caller, task)) return task;
  throw new Rejection(
    "TASK_NOT_FOUND",
    `task ${quote(id)} does not exist in this namespace, or is not yours; check the id and the namespace`,
    { taskId: id },
  );
}

export function storedTask({ database }: Context, namespace: string, id: string): Promise<TaskRow | null> {
  return database.orm.em.fork().findOne(TaskEntity, { namespace, id });
}

/** A task as it stands now, live or ended, if the caller may read it. */
export async function findTask(context: Context, id: string, { namespace, caller }: Call): Promise<TaskRow> {
  const live = await context.turns.read(namespace, (fleet) => fleet.tasks.get(id));
  return accessibleTask(live ?? (await storedTask(context, namespace, id)), id, caller, mayReadTask);
}
