import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { boundedNumber, DAY, idOf, ifSet, millisOf, required, SECOND, timestampOf } from "../../api/fields.js";
import { AGENTS, type Call, type Handlers } from "../../api/service.js";
import { innerWildcardsIn } from "../../core/capability/match.js";
import { normaliseName, normalisePatterns } from "../../core/capability/normalise.js";
import { assignmentsOf } from "../../core/commands/end-lease.js";
import type { Health } from "../../core/commands/put-agent.js";
import { deregister, heartbeat, register, registeredAgent } from "../../core/commands/registration.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { Draft } from "../../core/fleet/draft.js";
import { invalid } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import type { AgentService, HeartbeatRequest } from "../../gen/caproute/v1/agent_pb.js";
import { checkMayActFor, inOwnGroup } from "./access.js";
import { checkCleanAgent, declarationOf, warningsOf, weightOfAgent } from "./declaration.js";
import { agentMessage } from "./message.js";

const DEFAULT_HEARTBEAT_TTL = 30 * SECOND;

/** No index holds these, so each is tried on every requirement. */
const MOST_WILDCARDS_DOWN = 256;

/** The RPCs with which an agent keeps itself. */
export function registrationHandlers({ engine, limits }: Context) {
  function healthOf(
    report: Pick<HeartbeatRequest, "downCapabilities" | "draining" | "stuckHandlerCount">,
    prefix: string,
  ): Health {
    const field = `${prefix}down_capabilities`;
    const downCapabilities = normalisePatterns(report.downCapabilities, field, limits.patternsPerAgent);
    if (innerWildcardsIn(downCapabilities) > MOST_WILDCARDS_DOWN)
      throw invalid(field, `has over ${MOST_WILDCARDS_DOWN} patterns that go on after a *; report a wider one`);
    return {
      downCapabilities,
      selfDraining: report.draining,
      stuckHandlers: boundedNumber(report.stuckHandlerCount, `${prefix}stuck_handler_count`, 0, limits.slotsPerAgent),
    };
  }

  function asRegistered<Result>(
    request: { agentName: string; registrationId: string },
    { namespace, caller }: Call,
    act: (draft: Draft, agent: Agent) => Result | Sliced<Result>,
    urgent = false,
  ): Promise<Result> {
    const name = normaliseName(request.agentName, "agent_name");
    const registrationId = idOf(request.registrationId, "registration_id");
    return engine.submit(namespace, {
      actor: caller.principal,
      caller,
      urgent,
      run({ draft }) {
        checkMayActFor(caller, draft.fleet, name);
        return act(draft, registeredAgent(draft.fleet, name, registrationId));
      },
    });
  }

  return {
    registerAgent: {
      roles: AGENTS,
      handle(request, { namespace, caller }) {
        const message = required(request.agent, "agent");
        const declaration = declarationOf(message, "agent", limits);
        const health = healthOf(message, "agent.");
        const ttl = millisOf(request.heartbeatTtl, "heartbeat_ttl", SECOND, DAY) ?? DEFAULT_HEARTBEAT_TTL;
        const processId = ifSet(request.processId, "process_id", idOf);
        const warnings = warningsOf(message, declaration);
        return engine.submit(namespace, {
          actor: caller.principal,
          caller,
          weight: weightOfAgent(declaration),
          *run({ draft }) {
            checkCleanAgent(draft.fleet, message, "agent");
            const agent = yield* register(draft, inOwnGroup(caller, draft.fleet, declaration), health, ttl, processId);
            return {
              registrationId: agent.row.registrationId ?? "",
              // An agent is not told who its callers are.
              agent: { ...agentMessage(agent, draft.fleet), ...(isRestricted(caller) && { ejections: [] }) },
              warnings,
              heartbeatTtl: durationFromMs(ttl),
              expireTime: timestampOf(draft.now + ttl),
            };
          },
        });
      },
    },
    heartbeat: {
      roles: AGENTS,
      handle(request, call) {
        const health = healthOf(request, "");
        return asRegistered(
          request,
          call,
          (draft, agent) => ({
            expireTime: timestampOf(heartbeat(draft, agent, health)),
            openAssignmentCount: assignmentsOf(draft.fleet, agent.name).length,
          }),
          true,
        );
      },
    },
    deregisterAgent: {
      roles: AGENTS,
      handle: (request, call) =>
        asRegistered(request, call, function* (draft, agent) {
          yield* deregister(draft, agent);
          return {};
        }),
    },
  } satisfies Partial<Handlers<typeof AgentService>>;
}
