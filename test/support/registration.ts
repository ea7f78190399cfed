import type { Agent } from "../../src/gen/caproute/v1/agent_pb.js";
import type { AgentFields, Fleet } from "./fleet.js";

/** What Heartbeat and DeregisterAgent take. */
export interface Registration {
  readonly agentName: string;
  readonly registrationId: string;
}

export async function register(
  { agents }: Fleet,
  name: string,
  capabilities: string[],
  { ttlSeconds = 600n, ...fields }: AgentFields & { ttlSeconds?: bigint } = {},
): Promise<Registration> {
  const { registrationId } = await agents.registerAgent({
    agent: { name, capabilities, ...fields },
    heartbeatTtl: { seconds: ttlSeconds },
  });
  return { agentName: name, registrationId };
}

export async function agentNamed({ agents }: Fleet, agentName: string): Promise<Agent | undefined> {
  return (await agents.getAgent({ agentName })).agent;
}
