import { dispatch, type TaskRequest } from "../../core/commands/tasks.js";
import { Rejection } from "../../core/rejection.js";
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
  const { lockedAgent } = existingWorkflow(found(WorkflowEntity), name, "workflow");
  if (lockedAgent === "") return dispatch(draft, request);
  const { route } = request;
  const { pin = lockedAgent } = route;
  const refusal = (problem: string): Rejection =>
    new Rejection(
      "WORKFLOW_LOCKED",
      `workflow ${quote(name)} is locked to ${route.restricted ? "an agent" : `agent ${quote(lockedAgent)}`}, ${problem}`,
      { field: "workflow" },
    );
  const another = `and agent ${quote(pin)} is not it; leave agent out`;
  if (pin !== lockedAgent && draft.fleet.agents.byName.get(pin)?.group !== lockedAgent) throw refusal(another);
  try {
    return dispatch(draft, { ...request, route: { ...route, pin } });
  } catch (error) {
    if (!(error instanceof Rejection && error.reason === "AGENT_NOT_FOUND")) throw error;
    // A right guess at a hidden agent's name is answered as a wrong one is.
    const guessed = route.restricted && route.pin !== undefined;
    throw refusal(
      guessed ? another : "which does not exist or is not open to this request; have an admin change the lock",
    );
  }
}
