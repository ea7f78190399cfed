import { setTimeout as sleep } from "node:timers/promises";
import { QuotaScope } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState, Result } from "../../src/gen/caproute/v1/routing_pb.js";
import type { Fleet } from "../support/fleet.js";
import { prefer, putQuota } from "../support/policy.js";
import { register } from "../support/registration.js";
import { dispatch, fail, succeed } from "../support/tasks.js";

/** Fills a namespace with a little of every trouble that the overview shows. */
export async function makeLively(fleet: Fleet): Promise<void> {
  const worker = { acceptsTasks: true, capacity: 4 };
  await Promise.all([
    fleet.put("writer-1", ["skill:write"], { ...worker, capacity: 24, group: "writer", version: "1.4" }),
    fleet.put("writer-2", ["skill:write"], { ...worker, capacity: 8, group: "writer", version: "2.0" }),
    fleet.put("reviewer", ["skill:review"], worker),
    fleet.put("translator", ["skill:translate"], worker),
    ...[1, 2].map((n) => fleet.put(`indexer-${n}`, ["job:index"], { ...worker, group: "indexer" })),
    ...[1, 2].map((n) => fleet.put(`search-${n}`, ["tool:search"], { ...worker, group: "search" })),
    putQuota(fleet, { name: "tenants", capabilities: ["job:index"], per: QuotaScope.PRINCIPAL, limit: 2 }),
    prefer(fleet, [{ targets: [{ version: "1.*", weight: 9 }, { version: "2.*" }] }], {
      name: "canary",
      capabilities: ["skill:write"],
    }),
    putQuota(fleet, {
      name: "provider",
      groups: ["writer"],
      unit: "tokens",
      defaultCost: 5_000,
      limit: 100_000,
      window: { seconds: 600n },
    }),
  ]);
  const github = await register(fleet, "github-1", ["tool:github/*"], { group: "github" });
  await fleet.agents.heartbeat({ ...github, downCapabilities: ["tool:github/merge"] });
  for (let count = 0; count < 12; count++) {
    const { leaseId, selectedAgent } = await fleet.grant("tool:search");
    await fleet.routing.release({ leaseId, result: selectedAgent === "search-2" ? Result.FAILED : Result.SUCCEEDED });
  }
  const send = (capability: string, principal = "tenant:acme") =>
    dispatch(fleet, { requiredCapabilities: [capability], principal, ttl: { seconds: 600n } });
  await fail(fleet, await send("skill:translate"));
  await fleet.agents.setAgentState({ agentName: "translator", disabled: true });
  await send("skill:translate");
  await Promise.all([
    ...Array.from({ length: 20 }, () => send("skill:write")),
    ...Array.from({ length: 5 }, () => send("job:index")),
    ...Array.from({ length: 6 }, () => send("skill:review")),
    send("job:index", "tenant:globex"),
  ]);
}

/** Sends waves of tasks for so long, through a pool that the highest wave fills and that has one bad spell. */
export async function sendWaves(fleet: Fleet, seconds: number): Promise<void> {
  const pool = { acceptsTasks: true, capacity: 2, group: "summariser" };
  for (const n of [1, 2, 3, 4, 5]) await fleet.put(`summariser-${n}`, ["skill:summarise"], pool);
  const start = Date.now();
  for (let part = 0; part < 1; part = (Date.now() - start) / (1_000 * seconds)) {
    const pause = sleep(1_000);
    const rate = 3.6 + 1.2 * Math.sin(14 * part) + 3 * Math.exp(-(((part - 0.62) / 0.09) ** 2)) + Math.random();
    const { leases } = await fleet.routing.listLeases({ agent: pool.group, state: LeaseState.ACTIVE });
    const failing = Math.abs(part - 0.3) < 0.05 ? 0.25 : 0.02;
    await Promise.all([
      ...leases.map((lease) => Math.random() < 0.6 && (Math.random() < failing ? fail : succeed)(fleet, lease)),
      ...Array.from({ length: rate }, () => dispatch(fleet, { requiredCapabilities: ["skill:summarise"] })),
      Math.random() < 0.08 && fleet.lease("skill:translate"),
      rate > 5.5 && Math.random() < 0.5 && fleet.lease("skill:review"),
    ]);
    await pause;
  }
}
