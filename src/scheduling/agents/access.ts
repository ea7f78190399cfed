import { type Caller, groupOf } from "../../api/caller.js";
import type { Declaration } from "../../core/commands/put-agent.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { Rejection } from "../../core/rejection.js";
import { agentNotFound } from "../../core/routing/route.js";
import { quote } from "../../core/words.js";

/** The group that a name stands for, as an instance's or as its own. */
function groupNamed({ agents }: Fleet, name: string): string | undefined {
  return agents.byName.get(name)?.group ?? (agents.byGroup.has(name) ? name : undefined);
}

/** Lets through an admin and the agent's own group. To anyone else the agent does not exist. */
export function checkMayActFor(caller: Caller, fleet: Fleet, agentName: string): void {
  if (caller.role === "ADMIN") return;
  const group = groupOf(caller);
  if (group === undefined || groupNamed(fleet, agentName) !== group) throw agentNotFound(agentName, "agent_name");
}

/** The declaration as this caller may register it: an AGENT's is always in its token's group. */
export function inOwnGroup(caller: Caller, fleet: Fleet, declaration: Declaration): Declaration {
  const group = groupOf(caller);
  if (group === undefined) return declaration;
  if ((declaration.group ?? group) !== group)
    throw new Rejection(
      "GROUP_NOT_ALLOWED",
      `agent.group ${quote(declaration.group ?? "")} is not this token's; leave it out to register in ${quote(group)}`,
      { field: "agent.group" },
    );
  // Names are unique, so that one is taken cannot be hidden. By whom, and as what, can.
  if ((groupNamed(fleet, declaration.name) ?? group) !== group)
    throw new Rejection("NAME_TAKEN", `agent.name ${quote(declaration.name)} is taken; choose another`, {
      field: "agent.name",
    });
  return { ...declaration, group };
}
