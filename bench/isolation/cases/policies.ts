import { ok } from "node:assert";
import { QuotaScope } from "../../../src/gen/caproute/v1/policy_pb.js";
import { putPolicies } from "../../flow-workload.js";
import { NAMESPACE } from "../../workload.js";
import { A_DAY, type Case } from "../case.js";
import { multiply, NTH } from "../copies.js";

const FREEINGS = 200;
const LIVE = `lease where namespace = '${NAMESPACE}' and state = 'ACTIVE' and agent like 'agent-%'`;

export const cappedTenants: Case = {
  size: 10_000,
  unit: "tenants",
  async prepare(stage, size) {
    const work = { requiredCapabilities: ["job:a"], ttl: A_DAY };
    const queued = { ...work, principal: `user:${NTH}`, maxWait: A_DAY };
    await stage.clients.agents.putAgent({
      agent: { name: `agent-${NTH}`, group: "workers", capabilities: ["job:*"], capacity: 4, acceptsTasks: true },
    });
    const put = (name: string, limit: number, per?: QuotaScope) =>
      stage.clients.policy.putQuota({ quota: { name, groups: ["workers"], per, limit } });
    await put("each", 1, QuotaScope.PRINCIPAL);
    await put("shared", size + 1);
    await stage.clients.routing.lease({ ...work, principal: queued.principal });
    await stage.clients.tasks.dispatch(queued);
    await multiply(stage, size);
    ok((await stage.count("waiter")) === size, "not every tenant waits");
    return async () => {
      const { routing } = stage.clients;
      for (let n = 0; n < FREEINGS; n++) {
        const { leaseId } = await routing.lease({ ...work, principal: "user:passing" });
        ok(leaseId, "the shared quota's last room was not granted");
        await routing.release({ leaseId });
      }
      ok((await stage.count("waiter")) === size, "a tenant passed its cap");
      await put("each", 2, QuotaScope.PRINCIPAL);
      await stage.until(async () => (await stage.count("waiter")) < size);
      ok((await stage.count(LIVE)) === size + 1, "the shared quota was passed");
      await put("shared", 2 * size);
      await stage.until(async () => (await stage.count("waiter")) === 0);
      return "none passed a cap, and all were placed once the caps rose";
    };
  },
};

export const policiesPut: Case = {
  size: 100_000,
  unit: "leases and waiters",
  async prepare(stage, size) {
    const work = { requiredCapabilities: ["job:a"], principal: `user:${NTH}`, ttl: A_DAY };
    await stage.clients.agents.putAgent({
      agent: { name: `agent-${NTH}`, group: "workers", capabilities: ["job:*"], capacity: 1, acceptsTasks: true },
    });
    await stage.clients.routing.lease(work);
    await stage.clients.tasks.dispatch({ ...work, maxWait: A_DAY });
    await multiply(stage, size / 2);
    return async () => {
      await putPolicies(stage.clients, (n) => `user:*${String(n).padStart(2, "0")}`);
      const { quota } = await stage.clients.policy.getQuota({ quotaName: "tenant-10" });
      ok(quota?.allowanceCount === size / 100, `a quota counts ${quota?.allowanceCount} of the leases`);
      ok((await stage.count("waiter")) === size / 2, "a waiter was lost");
      return "all stored, with the live leases counted";
    };
  },
};
