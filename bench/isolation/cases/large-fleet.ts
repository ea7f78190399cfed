import { ok } from "node:assert";
import { AuditService } from "../../../src/gen/caproute/v1/audit_pb.js";
import { Flow } from "../../../src/gen/caproute/v1/catalog_pb.js";
import { RoutingService } from "../../../src/gen/caproute/v1/routing_pb.js";
import { allow, allowNothing } from "../../../test/support/rules.js";
import { inParallel } from "../../in-parallel.js";
import { type Case, listOf } from "../case.js";
import { seedAgents } from "../copies.js";

const { explain, lease, release } = RoutingService.method;

const LARGE_FLEET = { size: 100_000, unit: "agents" };

export const rulesRefuse: Case = {
  ...LARGE_FLEET,
  async prepare(stage, size) {
    await allowNothing(stage.clients);
    await allow(stage.clients, "few", ["user:allowed-*"], ["job:*"], ["agent-1", "agent-*77"]);
    await seedAgents(stage, size);
    const caller = await stage.caller();
    return async () => {
      // No two requests are alike, so no cached answer serves.
      await inParallel(200, 4, async (n) => {
        const requiredCapabilities = [`job:case-${n}`];
        const grant = await caller.call(lease, { requiredCapabilities, principal: `user:allowed-${n}` });
        ok(grant.leaseId, grant.routingReason);
        await caller.call(release, { leaseId: grant.leaseId });
        const refusal = await caller.call(lease, { requiredCapabilities, principal: `user:other-${n}` });
        ok(!refusal.leaseId, "a request that no rule allows was granted");
      });
      return "200 grants and 200 refusals";
    };
  },
};

export const explainAll: Case = {
  ...LARGE_FLEET,
  async prepare(stage, size) {
    await seedAgents(stage, size);
    const caller = await stage.caller();
    return async () => {
      await inParallel(4, 4, async (n) => {
        // Every other one has a misspelt requirement, for which Explain looks for near spellings.
        const requiredCapabilities = n % 2 === 0 ? [`job:case-${n}`] : [`job:case-${n}`, `skill:onw-${n}`];
        const { candidates } = await caller.call(explain, { requiredCapabilities, pageSize: 1_000 });
        ok(candidates.length > 0, "an explanation has no candidates");
      });
      return "2 grants and 2 refusals explained";
    };
  },
};

export const driftAndMetrics: Case = {
  ...LARGE_FLEET,
  async prepare(stage, size) {
    await stage.clients.admin.applyFleet({ workloads: listOf(200, (n) => ({ flow: Flow.JOB, name: `Nightly ${n}` })) });
    await seedAgents(stage, size);
    const admin = await stage.admin();
    return async () => {
      const [drift, metrics] = await Promise.all([
        admin.call(AuditService.method.getDrift, { pageSize: 1_000 }),
        fetch(`${stage.server.url}/metrics`, { headers: { authorization: `Bearer ${stage.adminToken}` } }),
      ]);
      ok(drift.unusedPatterns.length > 0, "drift found no unused pattern");
      ok((await metrics.text()).includes("caproute_group_slots{"), "the metrics have no groups");
      return "both answered";
    };
  },
};
