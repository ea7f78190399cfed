import type { Context } from "../../api/context.js";
import { enumName, ifSet, queryOf, required } from "../../api/fields.js";
import { fitting } from "../../api/page-bytes.js";
import { DEFAULT_PAGE_SIZE, pagerOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import { ADMINS, type Handlers, READERS } from "../../api/service.js";
import { matchesAny } from "../../core/capability/match.js";
import { canonical, normaliseName } from "../../core/capability/normalise.js";
import {
  deleteAgent,
  readmit,
  type Switches,
  setAgentState,
  transferAgent,
} from "../../core/commands/operate-agent.js";
import { existingAgent } from "../../core/commands/put-agent.js";
import type { Agent } from "../../core/fleet/agent.js";
import { mapInSlices } from "../../core/slices.js";
import { compareText, countOf } from "../../core/words.js";
import { AgentSchema, type AgentService, type AgentSource, AgentSourceSchema } from "../../gen/caproute/v1/agent_pb.js";
import { checkAgentIs, declarationOf, putUnlessChanged, warningsOf, weightOfAgent } from "./declaration.js";
import { shortened } from "./details.js";
import { agentMessage } from "./message.js";

function mentions({ row }: Agent, query: string): boolean {
  return (
    [row.name, row.group, ...row.capabilities].some((text) => text.includes(query)) ||
    canonical(row.description).includes(query) ||
    // Not for a plain word, or a search for a name would find every agent that declares `*`.
    (query.includes(":") && matchesAny(row.capabilities, query))
  );
}

function stillSwitched(covered: readonly Agent[], asked: Switches): string[] {
  return (["disabled", "draining"] as const).flatMap((state) => {
    const held = asked[state] === false ? covered.filter((agent) => agent[state]) : [];
    const [first] = held;
    if (!first) return [];
    const cause = first.row[state]
      ? "has its own switch"
      : state === "draining" && first.row.selfDraining
        ? "says so itself"
        : `is covered by the switch on group ${first.group}`;
    return [`${countOf(held.length, "agent is", "agents are")} still ${state}: ${first.name} ${cause}`];
  });
}

/** The RPCs with which an operator keeps agents. */
export function operatorHandlers({ engine, limits }: Context) {
  return {
    putAgent: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const message = required(request.agent, "agent");
        const declaration = declarationOf(message, "agent", limits);
        const warnings = warningsOf(message, declaration);
        return engine.submit(namespace, {
          actor: caller.principal,
          weight: weightOfAgent(declaration),
          run: ({ draft }) => ({
            agent: agentMessage(
              putUnlessChanged(draft, declaration, message, "agent", request.createOnly),
              draft.fleet,
            ),
            warnings,
          }),
        });
      },
    },
    getAgent: {
      roles: READERS,
      handle(request, { namespace }) {
        const name = normaliseName(request.agentName, "agent_name");
        return engine.read(namespace, (fleet) => ({ agent: agentMessage(existingAgent(fleet, name), fleet) }));
      },
    },
    listAgents: {
      roles: READERS,
      handle(request, call) {
        const pager = pagerOf(request, "agents");
        const group = ifSet(request.group, "group", normaliseName);
        const query = queryOf(request.query);
        return readInParts({ engine }, call, function* (fleet) {
          const { byName, byGroup } = fleet.agents;
          const all = group === undefined ? byName.values() : (byGroup.get(group)?.agents ?? []);
          const matches = query === "" ? undefined : (agent: Agent) => mentions(agent, query);
          const found = yield* pager.search(all, (agent) => agent.name, matches);
          const { includeDetails } = request;
          const { items, nextPageToken } = includeDetails
            ? shortened(
                found,
                ({ row }) => row.details ?? [],
                ({ name }) => pager.tokenAfter(name),
              )
            : found;
          const agents = yield* mapInSlices(items, (agent) => agentMessage(agent, fleet, includeDetails));
          return { agents, nextPageToken, totalSize: found.totalSize };
        });
      },
    },
    setAgentState: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const name = normaliseName(request.agentName, "agent_name");
        return engine.submit(namespace, {
          actor: caller.principal,
          run({ draft }) {
            const covered = setAgentState(draft, name, request, "agent_name").sort((a, b) =>
              compareText(a.name, b.name),
            );
            return {
              agents: fitting(
                AgentSchema,
                covered.slice(0, DEFAULT_PAGE_SIZE).map((agent) => agentMessage(agent, draft.fleet, false)),
              ),
              agentCount: covered.length,
              warnings: stillSwitched(covered, request),
            };
          },
        });
      },
    },
    readmitAgent: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const name = normaliseName(request.agentName, "agent_name");
        return engine.submit(namespace, {
          actor: caller.principal,
          run: ({ draft }) => ({ ejectionCount: readmit(draft, name) }),
        });
      },
    },
    deleteAgent: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const name = normaliseName(request.agentName, "agent_name");
        return engine.submit(namespace, {
          actor: caller.principal,
          *run({ draft }) {
            checkAgentIs(draft.fleet, name, { etag: request.etag, etagField: "etag" });
            return { revokedLeaseCount: yield* deleteAgent(draft, name, request.force) };
          },
        });
      },
    },
    transferAgent: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const name = normaliseName(request.agentName, "agent_name");
        const source = enumName<typeof AgentSource>(AgentSourceSchema, request.source, "source");
        return engine.submit(namespace, {
          actor: caller.principal,
          *run({ draft }) {
            return { agent: agentMessage(yield* transferAgent(draft, name, source), draft.fleet) };
          },
        });
      },
    },
  } satisfies Partial<Handlers<typeof AgentService>>;
}
