import { type Caller, isRestricted, mayActAs } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Call } from "../../api/service.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Hop } from "../../core/fleet/rows/request.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { Rejection } from "../../core/rejection.js";
import { knowsOf } from "../../core/routing/inquiry.js";
import { quote } from "../../core/words.js";
import { TaskEntity } from "../../store/entities/work.js";
import { isAssignee, owns } from "../leases/access.js";

function isOwnHop(caller: Caller): (hop: Hop) => boolean {
  return ({ taskOwner }) => isRestricted(caller) && taskOwner === caller.principal;
}

/** Whether the task is the caller's, or was delegated from one that is. */
export function ownsTree(caller: Caller, task: TaskRow): boolean {
  return owns(caller, task) || task.route.chain?.some(isOwnHop(caller)) === true;
}

function readsInFull(caller: Caller, task: TaskRow): boolean {
  return (
    !isRestricted(caller) || owns(caller, task) || (task.group !== null && isAssignee(caller, { group: task.group }))
  );
}

export function mayReadTask(caller: Caller, task: TaskRow): boolean {
  return readsInFull(caller, task) || ownsTree(caller, task);
}

/** Whether the caller may know no more of the task than how it stands. */
export function isHiddenFrom(caller: Caller, task: TaskRow, fleet: Fleet): boolean {
  if (readsInFull(caller, task)) return false;
  const { chain = [], pin, principal } = task.route;
  const own = chain.findLastIndex(isOwnHop(caller));
  if (own < 0) return true;
  const groupOf = (name: string): string => fleet.agents.byName.get(name)?.group ?? name;
  const agents = [pin, task.group === null ? task.attempts.at(-1)?.agent : undefined].filter(
    (name) => name !== undefined,
  );
  const groups = [...chain.slice(own + 1).map(({ group }) => group), ...agents.map(groupOf), task.group];
  const isKnown = (group: string): boolean =>
    knowsOf(fleet, caller.principal, group) ||
    (caller.role === "CALLER" && mayActAs(caller, principal) && fleet.policy.opens(principal, group));
  return groups.some((group) => group !== null && !isKnown(group));
}

export function taskNotFound(id: string): Rejection {
  return new Rejection(
    "TASK_NOT_FOUND",
    `task ${quote(id)} does not exist in this namespace, or is not yours; check the id and the namespace`,
    { taskId: id },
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
  throw taskNotFound(id);
}

/** Whether what the caller is shown of the task depends on the fleet as it is now. */
export function needsFleet(caller: Caller, task: TaskRow): boolean {
  return task.state === "QUEUED" || !readsInFull(caller, task);
}

function storedTask({ database }: Context, asker: Asker, id: string): Promise<TaskRow | null> {
  const { namespace } = asker;
  return database.for(asker).em().findOne(TaskEntity, { namespace, id });
}

/** A task as it stands now, live or ended, if the caller may read it. */
export async function findTask(context: Context, id: string, call: Call): Promise<TaskRow> {
  const { namespace, caller } = call;
  const live = await context.engine.read(namespace, (fleet) => fleet.tasks.get(id), caller);
  return accessibleTask(live ?? (await storedTask(context, call, id)), id, caller, mayReadTask);
}

/** Whether the caller, who may read the task's output now, could have if it had ended on this group. */
export async function mayReadEvents(
  { engine }: Context,
  { namespace, caller }: Asker,
  task: TaskRow,
  group: string,
): Promise<boolean> {
  const onGroup = { ...task, group };
  if (readsInFull(caller, onGroup)) return true;
  return ownsTree(caller, task) && engine.read(namespace, (fleet) => !isHiddenFrom(caller, onGroup, fleet), caller);
}
