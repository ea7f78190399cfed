import { LeaseRequestSchema, RoutingService } from "../src/gen/caproute/v1/routing_pb.js";
import { query } from "../test/support/postgres.js";
import type { ServerProcess } from "../test/support/process.js";
import { forEachBuild } from "./builds.js";
import type { Cycle, Measure, SideLoad } from "./contestant.js";
import { channelTo, inRotation, startReplica, startRouter } from "./contestants.js";
import { frame } from "./grpc-channel.js";
import { leaseCycle } from "./lease-cycle.js";
import { markdownTable, tableOf, targetsOf, whole } from "./report.js";
import { race } from "./rounds.js";
import { sideLoad } from "./side-load.js";
import { addPart } from "./split-fleet.js";
import { CALLERS } from "./workload.js";

const EXPIRIES_PER_SECOND = 10;

interface Counts {
  readonly locked: number;
  readonly turns: number;
  readonly expired: number;
}

async function countsOf(servers: readonly ServerProcess[], databaseUrl: string): Promise<Counts> {
  let [locked, turns] = [0, 0];
  for (const { url } of servers) {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    for (const [, kind, count] of metrics.matchAll(/^caproute_turns_total\{kind="(\w+)"\} (\d+)$/gm)) {
      if (kind === "locked") locked += Number(count);
      if (kind !== "undone") turns += Number(count);
    }
  }
  const [row] = await query<{ count: string }>(databaseUrl, "select count(*) from lease where state = 'EXPIRED'");
  return { locked, turns, expired: Number(row?.count) };
}

/** Whether a replica that gets all of a namespace's calls stays its only writer, while leases expire. */
export const affinity: Measure = async (settings, defer) => {
  const builds = await forEachBuild(settings, async ({ name, cli }) => {
    const router = await startRouter(defer, { agents: 0, server: { cli } });
    const servers = [router.server, await startReplica(router, defer)];
    const cycles: Cycle[] = [];
    const beside: SideLoad[] = [];
    for (const [part, server] of servers.entries()) {
      const { works, namespace } = await addPart(server, part, servers.length);
      const channel = channelTo(server.grpcPort, defer);
      const abandon = (n: number): Promise<unknown> => {
        const request = { namespace, ...works[n % works.length], ttl: { seconds: 1n } };
        return channel.call(RoutingService.method.lease, frame(LeaseRequestSchema, request));
      };
      cycles.push(leaseCycle(channel, works, namespace));
      beside.push(sideLoad(EXPIRIES_PER_SECOND, abandon));
    }
    const contestant = { ...inRotation(name, cycles), beside };

    await race([contestant], { ...settings, rounds: 0 });
    const before = await countsOf(servers, router.databaseUrl);
    const results = await race([contestant], { ...settings, warmUpSeconds: 0 });
    const after = await countsOf(servers, router.databaseUrl);
    await Promise.all(servers.map((server) => server.kill("SIGTERM")));
    const gained = (count: keyof Counts): number => after[count] - before[count];
    if (gained("expired") === 0) throw new Error("no lease expired; give the rounds more time");
    return { name, results, gained, database: router.database };
  });
  const targets = builds.map(({ name, gained }) => {
    const ratio = (100 * gained("locked")) / gained("turns");
    return { name: `${name}: % of turns that take the lock`, ratio, must: 2, aim: 0, atMost: true };
  });
  return [
    `Two replicas, each with a namespace in which ${EXPIRIES_PER_SECOND} leases expire a second: ` +
      `${CALLERS} callers, ${builds[0].database}`,
    "",
    ...tableOf(builds.flatMap(({ results }) => results)),
    "",
    ...markdownTable(
      ["Server", "Turns", "Locked", "Leases expired"],
      builds.map(({ name, gained }) => [name, ...[gained("turns"), gained("locked"), gained("expired")].map(whole)]),
    ),
    "",
    ...targetsOf(targets),
  ];
};
