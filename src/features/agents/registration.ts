import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { normaliseName, normalisePatterns } from "../../core/capability/normalise.js";
import { patternWarnings } from "../../core/capability/warnings.js";
import { assignmentsOf } from "../../core/commands/end-lease.js";
import { deregister, type Health, heartbeat, register, registeredAgent } from "../../core/commands/registration.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { AgentService } from "../../gen/caproute/v1/agent_pb.js";
import type { Context } from "../context.js";
import { DAY, idOf, ifSet, millisOf, required, SECOND, timestampOf } from "../fields.js";
import { AGENTS, type Call, type Handlers } from "../service.js";
import { checkMayActFor, inOwnGroup } from "./access.js";
import { declarationOf } from "./declaration.js";
import { agentMessage } from "./message.js";

const DEFAULT_HEARTBEAT_TTL = 30 * SECOND;

/** The RPCs with which an agent keeps itself. */
export function registrationHandlers({ turns, limits }: Context) {
  function healthOf(report: { downCapabilities: string[]; draining: boolean }, field: string): Health {
    const downCapabilities = normalisePatterns(report.downCapabilities, field, limits.patternsPerAgent);
    return { downCapabilities, selfDraining: report.draining };
  }

  function asRegistered<Result>(
    request: { agentName: string; registrationId: string },
    { namespace, caller }: Call,
    act: (draft: Draft, agent: Agent) => Result,
  ): Promise<Result> {
    const name = normaliseName(request.agentName, "agent_name");
    const registrationId = idOf(request.registrationId, "registration_id");
    return turns.submit(namespace, {
      actor: caller.principal,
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
        const health = healthOf(message, "agent.down_capabilities");
        const ttl = millisOf(request.heartbeatTtl, "heartbeat_ttl", SECOND, DAY) ?? DEFAULT_HEARTBEAT_TTL;
        const processId = ifSet(request.processId, "process_id", idOf);
        const warnings = patternWarnings(declaration.capabilities);
        return turns.submit(namespace, {
          actor: caller.principal,
          weight: 1 + declaration.capabilities.length,
          run({ draft }) {
            const agent = register(draft, inOwnGroup(caller, draft.fleet, declaration), health, ttl, processId);
            const registrationId = agent.row.registrationId ?? "";
            return { registrationId, agent: agentMessage(agent), warnings, heartbeatTtl: durationFromMs(ttl) };
          },
        });
      },
    },
    heartbeat: {
      roles: AGENTS,
      handle(request, call) {
        const health = healthOf(request, "down_capabilities");
        return asRegistered(request, call, (draft, agent) => ({
          expireTime: timestampOf(heartbeat(draft, agent, health)),
          openAssignmentCount: assignmentsOf(draft.fleet, agent.name).length,
        }));
      },
    },
    deregisterAgent: {
      roles: AGENTS,
      handle: (request, call) =>
        asRegistered(request, call, (draft, agent) => {
          deregister(draft, agent);
          return {};
        }),
    },
  } satisfies Partial<Handlers<typeof AgentService>>;
}
