import { forget } from "../ejection/lifecycle.js";
import type { Agent } from "../fleet/agent.js";
import { changedProperties } from "../fleet/change-log.js";
import { detailsAfter } from "../fleet/details.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { AgentRow, Detail } from "../fleet/rows/agents.js";
import { Rejection } from "../rejection.js";
import { agentNotFound } from "../routing/route.js";
import { quote } from "../words.js";
import { putIfRoom } from "./room.js";

/** Few agents have these. */
export const ENDPOINT_FIELDS = ["endpointBinding", "endpointTenant"] as const;
type EndpointField = (typeof ENDPOINT_FIELDS)[number];

/** The fields that an agent's owner writes. */
export const DECLARED_FIELDS = [
  "description",
  "version",
  "endpoint",
  ...ENDPOINT_FIELDS,
  "capabilities",
  "capacity",
  "acceptsTasks",
  "credentials",
] as const;

export interface Declaration
  extends Pick<AgentRow, "name" | Exclude<(typeof DECLARED_FIELDS)[number], EndpointField>>,
    Partial<Pick<AgentRow, EndpointField>> {
  readonly group: string | undefined;
  /** Unset keeps an operator's agent's, since a client may not know of them. Code always states all that it has. */
  readonly details?: readonly Detail[] | undefined;
}

/** What an agent says of itself with each heartbeat. */
export type Health = Pick<AgentRow, "downCapabilities" | "selfDraining" | "stuckHandlers">;

export const WELL: Health = { downCapabilities: [], selfDraining: false, stuckHandlers: 0 };

export function existingAgent(fleet: Fleet, name: string): Agent {
  const agent = fleet.agents.byName.get(name);
  if (agent) return agent;
  if (!fleet.agents.byGroup.has(name)) throw agentNotFound(name, "agent_name");
  throw new Rejection("AGENT_NOT_FOUND", `agent_name ${quote(name)} is a group; name one of its instances`);
}

function checkOwner(before: AgentRow, source: AgentRow["source"], field: string): void {
  if (before.source === source) return;
  const owner = source === "CODE" ? "is kept by an operator" : "registers its capabilities in its own code";
  throw new Rejection(
    "AGENT_OWNED_ELSEWHERE",
    `agent ${quote(before.name)} ${owner}; change it there, or have an admin hand it over with "caproute agents transfer"`,
    { field: `${field}.name` },
  );
}

function checkNames({ agents }: Fleet, name: string, group: string, field: string): void {
  if (name === group) return;
  if (agents.isGroup(name))
    throw new Rejection("NAME_TAKEN", `${field}.name ${quote(name)} is the name of another group; choose another`, {
      field: `${field}.name`,
    });
  if ((agents.byName.get(group)?.group ?? group) !== group)
    throw new Rejection(
      "NAME_TAKEN",
      `${field}.group ${quote(group)} is the name of an agent in another group; choose another`,
      { field: `${field}.group` },
    );
}

/** The row that a declaration makes, once it is checked against the agent's owner and the names in use. */
export function declaredRow(
  fleet: Fleet,
  declaration: Declaration,
  source: AgentRow["source"],
  field: string,
): AgentRow {
  const { name } = declaration;
  const before = fleet.get("agent", name);
  const group = declaration.group ?? before?.group ?? name;
  const stated = declaration.details ?? (source === "CODE" ? [] : undefined);
  const details = detailsAfter(before?.details ?? null, stated, declaration.capabilities);
  if (!before) {
    checkNames(fleet, name, group, field);
    return {
      registrationId: null,
      processId: null,
      heartbeatTtl: null,
      offlineTime: null,
      streamClosed: false,
      disabled: false,
      draining: false,
      setByFile: null,
      endpointBinding: "",
      endpointTenant: "",
      ...WELL,
      ...declaration,
      details,
      group,
      source,
    };
  }
  checkOwner(before, source, field);
  if (group !== before.group)
    throw new Rejection(
      "GROUP_IS_FIXED",
      `agent ${quote(name)} is in group ${quote(before.group)}, which never changes; delete the agent to move it`,
      { field: `${field}.group` },
    );
  return { ...before, ...declaration, details, group };
}

/** Stores a row that `declaredRow` made. */
export function putDeclared(draft: Draft, row: AgentRow): Agent {
  putIfRoom(draft, "agent", row);
  const outdated = draft.fleet.scorecards
    .of(row.name)
    .filter((card) => card.patterns.some((pattern) => !row.capabilities.includes(pattern)));
  forget(draft, outdated, "it no longer declares the pattern");
  return existingAgent(draft.fleet, row.name);
}

/** Creates or replaces an operator's agent. */
export function putAgent(draft: Draft, declaration: Declaration, field: string): Agent {
  const row = declaredRow(draft.fleet, declaration, "OPERATOR", field);
  const agent = draft.fleet.agents.byName.get(row.name);
  return agent && changedProperties(agent.row, row).length === 0 ? agent : putDeclared(draft, row);
}
