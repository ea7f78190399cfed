import { bareRoute } from "../../api/bare-route.js";
import type { Context } from "../../api/context.js";
import { pagerOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import { EVERYONE, type Handlers } from "../../api/service.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { Pool } from "../../core/fleet/pool.js";
import { inquire, isVisible } from "../../core/routing/inquiry.js";
import { mapInSlices } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { AgentService } from "../../gen/caproute/v1/agent_pb.js";

function hasEnabled({ agents }: Pool): boolean {
  for (const agent of agents) if (!agent.disabled) return true;
  return false;
}

/** Whose words count when two agents disagree: online before offline, then by name. */
export function speaksBefore(a: Agent, b: Agent): boolean {
  return (Number(b.online) - Number(a.online) || compareText(a.name, b.name)) < 0;
}

/** That of the first enabled instance which has one. */
function descriptionOf({ agents }: Pool): string | undefined {
  let first: Agent | undefined;
  for (const agent of agents) {
    if (agent.disabled || agent.row.description === "") continue;
    if (!first || speaksBefore(agent, first)) first = agent;
  }
  return first?.row.description;
}

export function rosterHandlers({ engine }: Context) {
  return {
    getRoster: {
      roles: EVERYONE,
      handle(request, call) {
        const pager = pagerOf(request, "roster");
        const route = bareRoute(call.caller.role === "CALLER" ? request.principal : "", call);
        return readInParts({ engine }, call, function* (fleet) {
          const inquiry = inquire(fleet, route);
          let hiddenCount = 0;
          const isListed = ([group, pool]: [string, Pool]): boolean => {
            if (isVisible(group, inquiry)) return hasEnabled(pool);
            hiddenCount++;
            return false;
          };
          const { items, nextPageToken } = yield* pager.search(fleet.agents.byGroup, ([name]) => name, isListed);
          const agents = yield* mapInSlices(items, ([name, pool]) => ({ name, description: descriptionOf(pool) }));
          return { agents, nextPageToken, hiddenCount };
        });
      },
    },
  } satisfies Partial<Handlers<typeof AgentService>>;
}
