import { dispatch, rememberedTask, type TaskRequest } from "../../core/commands/tasks.js";
import { Rejection } from "../../core/rejection.js";
import { inquire, isVisible } from "../../core/routing/inquiry.js";
import { resolveRoute } from "../../core/routing/route.js";
import { quote } from "../../core/words.js";
import type { Turn } from "../../turn/command.js";
import { WorkflowEntity } from "./entities.js";
import { existingWorkflow } from "./workflows.js";

/** Dispatches with the workflow's lock as the pin. The turn must have looked the workflow up. */
export function dispatchInWorkflow(
  { draft, found }: Turn,
  request: TaskRequest,
  name: string,
): ReturnType<typeof dispatch> {
  const { fleet, limits } = draft;
  const { route } = request;
  const pinnedTo = (pin: string | undefined): TaskRequest => ({ ...request, route: { ...route, pin } });
  // A lock binds new tasks only, so a retry gets its task whatever has become of the workflow.
  const earlier = rememberedTask(draft, request.requestKey);
  if (earlier) return dispatch(draft, pinnedTo(route.pin ?? earlier.route.pin));

  const { lockedAgent } = existingWorkflow(found(WorkflowEntity), name, "workflow");
  if (lockedAgent === "") return dispatch(draft, request);
  const refusal = (problem: string): Rejection =>
    new Rejection(
      "WORKFLOW_LOCKED",
      `workflow ${quote(name)} is locked to ${route.restricted ? "an agent" : `agent ${quote(lockedAgent)}`}, ${problem}`,
      { field: "workflow" },
    );
  // The pin is looked at last, so that no answer tells a right guess at a hidden agent's name from a wrong one.
  const inquiry = inquire(fleet, resolveRoute(fleet, pinnedTo(undefined), limits));
  if (!fleet.agents.byGroup.has(lockedAgent) || !isVisible(lockedAgent, inquiry))
    throw refusal("which does not exist or is not open to this request; have an admin change the lock");
  const { pin = lockedAgent } = route;
  if (pin !== lockedAgent && fleet.agents.byName.get(pin)?.group !== lockedAgent)
    throw refusal(`and agent ${quote(pin)} is not it; leave agent out`);
  return dispatch(draft, pinnedTo(pin));
}
