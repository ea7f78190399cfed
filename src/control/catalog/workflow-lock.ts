import { dispatch, rememberedTask, type TaskRequest } from "../../core/commands/tasks.js";
import { Rejection } from "../../core/rejection.js";
import { inquire, isVisible } from "../../core/routing/inquiry.js";
import { type RouteRequest, resolveRoute } from "../../core/routing/route.js";
import { quote } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import { WorkflowEntity } from "../../store/entities/catalog.js";
import { existingWorkflow } from "./workflows.js";

/** The request's pin under the workflow's lock. The turn must have looked the workflow up. */
export function pinInWorkflow(
  { draft: { fleet, limits }, found }: Pick<Turn, "draft" | "found">,
  request: RouteRequest,
  name: string,
  field: string,
): string | undefined {
  const { route } = request;
  const { lockedAgent } = existingWorkflow(found(WorkflowEntity), name, field);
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

/** Dispatches with the workflow's lock as the pin. */
export function dispatchInWorkflow(turn: Turn, request: TaskRequest, name: string): ReturnType<typeof dispatch> {
  const { route } = request;
  // A lock binds new tasks only, so a retry gets its task whatever has become of the workflow.
  const earlier = rememberedTask(turn.draft, request.requestKey);
  const pin = earlier ? (route.pin ?? earlier.route.pin) : pinInWorkflow(turn, request, name, "workflow");
  return dispatch(turn.draft, { ...request, route: { ...route, pin } });
}
