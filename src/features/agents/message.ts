import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Agent } from "../../core/fleet/agent.js";
import { type AgentSchema, AgentSource } from "../../gen/caproute/v1/agent_pb.js";
import { timestampOf } from "../fields.js";
import { etagOf } from "./declaration.js";

export function agentMessage({
  row,
  online,
  disabled,
  draining,
  activeLeases,
}: Agent): MessageInitShape<typeof AgentSchema> {
  return {
    name: row.name,
    group: row.group,
    description: row.description,
    version: row.version,
    endpoint: row.endpoint,
    capabilities: [...row.capabilities],
    capacity: row.capacity,
    acceptsTasks: row.acceptsTasks,
    credentials: [...row.credentials],
    source: AgentSource[row.source],
    online,
    disabled,
    draining,
    activeLeases,
    downCapabilities: [...row.downCapabilities],
    etag: etagOf(row),
    offlineTime: timestampOf(row.offlineTime),
  };
}
