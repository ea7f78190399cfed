import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";
import { scrape } from "./scrape.js";

const WAIT = { maxWait: { seconds: 60n } };

async function serve(options: TestServerOptions = {}): Promise<{ server: TestServer; fleet: Fleet }> {
  const server = await startTestServer(options);
  onTestFinished(() => server.close());
  return { server, fleet: fleetOf(await freshNamespace(server, { namespace: "n" })) };
}

test("each decision counts once, and a waiter keeps no Release out", async () => {
  const { server, fleet } = await serve({ limits: { requestsInFlight: 1 } });
  await fleet.put("solo", ["job:*"]);
  const first = await fleet.grant("job:a", { requestId: "r" });
  await fleet.grant("job:a", { requestId: "r" });
  await fleet.explain("job:a");
  await fleet.routing.batchLease({
    requests: ["job:a", "job:b", "else:a"].map((c) => ({ requiredCapabilities: [c] })),
  });
  await failureOf(fleet.lease([]));
  const waiting = fleet.grant("job:a", WAIT);
  await expect
    .poll(() => scrape(server))
    .toMatchObject({
      calls_waiting: 1,
      requests_in_flight: 0,
      'queue_depth{namespace="n"}': 1,
      'group_slots{namespace="n",group="solo"}': 1,
      'group_slots_in_use{namespace="n",group="solo"}': 1,
      'group_queued_demand{namespace="n",group="solo"}': 1,
    });
  await fleet.release(first);
  await waiting;
  expect(await scrape(server)).toMatchObject({
    ready: 1,
    calls_waiting: 0,
    'decisions_total{outcome="GRANTED"}': 2,
    'decisions_total{outcome="BUSY"}': 2,
    'decisions_total{outcome="UNROUTABLE"}': 1,
    'group_refused_demand_total{namespace="n",group="solo"}': 2,
    'rpc_errors_total{method="Lease",code="INVALID_ARGUMENT"}': 1,
    'rpc_duration_seconds_count{method="Lease",waited="true"}': 1,
    turn_commands_count: expect.any(Number),
    process_resident_memory_bytes: expect.any(Number),
  });
});

test("a group that is all offline shows its demand, ahead of larger groups that have none", async () => {
  const { server, fleet } = await serve({ limits: { metricGroups: 1 } });
  for (const name of ["a", "b"]) await fleet.put(name, ["else:*"], { capacity: 5 });
  const agent = { name: "w-1", group: "w", capabilities: ["job:*"] };
  const { registrationId } = await fleet.agents.registerAgent({ agent });
  await fleet.agents.deregisterAgent({ agentName: "w-1", registrationId });
  await fleet.lease("job:a");
  const waiting = fleet.grant("job:a", WAIT);
  await expect
    .poll(() => scrape(server))
    .toMatchObject({
      'group_slots{namespace="n",group="w"}': 0,
      'group_queued_demand{namespace="n",group="w"}': 1,
      'group_refused_demand_total{namespace="n",group="w"}': 1,
      'group_slots{namespace="_other",group="_other"}': 10,
    });
  expect(Object.keys(await scrape(server)).filter((name) => name.startsWith("group_slots{"))).toHaveLength(2);
  await fleet.agents.registerAgent({ agent });
  await waiting;
});

test.runIf(requiresPostgres())("replicas agree on slots, share the grants, and see an open transaction", async () => {
  const { server, fleet } = await serve();
  const { server: other } = await serve({ databaseUrl: server.databaseUrl });
  await fleet.put("solo", ["job:*"]);
  await fleet.grant("job:a");
  const client = new pg.Client(server.databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("begin; select pg_sleep(0.2)");
  await expect
    .poll(() => scrape(other))
    .toMatchObject({
      'group_slots_in_use{namespace="n",group="solo"}': 1,
      'decisions_total{outcome="GRANTED"}': 0,
    });
  expect((await scrape(other)).database_oldest_transaction_seconds).toBeGreaterThanOrEqual(0.2);
});
