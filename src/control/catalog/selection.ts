import { bareRoute } from "../../api/bare-route.js";
import type { Context } from "../../api/context.js";
import { boundedText, ifSet } from "../../api/fields.js";
import { MAX_PAGE_SIZE, pagerOf } from "../../api/paging.js";
import type { Handlers } from "../../api/service.js";
import { normaliseName, normaliseRequirements } from "../../core/capability/normalise.js";
import type { Route } from "../../core/fleet/rows/request.js";
import { standpointOfNew } from "../../core/fleet/standpoint.js";
import { inquire, isVisible } from "../../core/routing/inquiry.js";
import { resolveAgent } from "../../core/routing/resolve-agent.js";
import { agentNotFound, resolveRoute } from "../../core/routing/route.js";
import { type CatalogService, SelectionState } from "../../gen/caproute/v1/catalog_pb.js";
import { groupFor, rememberChoice } from "../../scheduling/tasks/choice.js";
import { DEFAULT_TASK_WAIT } from "../../scheduling/tasks/terms.js";
import { existingWorkflow, findWorkflow } from "../../scheduling/tasks/workflow-lock.js";
import { AgentChoiceEntity } from "../../store/entities/catalog.js";

export function selectionHandlers(context: Context) {
  const { engine, database, limits } = context;
  return {
    resolveAgent: {
      roles: ["ADMIN", "VIEWER", "CALLER"],
      async handle(request, call) {
        const { namespace } = call;
        const { requiredCapabilities } = request;
        const route: Route = {
          ...bareRoute(request.principal, call),
          requirements:
            requiredCapabilities.length > 0 ? normaliseRequirements(requiredCapabilities, "required_capabilities") : [],
          executor: ifSet(request.executor, "executor", normaliseName),
          forTask: request.forTask || undefined,
        };
        const standpoint = standpointOfNew({ priority: 0 }, request.forTask ? DEFAULT_TASK_WAIT : 0);
        const pager = pagerOf(request, "compatible", MAX_PAGE_SIZE);
        const query = boundedText(request.query, "query", 255).trim().toLowerCase();
        const current = ifSet(request.currentAgent, "current_agent", normaliseName);
        const workflow = ifSet(request.workflow, "workflow", normaliseName);
        const em = database.for(call).em();
        const stored = await findWorkflow(context, call, workflow);
        const choice = await em.findOne(AgentChoiceEntity, { namespace, principal: route.principal });
        return engine.read(
          namespace,
          function* (fleet) {
            const agent = workflow && existingWorkflow(stored, workflow, "workflow").lockedAgent;
            const { state, selected, compatible, message, needsCredentials } = yield* resolveAgent(
              inquire(fleet, resolveRoute(fleet, { route }, limits), standpoint),
              {
                current: current && groupFor(fleet, current, route),
                lock: workflow && agent ? { workflow, agent } : undefined,
                lastUsed: choice?.group,
              },
            );
            const found = compatible.filter((name) => name.includes(query));
            const { items, nextPageToken } = pager.pick(found, (name) => name);
            return {
              state: SelectionState[state],
              selectedAgent: selected,
              compatibleAgents: items,
              nextPageToken,
              canStart: selected !== undefined,
              message,
              needsCredentials,
              settingsUrl: needsCredentials ? fleet.get("executor", route.executor ?? "")?.settingsUrl : undefined,
            };
          },
          call.caller,
        );
      },
    },
    recordAgentChoice: {
      roles: ["ADMIN", "CALLER"],
      async handle(request, call) {
        const route = { ...bareRoute(request.principal, call), pin: normaliseName(request.agentName, "agent_name") };
        await engine.submit(call.namespace, {
          run(turn) {
            const { fleet } = turn.draft;
            const group = groupFor(fleet, route.pin, route);
            if (!fleet.agents.byGroup.has(group) || !isVisible(group, inquire(fleet, route)))
              throw agentNotFound(route.pin, "agent_name");
            rememberChoice(turn, route);
          },
        });
        return {};
      },
    },
  } satisfies Partial<Handlers<typeof CatalogService>>;
}
