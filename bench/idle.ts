import { setTimeout as sleep } from "node:timers/promises";
import { AdminService, ApplyFleetRequestSchema, PutNamespaceRequestSchema } from "../src/gen/caproute/v1/admin_pb.js";
import { LeaseRequestSchema, RoutingService } from "../src/gen/caproute/v1/routing_pb.js";
import { query } from "../test/support/postgres.js";
import { forEachBuild } from "./builds.js";
import type { Defer, Measure } from "./contestant.js";
import { channelTo, type Router, startRouter } from "./contestants.js";
import { frame } from "./grpc-channel.js";
import { inParallel } from "./in-parallel.js";
import { markdownTable, targetsOf, whole } from "./report.js";

const NAMESPACES = 5_000;
const WIDTH = 32;
/** A connection that falls idle may report its last transactions ten seconds later. */
const STATISTICS_LAG_MS = 11_000;

async function populate({ server, databaseUrl }: Router, count: number, defer: Defer): Promise<void> {
  const channel = channelTo(server.grpcPort, defer);
  const { putNamespace, applyFleet } = AdminService.method;
  await inParallel(count, WIDTH, async (n) => {
    const namespace = `idle-${n}`;
    const agents = [{ name: "solo", capabilities: ["job:*"] }];
    const request = { namespace, requiredCapabilities: ["job:long"], ttl: { seconds: 86_400n } };
    await channel.call(putNamespace, frame(PutNamespaceRequestSchema, { namespace, allowAll: true }));
    await channel.call(applyFleet, frame(ApplyFleetRequestSchema, { namespace, agents }));
    await channel.call(RoutingService.method.lease, frame(LeaseRequestSchema, request));
  });
  const [live] = await query<{ count: string }>(databaseUrl, "select count(*) from lease where state = 'ACTIVE'");
  if (Number(live?.count) !== count) throw new Error(`${live?.count} leases are live, not ${count}`);
  // Upkeep and autovacuum would do these once, within the hour. They belong to the setting up.
  await query(databaseUrl, "delete from change_log; delete from watch_log");
  await query(databaseUrl, "vacuum analyze");
}

async function totalsOf({ databaseUrl }: Router): Promise<{ bytes: number; transactions: number }> {
  const [totals] = await query<{ bytes: string; transactions: string }>(
    databaseUrl,
    `select pg_current_wal_insert_lsn() - '0/0' as bytes, xact_commit + xact_rollback as transactions
      from pg_stat_database where datname = current_database()`,
  );
  return { bytes: Number(totals?.bytes), transactions: Number(totals?.transactions) };
}

/** What a server that gets no calls asks of its database. */
export const idle: Measure = async (settings, defer) => {
  const count = Math.ceil(NAMESPACES * settings.scale);
  const seconds = settings.idleSeconds;
  const builds = await forEachBuild(settings, async ({ name, cli }) => {
    const router = await startRouter(defer, { agents: 0, server: { cli } });
    await populate(router, count, defer);
    return { name, router };
  });
  await sleep(STATISTICS_LAG_MS);
  const rates = await Promise.all(
    builds.map(async ({ name, router }) => {
      const before = await totalsOf(router);
      await sleep(seconds * 1_000);
      const after = await totalsOf(router);
      const kilobytes = (after.bytes - before.bytes) / 1_000 / seconds;
      return { name, kilobytes, transactions: (after.transactions - before.transactions) / seconds };
    }),
  );
  return [
    `${whole(count)} idle namespaces, each with a live lease, for ${seconds} s: ${builds[0].router.database}`,
    "",
    ...markdownTable(
      ["Server", "WAL kB/s", "Transactions/s"],
      rates.map(({ name, kilobytes, transactions }) => [name, kilobytes.toFixed(2), transactions.toFixed(1)]),
    ),
    "",
    ...targetsOf(
      rates.map(({ name, kilobytes }) => ({
        name: `${name}: WAL kB/s`,
        ratio: kilobytes,
        must: 20,
        aim: 1,
        atMost: true,
      })),
    ),
  ];
};
