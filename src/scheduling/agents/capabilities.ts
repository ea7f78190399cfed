import { bareRoute } from "../../api/bare-route.js";
import type { Context } from "../../api/context.js";
import { ifSet } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import { EVERYONE, type Handlers } from "../../api/service.js";
import { compile } from "../../core/capability/match.js";
import { normalisePattern } from "../../core/capability/normalise.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Detail } from "../../core/fleet/rows/agents.js";
import { mapInSlices, type Sliced } from "../../core/slices.js";
import type { AgentService } from "../../gen/caproute/v1/agent_pb.js";
import { detailMessage, shortened } from "./details.js";
import { speaksBefore } from "./roster.js";

/** Only agents that the principal may use have a say, so a hidden group's words are never shown. */
function* usableDetails({ agents, index, policy }: Fleet, principal: string, pattern: string): Sliced<Detail[]> {
  const isExact = !pattern.includes("*");
  const isWanted = isExact ? (capability: string) => capability === pattern : compile(pattern);
  const chosen = new Map<string, { agent: Agent; detail: Detail }>();
  // Each call of an MCP tool looks one capability up.
  for (const agent of isExact ? (index.get(pattern)?.value.agents ?? []) : agents.byName.values()) {
    yield;
    const { details, acceptsTasks } = agent.row;
    if (!details || !acceptsTasks || agent.disabled) continue;
    for (const detail of isExact ? details.filter(({ capability }) => isWanted(capability)) : details) {
      yield;
      const { capability } = detail;
      const rival = chosen.get(capability)?.agent;
      if ((rival && !speaksBefore(agent, rival)) || capability.includes("*") || !isWanted(capability)) continue;
      if (policy.decidingRule(principal, capability, agent.group)?.effect === "ALLOW")
        chosen.set(capability, { agent, detail });
    }
  }
  return Array.from(chosen.values(), ({ detail }) => detail);
}

export function capabilityHandlers({ engine }: Context) {
  return {
    listCapabilities: {
      roles: EVERYONE,
      handle(request, call) {
        const pager = pagerOf(request, "capabilities");
        const { principal } = bareRoute(call.caller.role === "AGENT" ? "" : request.principal, call);
        const pattern = ifSet(request.pattern, "pattern", normalisePattern) ?? "*";
        return readInParts({ engine }, call, function* (fleet) {
          const found = yield* pager.search(
            yield* usableDetails(fleet, principal, pattern),
            ({ capability }) => capability,
          );
          const { items, nextPageToken } = shortened(
            found,
            (detail) => [detail],
            ({ capability }) => pager.tokenAfter(capability),
          );
          return { capabilities: yield* mapInSlices(items, detailMessage), nextPageToken, totalSize: found.totalSize };
        });
      },
    },
  } satisfies Partial<Handlers<typeof AgentService>>;
}
