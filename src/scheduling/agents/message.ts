import type { MessageInitShape } from "@bufbuild/protobuf";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import { timestampOf } from "../../api/fields.js";
import { fitting } from "../../api/page-bytes.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { AgentRow, Switch, Switched } from "../../core/fleet/rows/agents.js";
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

/** What an agent's message reads of its fleet. */
interface Surroundings {
  readonly scorecards: Pick<Scorecards, "ejectionsOf">;
  readonly agents: { readonly switches: { get(group: string): Switched | undefined } };
}

export function agentMessage(
  {
    row,
    online,
    disabled,
    draining,
    activeLeases,
  }: Pick<Agent, "row" | "online" | "disabled" | "draining" | "activeLeases">,
  { scorecards, agents }: Surroundings,
  withDetails = true,
): Exclude<MessageInitShape<typeof AgentSchema>, { $typeName: string }> {
  const through = (which: Switch): string[] => [
    ...(row[which] ? [row.name] : []),
    ...(agents.switches.get(row.group)?.[which] ? [row.group] : []),
  ];
  const message = {
    source: AgentSource[row.source],
    online,
    disabled,
    draining,
    disabledThrough: disabled ? through("disabled") : [],
    drainingThrough: draining ? through("draining") : [],
    selfDraining: row.selfDraining,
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
