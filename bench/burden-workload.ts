import { AgentService, HeartbeatRequestSchema } from "../src/gen/caproute/v1/agent_pb.js";
import { DispatchRequestSchema, TaskService } from "../src/gen/caproute/v1/task_pb.js";
import { Role } from "../src/gen/caproute/v1/token_pb.js";
import type { Defer, SideLoad } from "./contestant.js";
import { channelTo, type Router } from "./contestants.js";
import { frame } from "./grpc-channel.js";
import { inParallel } from "./in-parallel.js";
import { sideLoad } from "./side-load.js";
import { CALLERS, NAMESPACE, TEAMS } from "./workload.js";

const A_DAY = { seconds: 86_400n };
const PRINCIPALS = 1_000;
/** A third of the default TTL, as the SDK beats. */
const BEAT_EVERY_MS = 10_000;

/** Every waiter differs. One in ten needs two things that busy agents hold, but never the same agent. */
function blockedRequirements(n: number): string[] {
  const action = `action:team-${n % TEAMS}-case-${n}`;
  if (n % 10 === 0) return [action, `tool:service-${(n + 1) % TEAMS}/restart`];
  return n % 2 === 0 ? [action, `gpu:model-${n % 5_003}`] : [`job:absent-${n}`];
}

/** Queues tasks that no agent can take. */
export async function blockWaiters(
  { server, clients, serverOptions }: Router,
  count: number,
  defer: Defer,
): Promise<void> {
  // A caller's token is one principal; the admin's may speak for any.
  const channel = channelTo(server.grpcPort, defer, serverOptions.env?.CAPROUTE_ADMIN_TOKEN);
  await inParallel(count, 4 * CALLERS, (n) => {
    const work = { requiredCapabilities: blockedRequirements(n), principal: `user:waiting-${n % PRINCIPALS}` };
    const request = frame(DispatchRequestSchema, { namespace: NAMESPACE, ...work, waitForAgent: true, maxWait: A_DAY });
    return channel.call(TaskService.method.dispatch, request);
  });
  const waiting = (await clients.admin.getNamespace({})).namespace?.waiterCount;
  if (waiting !== count) throw new Error(`${waiting} tasks wait, not ${count}`);
}

/** Registers more agents. Their TTL is a day, to outlast the other contestants' rounds, but their pace is the default's. */
export async function registerBeating({ server, clients }: Router, count: number, defer: Defer): Promise<SideLoad> {
  const { agents, tokens } = clients;
  const { token } = await tokens.createToken({ role: Role.AGENT, principal: "agent:beating" });
  const channel = channelTo(server.grpcPort, defer, token);
  const beats: Buffer[] = [];
  await inParallel(count, CALLERS, async (n) => {
    const agent = { name: `beating-${n}`, group: "beating", capabilities: [`job:beating-${n % TEAMS}`] };
    const { registrationId } = await agents.registerAgent({ agent, heartbeatTtl: A_DAY });
    beats.push(frame(HeartbeatRequestSchema, { namespace: NAMESPACE, agentName: agent.name, registrationId }));
  });
  return sideLoad((count * 1_000) / BEAT_EVERY_MS, (n) =>
    channel.call(AgentService.method.heartbeat, beats[n % count] as Buffer),
  );
}
