// What a team would write instead of a router: one prepared statement a call. It has no rules and no queue, and takes
// the first free slot that it finds. Its arguments are the database's URL, the pool's size and the callers' token.
import { create } from "@bufbuild/protobuf";
import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { type Metadata, status } from "@grpc/grpc-js";
import pg from "pg";
import { LeaseState, Outcome, RoutingService } from "../src/gen/caproute/v1/routing_pb.js";
import { handle, listen } from "./rival-server.js";

const [connectionString, poolSize, token] = process.argv.slice(2);
const pool = new pg.Pool({
  connectionString,
  max: Number(poolSize),
  idleTimeoutMillis: 0,
  // Planning the statement would take longer than running it.
  options: "-c plan_cache_mode=force_generic_plan -c jit=off -c enable_seqscan=off",
});

// $1 is the requirements, $2 each prefix of the first of them, and $3 the request id.
const LEASE = `
  with earlier as (select id, agent, slot, expire_time from lease where request_id = $3),
  free as (
    select slot.* from pattern join holder on holder.pattern = pattern.id
    cross join lateral (
      select agent, slot from slot where slot.agent = holder.agent and busy_until < now()
        and not exists (
          select from unnest(($1::text[])[2:]) as requirement
          where not requirement like any (select unnest(globs) from agent where name = holder.agent))
      limit 1 for update skip locked) as slot
    where pattern.prefix = any ($2) and ($1::text[])[1] like pattern.glob and not exists (select from earlier)
    limit 1),
  taken as (
    update slot set lease = nextval('lease_id'), busy_until = now() + interval '60 seconds'
    from free where (slot.agent, slot.slot) = (free.agent, free.slot) returning slot.*),
  granted as (
    insert into lease (id, request_id, agent, slot, requirements, expire_time)
    select lease, $3, agent, slot, $1, busy_until from taken returning id, agent, slot, expire_time)
  select * from granted union all select * from earlier`;

const RELEASE = `
  with ended as (update lease set end_time = now() where id = $1 and end_time is null returning id, agent, slot)
  update slot set lease = null, busy_until = '-infinity' from ended
  where (slot.agent, slot.slot, slot.lease) = (ended.agent, ended.slot, ended.id) returning slot.agent`;

interface Grant {
  readonly id: string;
  readonly agent: string;
  readonly slot: number;
  readonly expire_time: Date;
}

const { lease, release } = RoutingService.method;
const STRANGER = { code: status.UNAUTHENTICATED, details: "the token is wrong" };
const isCaller = (metadata: Metadata): boolean => metadata.get("authorization")[0] === `Bearer ${token}`;

handle(lease, ({ request: { requiredCapabilities, requestId }, metadata }, respond) => {
  if (!isCaller(metadata)) return respond(STRANGER);
  const [first = ""] = requiredCapabilities;
  const prefixes = Array.from({ length: first.length + 1 }, (_, length) => first.slice(0, length));
  const values = [requiredCapabilities, prefixes, requestId];
  pool.query<Grant>({ name: "lease", text: LEASE, values }).then(({ rows: [grant] }) => {
    const answer = grant && {
      outcome: Outcome.GRANTED,
      leaseId: grant.id,
      selectedAgent: grant.agent,
      slot: grant.slot,
      fencingToken: BigInt(grant.id),
      expireTime: timestampFromDate(grant.expire_time),
    };
    respond(null, create(lease.output, answer ?? { outcome: Outcome.BUSY }));
  }, respond);
});

handle(release, ({ request, metadata }, respond) => {
  if (!isCaller(metadata)) return respond(STRANGER);
  const values = [request.leaseId];
  pool.query<Pick<Grant, "agent">>({ name: "release", text: RELEASE, values }).then(({ rows: [ended] }) => {
    const state = ended ? LeaseState.RELEASED : LeaseState.EXPIRED;
    respond(null, create(release.output, { state, selectedAgent: ended?.agent }));
  }, respond);
});

listen();
