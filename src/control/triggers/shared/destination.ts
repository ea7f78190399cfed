import type { EntityManager } from "@mikro-orm/core";
import { type Caller, isRestricted } from "../../../api/caller.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { checkClean } from "../../../core/capability/clean.js";
import type { Draft } from "../../../core/fleet/draft.js";
import type { Fleet } from "../../../core/fleet/fleet.js";
import { askedBy, type Route } from "../../../core/fleet/rows/request.js";
import { invalid } from "../../../core/rejection.js";
import { decide } from "../../../core/routing/decide.js";
import { inquire } from "../../../core/routing/inquiry.js";
import { agentNotFound, checkExclusions, executorNotFound } from "../../../core/routing/route.js";
import { groupsTaking } from "../../../core/routing/takers.js";
import { quote } from "../../../core/words.js";
import { pinInWorkflow } from "../../../scheduling/tasks/workflow-lock.js";
import { WorkflowEntity, type WorkflowRow, WorkloadEntity } from "../../../store/entities/catalog.js";
import { existingWorkload } from "../../catalog/workload.js";
import type { NewTrigger } from "./trigger.js";

/** Where the task that a trigger would make now goes. */
interface Destination {
  readonly route: Route;
  /** Null if the trigger names none, or one that does not exist. */
  readonly workflow: WorkflowRow | null;
}

/** The route that a trigger states, whoever asks for it, and before any workflow's lock. */
export function statedRoute(
  { principal, pin, terms }: Pick<NewTrigger, "principal" | "pin" | "terms">,
  requirements: readonly string[],
): Route {
  const { preferredAgents: preferred, excludedAgents: excluded, executor, costs, affinityKey } = terms;
  const placement = { pin: pin ?? undefined, preferred, excluded, executor, costs, affinityKey };
  return { requirements, principal, ...placement, forTask: true };
}

/** Reads the workloads and workflows that these triggers name. The answer throws for a workload that does not exist. */
export async function readDestinations(
  em: EntityManager,
  namespace: string,
  triggers: readonly NewTrigger[],
): Promise<(trigger: NewTrigger, caller: Caller) => Destination> {
  const id = [...new Set(triggers.flatMap(({ workloadId }) => workloadId ?? []))];
  const name = [...new Set(triggers.flatMap(({ terms }) => terms.workflow ?? []))];
  const workloads = id.length > 0 ? await em.find(WorkloadEntity, { namespace, id }) : [];
  const workflows = name.length > 0 ? await em.find(WorkflowEntity, { namespace, name }) : [];
  return (trigger, caller) => {
    const { workloadId, principal, terms } = trigger;
    const workload = workloads.find((row) => row.id === workloadId);
    const requirements = workloadId ? [existingWorkload(workload, workloadId).requirement] : trigger.requirements;
    const route = {
      ...statedRoute(trigger, requirements),
      ...askedBy(caller.principal, principal),
      restricted: isRestricted(caller) || undefined,
    };
    return { route, workflow: workflows.find((row) => row.name === terms.workflow) ?? null };
  };
}

export async function readDestination(
  em: EntityManager,
  trigger: NewTrigger,
  { namespace, caller }: Asker,
): Promise<Destination> {
  return (await readDestinations(em, namespace, [trigger]))(trigger, caller);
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

/** Checks what a new trigger names against the fleet. Returns the warnings. */
export function checkDestination(
  draft: Draft,
  trigger: NewTrigger,
  { route, workflow }: Destination,
  field: string,
): string[] {
  const { fleet } = draft;
  checkCleanTrigger(fleet, trigger, route, field);
  checkNames(fleet, route, field);
  const name = trigger.terms.workflow;
  const pin = name ? pinInWorkflow(draft, { route }, name, workflow, `${field}.workflow`) : route.pin;
  return routeWarnings(fleet, { ...route, pin });
}

/** The same for a trigger that is put. A file may come before an agent that registers from code, so that only warns. */
export function reviewDestination(
  draft: Draft,
  trigger: NewTrigger,
  destination: Destination,
  field: string,
): string[] {
  const { route, workflow } = destination;
  const { byGroup, byName } = draft.fleet.agents;
  const group = workflow?.lockedAgent || route.pin;
  if (!group || group !== (route.pin ?? group) || byGroup.has(group) || byName.has(group))
    return checkDestination(draft, trigger, destination, field);
  const unpinned = { route: { ...route, pin: undefined }, workflow: workflow && { ...workflow, lockedAgent: "" } };
  checkDestination(draft, trigger, unpinned, field);
  return [`agent ${quote(group)} does not exist yet, so no task can start`];
}
