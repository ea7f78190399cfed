import { bareRoute } from "../../api/bare-route.js";
import type { Context } from "../../api/context.js";
import { pagerOf } from "../../api/paging.js";
import { EVERYONE, type Handlers } from "../../api/service.js";
import { inquire, isVisible } from "../../core/routing/inquiry.js";
import { compareText } from "../../core/words.js";
import type { AgentService } from "../../gen/caproute/v1/agent_pb.js";

export function rosterHandlers({ engine }: Context) {
  return {
    getRoster: {
      roles: EVERYONE,
      handle(request, call) {
        const pager = pagerOf(request, "roster");
        const route = bareRoute(call.caller.role === "CALLER" ? request.principal : "", call);
        return engine.read(call.namespace, (fleet) => {
          const inquiry = inquire(fleet, route);
          const visible = [...fleet.agents.byGroup].filter(([group]) => isVisible(group, inquiry));
          const entries = visible.flatMap(([name, pool]) => {
            const enabled = [...pool.agents].filter((agent) => !agent.disabled);
            enabled.sort((a, b) => Number(b.online) - Number(a.online) || compareText(a.name, b.name));
            const description = enabled.find(({ row }) => row.description !== "")?.row.description;
            return enabled.length === 0 ? [] : { name, description };
          });
          const { items, nextPageToken } = pager.pick(entries, ({ name }) => name);
          return { agents: items, nextPageToken, hiddenCount: fleet.agents.byGroup.size - visible.length };
        });
      },
    },
  } satisfies Partial<Handlers<typeof AgentService>>;
}
