import { randomBytes, randomUUID } from "node:crypto";
import { fromBinary } from "@bufbuild/protobuf";
import { RoutingService } from "../src/gen/caproute/v1/routing_pb.js";
import { query, startPostgres } from "../test/support/postgres.js";
import type { Defer, Schedule } from "./contestant.js";
import { channelTo, singleCalls, startRival } from "./contestants.js";
import { type Channel, frame } from "./grpc-channel.js";
import { settle } from "./history.js";
import { median, race } from "./rounds.js";
import { AGENT_COUNT, HISTORY_ROWS, patternsOf, requirementSets, SLOTS_PER_AGENT } from "./workload.js";

const POOL_SIZES = [4, 8, 16, 32];
const CHECKED_REQUESTS = 40;

// Patterns are stored once and found by their text before the first wildcard. No index holds a column that a call
// updates, and pages have room, so that updates stay in their page.
const SCHEMA = `
  create table pattern (id serial primary key, glob text not null, prefix text collate "C" not null);
  insert into pattern (glob, prefix) select distinct glob, split_part(glob, '%', 1) from agent, unnest(globs) as glob;
  create index on pattern (prefix);
  create table holder as select pattern.id as pattern, name as agent
    from agent cross join unnest(globs) as held join pattern on pattern.glob = held;
  alter table holder add primary key (pattern, agent);
  create table slot (agent text collate "C", slot int, lease bigint, busy_until timestamptz not null default '-infinity',
    primary key (agent, slot)) with (fillfactor = 50);
  insert into slot select name, generate_series(1, ${SLOTS_PER_AGENT}) from agent;
  create sequence lease_id;
  create table lease (id bigint primary key, request_id text collate "C" not null unique, agent text collate "C" not null,
    slot int not null, requirements text[] not null, create_time timestamptz not null default now(),
    expire_time timestamptz not null, end_time timestamptz) with (fillfactor = 90);
  insert into lease select nextval('lease_id'), gen_random_uuid(), 'agent-' || n % ${AGENT_COUNT}, 1,
    array['job:shard-' || n % 1009], now(), now(), now() from generate_series(1, ${HISTORY_ROWS}) as n`;

export interface SqlAlternative {
  readonly port: number;
  readonly token: string;
  readonly poolSize: number;
}

async function createFleet(defer: Defer): Promise<string> {
  const postgres = await startPostgres({ fsync: true });
  defer(() => postgres.close());
  const url = await postgres.createDatabase();
  const agents = Array.from({ length: AGENT_COUNT }, (_, index) => ({
    name: `agent-${index}`,
    globs: patternsOf(index).map((pattern) => pattern.replaceAll("*", "%")),
  }));
  await query(url, `create table agent (name text collate "C" primary key, globs text[] not null)`);
  await query(url, "insert into agent select * from json_populate_recordset(null::agent, $1)", [
    JSON.stringify(agents),
  ]);
  await query(url, SCHEMA);
  await settle(url);
  return url;
}

/** A rival that answered wrongly could be fast for the wrong reason. */
async function checkAnswers(channel: Channel): Promise<void> {
  const { lease, release } = RoutingService.method;
  const ask = async (requiredCapabilities: string[]) =>
    fromBinary(
      lease.output,
      await channel.call(lease, frame(lease.input, { requiredCapabilities, requestId: randomUUID() })),
    );
  for (const requirements of requirementSets().slice(0, CHECKED_REQUESTS)) {
    const { leaseId, selectedAgent } = await ask(requirements);
    const patterns = patternsOf(Number(selectedAgent.replace("agent-", "")));
    const held = new RegExp(`^(${patterns.join("|").replaceAll("*", ".*")})$`);
    if (!leaseId || !requirements.every((requirement) => held.test(requirement)))
      throw new Error(`the SQL alternative answered ${requirements} with "${selectedAgent}"`);
    await channel.call(release, frame(release.input, { leaseId }));
  }
  if ((await ask(["skill:own-1", "skill:own-2"])).leaseId)
    throw new Error("the SQL alternative granted requirements that no one agent meets");
  const grants = await Promise.all(Array.from({ length: SLOTS_PER_AGENT * 2 }, () => ask(["skill:own-1"])));
  const granted = grants.filter(({ leaseId }) => leaseId);
  if (granted.length !== SLOTS_PER_AGENT)
    throw new Error(`the SQL alternative granted ${granted.length} of an agent's ${SLOTS_PER_AGENT} slots`);
  for (const { leaseId } of granted) await channel.call(release, frame(release.input, { leaseId }));
}

async function startServer(url: string, poolSize: number, defer: Defer) {
  const token = randomBytes(32).toString("hex");
  const { port, kill } = await startRival("sql-server.js", [url, String(poolSize), token], defer);
  await checkAnswers(channelTo(port, defer, token));
  return { port, token, poolSize, kill };
}

/** The SQL alternative with the same fleet and as much history, on a PostgreSQL of its own. */
export async function startSqlAlternative(poolSize: number, defer: Defer): Promise<SqlAlternative> {
  return startServer(await createFleet(defer), poolSize, defer);
}

/** Races several pool sizes and keeps the fastest, since the best depends on the cores and the disk. */
export async function tunedSqlAlternative(schedule: Schedule, defer: Defer): Promise<SqlAlternative> {
  const url = await createFleet(defer);
  const servers = [];
  for (const poolSize of POOL_SIZES) servers.push(await startServer(url, poolSize, defer));
  const results = await race(
    servers.map(({ port, token, poolSize }) => singleCalls(`pool of ${poolSize}`, port, defer, { token })),
    { ...schedule, rounds: 2, seconds: schedule.seconds / 2, warmUpSeconds: schedule.seconds / 2 },
  );
  const speeds = results.map(({ cyclesPerSecond }) => median(cyclesPerSecond));
  const [fastest] = servers.splice(speeds.indexOf(Math.max(...speeds)), 1);
  for (const { kill } of servers) await kill();
  if (fastest === undefined) throw new Error("no pool size was tried");
  return fastest;
}
