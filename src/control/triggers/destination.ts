import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { checkClean } from "../../core/capability/clean.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { askedBy, type Route } from "../../core/fleet/rows.js";
import { invalid } from "../../core/rejection.js";
import { decide } from "../../core/routing/decide.js";
import { inquire } from "../../core/routing/inquiry.js";
import { agentNotFound, checkExclusions, executorNotFound } from "../../core/routing/route.js";
import { groupsTaking } from "../../core/routing/takers.js";
import { quote } from "../../core/words.js";
import type { Lookup, Turn } from "../../engine/command.js";
import { WorkloadEntity } from "../../store/entities/catalog.js";
import { pinInWorkflow } from "../catalog/workflow-lock.js";
import { workflowLookup } from "../catalog/workflows.js";
import { existingWorkload, findWorkload } from "../catalog/workload.js";
import type { Author, NewTrigger } from "./trigger.js";

/** The route that a trigger states, whoever asks for it, and before any workflow's lock. */
export function statedRoute(
  { principal, pin, terms }: Pick<NewTrigger, "principal" | "pin" | "terms">,
  requirements: readonly string[],
): Route {
  const { preferredAgents: preferred, excludedAgents: excluded, executor } = terms;
  return { requirements, principal, pin: pin ?? undefined, preferred, excluded, executor, forTask: true };
}

/** The route of the task that a trigger would make now. */
export async function routeOf(context: Context, trigger: NewTrigger, { namespace, caller }: Author): Promise<Route> {
  const { workloadId, principal } = trigger;
  const requirements = workloadId
    ? [(await findWorkload(context, namespace, workloadId)).requirement]
    : trigger.requirements;
  return {
    ...statedRoute(trigger, requirements),
    ...askedBy(caller.principal, principal),
    restricted: isRestricted(caller) || undefined,
  };
}

/** Refuses an operator's pin that is no group, and an unknown executor. */
function checkNames(fleet: Fleet, { pin, executor, restricted }: Route, field: string): void {
  if (pin !== undefined && !restricted && !fleet.agents.byGroup.has(pin)) {
    const group = fleet.agents.byName.get(pin)?.group;
    throw group
      ? invalid(`${field}.agent`, `${quote(pin)} is one instance; name its group ${quote(group)}`)
      : agentNotFound(pin, `${field}.agent`);
  }
  if (executor !== undefined && !fleet.executors.has(executor)) throw executorNotFound(executor, `${field}.executor`);
}

/** A flawed principal or requirement would slip past the DENY that was written for it, at every firing. */
function checkCleanTrigger(fleet: Fleet, trigger: NewTrigger, route: Route, field: string): void {
  const { principal, creator, requirements } = trigger;
  checkClean(`${field}.`, { principal }, () => principal === creator);
  checkClean(`${field}.`, { required_capabilities: requirements }, (text) => fleet.index.get(text) !== undefined);
  checkExclusions(fleet, route, `${field}.`);
}

/** Warns if nobody could take the task. */
export function routeWarnings(fleet: Fleet, route: Route): string[] {
  const inquiry = inquire(fleet, route);
  const takers = groupsTaking(inquiry).filter((group) => group === (route.pin ?? group));
  return takers.length > 0 ? [] : [`no agent can take its task now: ${decide(inquiry).reason}`];
}

export function destinationLookups({ workloadId, terms: { workflow } }: NewTrigger): Lookup[] {
  return [
    { entity: WorkloadEntity, by: { property: "id", values: workloadId ? [workloadId] : [] } },
    ...(workflow ? [workflowLookup(workflow)] : []),
  ];
}

/** Checks what a new trigger names, in a turn with its `destinationLookups`. Returns the warnings. */
export function checkDestination(turn: Turn, trigger: NewTrigger, route: Route, field: string): string[] {
  const { workloadId, terms } = trigger;
  const { fleet } = turn.draft;
  // The workload may have been deleted since `routeOf` read it. Once the trigger is stored, it cannot be.
  if (workloadId) existingWorkload(turn.found(WorkloadEntity)[0], workloadId);
  checkCleanTrigger(fleet, trigger, route, field);
  checkNames(fleet, route, field);
  const pin = terms.workflow ? pinInWorkflow(turn, { route }, terms.workflow, `${field}.workflow`) : route.pin;
  return routeWarnings(fleet, { ...route, pin });
}
