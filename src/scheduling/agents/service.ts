import type { Context } from "../../api/context.js";
import { implement, type Rpc } from "../../api/service.js";
import { AgentService } from "../../gen/caproute/v1/agent_pb.js";
import { capabilityHandlers } from "./capabilities.js";
import { operatorHandlers } from "./operator.js";
import { registrationHandlers } from "./registration.js";
import { rosterHandlers } from "./roster.js";

export function agentService(context: Context): Rpc[] {
  return implement(AgentService, {
    ...operatorHandlers(context),
    ...registrationHandlers(context),
    ...rosterHandlers(context),
    ...capabilityHandlers(context),
  });
}
