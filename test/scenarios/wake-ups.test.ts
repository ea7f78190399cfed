import { expect } from "vitest";
import { AgentSource } from "../../src/gen/caproute/v1/agent_pb.js";
import { Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import type { Fleet } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { queue, waiterCount } from "../support/waits.js";
import { scenario } from "./scenario.js";

/** Makes `job:a` impossible for now, and returns the change that lets it through. */
type Obstruct = (fleet: Fleet) => Promise<() => Promise<unknown>>;

function whenFull(change: (fleet: Fleet, leaseId: string) => Promise<unknown>): Obstruct {
  return async (fleet) => {
    await fleet.put("solo", ["job:*"]);
    const { leaseId } = await fleet.grant("job:a");
    return () => change(fleet, leaseId);
  };
}

function whenSwitched(agentName: string, state: "disabled" | "draining"): Obstruct {
  return async (fleet) => {
    await fleet.put("solo", ["job:*"], { group: "pool" });
    await fleet.agents.setAgentState({ agentName, [state]: true });
    return () => fleet.agents.setAgentState({ agentName, [state]: false });
  };
}

function whenUnwell(health: { draining?: boolean; downCapabilities?: string[] }): Obstruct {
  return async (fleet) => {
    const pod = await register(fleet, "pod", ["job:*"], health);
    return () => fleet.agents.heartbeat(pod);
  };
}

function whenOffline(change: (fleet: Fleet) => Promise<unknown>): Obstruct {
  return async (fleet) => {
    await fleet.agents.deregisterAgent(await register(fleet, "pod", ["job:*"]));
    return () => change(fleet);
  };
}

const CHANGES: Record<string, Obstruct> = {
  "a release": whenFull((fleet, leaseId) => fleet.release({ leaseId })),
  "a batch of releases": whenFull((fleet, leaseId) => fleet.routing.batchRelease({ requests: [{ leaseId }] })),
  "more capacity": whenFull((fleet) => fleet.put("solo", ["job:*"], { capacity: 2 })),
  "a new agent": whenFull((fleet) => fleet.put("other", ["*:a"])),
  "a new registration": whenFull((fleet) => register(fleet, "pod", ["job:a"])),
  "a fleet file": whenFull((fleet) => fleet.admin.applyFleet({ agents: [{ name: "other", capabilities: ["*"] }] })),
  "enabling an agent": whenSwitched("solo", "disabled"),
  "enabling a group": whenSwitched("pool", "disabled"),
  "the end of an agent's drain": whenSwitched("solo", "draining"),
  "the end of a group's drain": whenSwitched("pool", "draining"),
  "a tool that works again": whenUnwell({ downCapabilities: ["job:*"] }),
  "a heartbeat that stops draining": whenUnwell({ draining: true }),
  "registering again": whenOffline((fleet) => register(fleet, "pod", ["job:*"])),
  "a handover": whenOffline(({ agents }) => agents.transferAgent({ agentName: "pod", source: AgentSource.OPERATOR })),
  async "a new pattern"(fleet) {
    await fleet.put("solo", ["tool:*"]);
    return () => fleet.put("solo", ["tool:*", "job:*"]);
  },
  async "a new rule"(fleet) {
    await fleet.put("solo", ["job:*"]);
    await fleet.admin.putNamespace({ allowAll: false });
    return () => fleet.admin.putNamespace({ allowAll: true });
  },
  async "a revocation"(fleet) {
    await fleet.put("planner", ["skill:plan"]);
    await fleet.put("solo", ["job:*"]);
    await fleet.grant("job:a", { parentLeaseId: (await fleet.grant("skill:plan")).leaseId });
    return () => fleet.agents.deleteAgent({ agentName: "planner", force: true });
  },
};

scenario.concurrent.for(Object.entries(CHANGES))("%s wakes the queue", async ([, obstruct], { fleet }) => {
  const change = await obstruct(fleet);
  const { answer } = await queue(fleet, "job:a", { waitForAgent: true });
  await change();
  expect(await waiterCount(fleet)).toBe(0);
  expect(await answer).toMatchObject({ outcome: Outcome.GRANTED });
});
