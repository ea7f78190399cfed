import { digestOf } from "../../api/digest.js";
import { boundedNumber, boundedText, ifSet } from "../../api/fields.js";
import { checkExpected, type Expected } from "../../api/resource/etag.js";
import { checkClean, flawIn } from "../../core/capability/clean.js";
import { canonical, normaliseList, normaliseName, normalisePatterns } from "../../core/capability/normalise.js";
import { patternWarnings } from "../../core/capability/warnings.js";
import { DECLARED_FIELDS, type Declaration, ENDPOINT_FIELDS, putAgent } from "../../core/commands/put-agent.js";
import type { Agent } from "../../core/fleet/agent.js";
import { lengthOfAll } from "../../core/fleet/details.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { AgentRow } from "../../core/fleet/rows/agents.js";
import type { Limits } from "../../core/limits.js";
import type { Agent as AgentMessage } from "../../gen/caproute/v1/agent_pb.js";
import { detailsOf, detailWarnings } from "./details.js";

export function credentialsOf(names: readonly string[], field: string): string[] {
  return normaliseList(names, field, 64, normaliseName).sort();
}

export function declarationOf(agent: AgentMessage, field: string, limits: Limits): Declaration {
  const declaration = {
    name: normaliseName(agent.name, `${field}.name`),
    group: ifSet(agent.group, `${field}.group`, normaliseName),
    description: boundedText(agent.description, `${field}.description`, 4_096),
    version: boundedText(agent.version, `${field}.version`, 255),
    endpoint: boundedText(agent.endpoint, `${field}.endpoint`, 2_048),
    endpointBinding: boundedText(agent.endpointBinding, `${field}.endpoint_binding`, 255),
    endpointTenant: boundedText(agent.endpointTenant, `${field}.endpoint_tenant`, 255),
    capabilities: normalisePatterns(agent.capabilities, `${field}.capabilities`, limits.patternsPerAgent),
    capacity: boundedNumber(agent.capacity ?? 1, `${field}.capacity`, 1, limits.slotsPerAgent),
    acceptsTasks: agent.acceptsTasks,
    credentials: credentialsOf(agent.credentials, `${field}.credentials`),
  };
  return { details: detailsOf(agent, declaration.capabilities, field, limits), ...declaration };
}

/** What was accepted, but looks like a mistake. */
export function warningsOf(agent: AgentMessage, { capabilities }: Declaration): string[] {
  return [...detailWarnings(agent, capabilities), ...patternWarnings(capabilities)];
}

/** About how many rows' worth of work it is to store. */
export function weightOfAgent({ capabilities, details }: Declaration): number {
  return 1 + capabilities.length + lengthOfAll(details) / 2_000;
}

/** What the fleet holds already is let through, so that agents which run go on registering. */
export function checkCleanAgent({ agents, index }: Fleet, agent: AgentMessage, field: string): void {
  const { name, group, capabilities, credentials } = agent;
  const isOfKnownGroup = agents.byGroup.has(canonical(group));
  checkClean(`${field}.`, { group }, () => isOfKnownGroup);
  checkClean(
    `${field}.`,
    { name },
    (text) => agents.byName.has(text) || (isOfKnownGroup && flawIn(canonical(group)) !== undefined),
  );
  checkClean(`${field}.`, { capabilities }, (text) => index.get(text) !== undefined);
  checkClean(
    `${field}.`,
    { credentials },
    (text) => agents.byName.get(canonical(name))?.row.credentials.includes(text) === true,
  );
}

export function etagOf(row: AgentRow): string {
  // An agent without these keeps the etag that it had before they existed.
  const left: readonly string[] = row.endpointBinding || row.endpointTenant ? [] : ENDPOINT_FIELDS;
  return digestOf([
    row.group,
    ...DECLARED_FIELDS.filter((field) => !left.includes(field)).map((field) => row[field]),
    ...(row.details ?? []).map(({ digest }) => digest),
  ]);
}

export function checkAgentIs(fleet: Fleet, name: string, expected: Expected): void {
  const row = fleet.get("agent", name);
  checkExpected("agent", name, row && etagOf(row), expected);
}

/** Puts an operator's agent, unless it has changed since the caller read it. */
export function putUnlessChanged(
  draft: Draft,
  declaration: Declaration,
  message: AgentMessage,
  field: string,
  createOnly = false,
): Agent {
  checkCleanAgent(draft.fleet, message, field);
  checkAgentIs(draft.fleet, declaration.name, { etag: message.etag, etagField: `${field}.etag`, createOnly });
  return putAgent(draft, declaration, field);
}
