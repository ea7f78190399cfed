import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import { dispatch, rememberedTask, type TaskRequest } from "../../core/commands/tasks.js";
import type { Draft } from "../../core/fleet/draft.js";
import { Rejection } from "../../core/rejection.js";
import { inquire, isVisible } from "../../core/routing/inquiry.js";
import { type RouteRequest, resolveRoute } from "../../core/routing/route.js";
import { quote } from "../../core/words.js";
import { WorkflowEntity, type WorkflowRow } from "../../store/entities/catalog.js";

export function workflowNotFound(name: string, field: string): Rejection {
  return new Rejection("WORKFLOW_NOT_FOUND", `${field} ${quote(name)} is not in this namespace; check the name`, {
    field,
  });
}

export async function findWorkflow(
  { database }: Context,
  asker: Asker,
  name: string | undefined,
): Promise<WorkflowRow | null> {
  const { namespace } = asker;
  return name ? database.for(asker).em().findOne(WorkflowEntity, { namespace, name }) : null;
}

export function existingWorkflow(workflow: WorkflowRow | null, name: string, field: string): WorkflowRow {
  if (!workflow) throw workflowNotFound(name, field);
  return workflow;
}

/** The request's pin under the lock of the workflow that `name` stands for. */
export function pinInWorkflow(
  { fleet, limits }: Draft,
  request: RouteRequest,
  name: string,
  workflow: WorkflowRow | null,
  field: string,
): string | undefined {
  const { route } = request;
  const { lockedAgent } = existingWorkflow(workflow, name, field);
  if (lockedAgent === "") return route.pin;
  const refusal = (problem: string): Rejection =>
    new Rejection(
      "WORKFLOW_LOCKED",
      `${field} ${quote(name)} is locked to ${route.restricted ? "an agent" : `agent ${quote(lockedAgent)}`}, ${problem}`,
      { field },
    );
  // The pin is looked at last, so that no answer tells a right guess at a hidden agent's name from a wrong one.
  const inquiry = inquire(fleet, resolveRoute(fleet, { ...request, route: { ...route, pin: undefined } }, limits));
  if (!fleet.agents.byGroup.has(lockedAgent) || !isVisible(lockedAgent, inquiry))
    throw refusal("which does not exist or is not open to this request; have an admin change the lock");
  const { pin = lockedAgent } = route;
  if (pin !== lockedAgent && fleet.agents.byName.get(pin)?.group !== lockedAgent)
    throw refusal(`and agent ${quote(pin)} is not it; leave agent out`);
  return pin;
}

/** Dispatches with the lock of the request's workflow, if it has one, as the pin. */
export function dispatchInWorkflow(
  draft: Draft,
  request: TaskRequest,
  workflow: WorkflowRow | null,
): ReturnType<typeof dispatch> {
  const { route, terms } = request;
  if (!terms.workflow) return dispatch(draft, request);
  // A lock binds new tasks only, so a retry gets its task whatever has become of the workflow.
  const earlier = rememberedTask(draft, request.requestKey);
  const pin = earlier
    ? (route.pin ?? earlier.route.pin)
    : pinInWorkflow(draft, request, terms.workflow, workflow, "workflow");
  return dispatch(draft, { ...request, route: { ...route, pin } });
}
