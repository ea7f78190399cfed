import { ok } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { RoutingService } from "../../../src/gen/caproute/v1/routing_pb.js";
import { connect, freshNamespace } from "../../../test/support/clients.js";
import { query } from "../../../test/support/postgres.js";
import { NAMESPACE } from "../../workload.js";
import { A_DAY, type Case, listOf } from "../case.js";
import { copyMarked, NTH, seedTasks } from "../copies.js";

const { batchLease, batchRenew, renew } = RoutingService.method;

/** Over 5 s without a replica is an outage. */
const OUTAGE_MS = 6_000;
const MOST_LOG_LINES = 20;
const SUSPENDED_MS = 1_500;

export const agentsLost: Case = {
  size: 20_000,
  unit: "agents",
  mostSeconds: 30,
  async prepare(stage, size) {
    const agent = { name: `agent-${NTH}`, group: "workers", capabilities: ["job:*"], acceptsTasks: true };
    await stage.clients.agents.registerAgent({ agent, heartbeatTtl: A_DAY });
    await seedTasks(stage, size);
    const running = `task where namespace = '${NAMESPACE}' and state = 'RUNNING'`;
    ok((await stage.count(running)) === size, "not every agent runs a task");
    return async () => {
      await query(
        stage.databaseUrl,
        `with missed as (update heartbeat set expire_time = now(), graced = true where namespace = $1)
          update namespace set heartbeat_due_time = now(), due_time = now() where name = $1`,
        [NAMESPACE],
      );
      await stage.until(async () => (await stage.count("agent where offline_time is not null")) === size);
      await stage.until(async () => (await stage.count(running)) === 0);
      return "all offline, and no task left running";
    };
  },
};

export const restart: Case = {
  size: 5_000,
  unit: "namespaces",
  async prepare(stage, size) {
    const token = stage.adminToken;
    const request = { requiredCapabilities: ["job:a"], ttl: A_DAY };
    const { agents, routing } = await freshNamespace(stage.server, { namespace: `tenant-${NTH}`, token });
    await agents.putAgent({ agent: { name: "solo", capabilities: ["job:*"], capacity: 2 } });
    await routing.lease(request);
    await stage.stop();
    // Each namespace's lease runs out during the outage, so all have work due at the start.
    await query(
      stage.databaseUrl,
      `with shortened as (update lease set ttl = 1000, expire_time = now() + interval '1 s')
        update namespace set due_time = now() + interval '1 s' where name like 'tenant-%'`,
    );
    await Promise.all([copyMarked(stage, size), sleep(OUTAGE_MS)]);
    await stage.start();
    return async () => {
      const last = connect(stage.server, { namespace: `tenant-${size - 1 || NTH}`, token });
      ok((await last.routing.lease(request, { timeoutMs: 3_000 })).leaseId, "the first Lease was refused");
      await stage.until(async () => (await stage.count("lease where state = 'ACTIVE' and ttl = 1000")) === 0);
      const lines = stage.server.stderr().split("\n").length - 1;
      ok(lines <= MOST_LOG_LINES, `${lines} log lines, over ${MOST_LOG_LINES}`);
      return "granted once ready; every overdue lease expired";
    };
  },
};

export const suspension: Case = {
  size: 1_000,
  unit: "leases",
  suspends: true,
  async prepare(stage, size) {
    await stage.clients.agents.putAgent({ agent: { name: "wide", capabilities: ["job:*"], capacity: size } });
    const caller = await stage.caller();
    const { results } = await caller.call(batchLease, {
      requests: listOf(size, () => ({ requiredCapabilities: ["job:a"], ttl: A_DAY })),
    });
    const ids = results.map(({ result }) => (result.case === "response" ? result.value.leaseId : ""));
    const renewals = ids.map((leaseId) => caller.encode(renew, { leaseId, ttl: A_DAY }));
    return async () => {
      // So every lease runs out while the server is stopped, with its renewal waiting in the socket.
      await caller.call(batchRenew, { requests: ids.map((leaseId) => ({ leaseId, ttl: { seconds: 1n } })) });
      stage.server.process.kill("SIGSTOP");
      const answers = Promise.allSettled(renewals.map((send) => send()));
      await sleep(SUSPENDED_MS);
      stage.server.process.kill("SIGCONT");
      const failed = (await answers).filter((answer) => answer.status === "rejected");
      ok(failed.length === 0, `${failed.length} renewals failed: ${failed[0]?.reason}`);
      return "all renewed";
    };
  },
};
