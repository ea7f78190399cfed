import type { MessageInitShape } from "@bufbuild/protobuf";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import { timestampOf } from "../../api/fields.js";
import { fitting } from "../../api/page-bytes.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { AgentRow } from "../../core/fleet/rows/agents.js";
import type { EjectedRow, Scorecards } from "../../core/fleet/scorecards.js";
import { AgentSchema, AgentSource, EjectionSchema } from "../../gen/caproute/v1/agent_pb.js";
import { etagOf } from "./declaration.js";
import { detailMessage } from "./details.js";

export function ejectionMessage({
  agent,
  patterns,
  caller,
  ejection,
}: EjectedRow): MessageInitShape<typeof EjectionSchema> {
  return {
    agent,
    capabilities: [...patterns],
    caller: caller ?? "",
    evidence: ejection.evidence,
    startTime: timestampOf(ejection.startTime),
    trialTime: timestampOf(ejection.trialTime),
  };
}

/** The fields that an operator or the agent itself has declared. */
export function declaredFields(row: AgentRow, withDetails = true) {
  return {
    name: row.name,
    group: row.group,
    description: row.description,
    version: row.version,
    endpoint: row.endpoint,
    endpointBinding: row.endpointBinding,
    endpointTenant: row.endpointTenant,
    capabilities: [...row.capabilities],
    capabilityDetails: withDetails && row.details ? row.details.map(detailMessage) : [],
    capacity: row.capacity,
    acceptsTasks: row.acceptsTasks,
    credentials: [...row.credentials],
  };
}

export function agentMessage(
  {
    row,
    online,
    disabled,
    draining,
    activeLeases,
  }: Pick<Agent, "row" | "online" | "disabled" | "draining" | "activeLeases">,
  { scorecards }: { readonly scorecards: Pick<Scorecards, "ejectionsOf"> },
  withDetails = true,
): Exclude<MessageInitShape<typeof AgentSchema>, { $typeName: string }> {
  const message = {
    source: AgentSource[row.source],
    online,
    disabled,
    draining,
    activeLeases,
    downCapabilities: [...row.downCapabilities],
    etag: etagOf(row),
    offlineTime: timestampOf(row.offlineTime),
    streamClosed: row.streamClosed,
    stuckHandlerCount: row.stuckHandlers,
    ...declaredFields(row, withDetails),
  };
  const ejections = scorecards.ejectionsOf(row.name).map(ejectionMessage);
  if (ejections.length === 0) return message;
  return { ...message, ejections: fitting(EjectionSchema, ejections, encodedSizeAtMost(AgentSchema, message)) };
}
