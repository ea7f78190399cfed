import { ok } from "node:assert";
import { AgentService } from "../../../src/gen/caproute/v1/agent_pb.js";
import { Outcome, RoutingService } from "../../../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../../../src/gen/caproute/v1/token_pb.js";
import { inParallel } from "../../in-parallel.js";
import { A_DAY, type Case, listOf, longTexts } from "../case.js";
import { seedAgents } from "../copies.js";

const { batchLease, explain, lease } = RoutingService.method;

export const longExclusions: Case = {
  size: 6_000,
  unit: "requests",
  async prepare(stage, size) {
    await stage.clients.admin.applyFleet({
      agents: [{ name: "solo", capabilities: ["job:*"] }],
      agentStates: [{ agentName: "solo", draining: true }],
    });
    const caller = await stage.caller({ role: Role.CALLER, principal: "user:a", maxLeases: 1 });
    return async () => {
      await inParallel(size, 16, async (n) => {
        const excludedAgents = longTexts(256, 128, `agent-${n}`);
        const { outcome } = await caller.call(lease, { requiredCapabilities: ["job:a"], excludedAgents });
        ok(outcome === Outcome.UNROUTABLE, `a request was ${Outcome[outcome]}`);
      });
      return "all unroutable";
    };
  },
};

export const drainingBatch: Case = {
  size: 5_000,
  unit: "agents",
  async prepare(stage, size) {
    await seedAgents(stage, size, { draining: true });
    const requests = listOf(1_000, (n) => ({ requiredCapabilities: [`job:case-${n}`], principal: `user:${n}` }));
    const send = (await stage.caller()).encode(batchLease, { requests });
    return async () => {
      const refused = (await send()).results.filter(
        ({ result }) => result.case === "response" && result.value.retryable,
      );
      ok(refused.length === requests.length, `only ${refused.length} requests got a retryable refusal`);
      return "1,000 retryable refusals";
    };
  },
};

export const wildcards: Case = {
  size: 2_000,
  unit: "patterns",
  async prepare(stage, size) {
    const registrar = await stage.caller({ role: Role.AGENT, principal: "agent:starry" });
    const caller = await stage.caller();
    const agent = { name: "starry", capabilities: listOf(size, (n) => `*a*a${n}`) };
    const requiredCapabilities = listOf(32, (n) => `job:${n}`.padEnd(255, "a"));
    return async () => {
      await registrar.call(AgentService.method.registerAgent, { agent, heartbeatTtl: A_DAY });
      const { outcome } = await caller.call(explain, { requiredCapabilities });
      ok(outcome === Outcome.UNROUTABLE, `the request was ${Outcome[outcome]}`);
      return "registered and explained";
    };
  },
};
