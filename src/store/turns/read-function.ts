import type { MikroORM } from "@mikro-orm/postgresql";
import { MOST_GRACE } from "../../core/commands/due.js";
import { HeartbeatEntity } from "../entities/agents.js";
import { FLEET_ENTITIES } from "../entities/fleet.js";
import { fromMillis, toMillis } from "../sql.js";
import { DELETED_TURN, HEARTBEAT_PAGE } from "../store.js";
import { endedRows, PROBES, type Probe } from "./ended-sql.js";
import { markHolder } from "./holders.js";
import { outageOf } from "./outages.js";
import { LIVE_REPLICAS } from "./replicas.js";
import { TableSql } from "./table-sql.js";

function list(select: string): string {
  return `to_json(array(select r from (${select}) r))`;
}

function ended(orm: MikroORM, table: "lease" | "task"): string {
  const probes = (Object.keys(PROBES) as Probe[]).filter((probe) => PROBES[probe].table === table);
  const places = probes.map((probe) => endedRows(probe, "n.name", `wanted->'${probe}'`)).join(" union all ");
  return list(`${new TableSql(orm, FLEET_ENTITIES[table]).select} where t.ctid = any(array(${places}))`);
}

const HEAD = `json_build_object('revision', n.revision, 'turnId', n.turn_id, 'sequence', n.sequence,
  'turnTime', ${toMillis("n.turn_time")}, 'dueTime', ${toMillis("n.due_time")},
  'heartbeatDueTime', ${toMillis("n.heartbeat_due_time")},
  'deletedThrough', (select sequence from tombstone where name = n.name))`;

/** A page of the log is parsed with no pause. Past a larger entry, a replica loads the namespace again, which can pause. */
const PAGE_BYTES = 4 * 1024 * 1024;
const PAGE_ENTRIES = 500;

/** `octet_length` does not fetch the text. */
const ENTRIES = `select revision, turn_id as "turnId", previous_turn_id as "previousTurnId", changes from (
    select l.*, sum(octet_length(changes)) over (order by l.revision rows unbounded preceding) as bytes
    from change_log l where namespace = n.name and l.revision > since order by l.revision limit ${PAGE_ENTRIES}
  ) next where bytes <= ${PAGE_BYTES} order by revision`;

/** As `withGrace` has it. */
const EARNS_GRACE = `outage is not null and not t.graced and t.expire_time > ${fromMillis("(outage->>'start')")}
  and t.expire_time < ${fromMillis("(outage->>'end')")} + interval '1 ms'
    * (select least(coalesce(heartbeat_ttl, 0), ${MOST_GRACE}) from agent where id = asked || '/' || t.agent)`;

/** Reads a namespace's head, its log and ended rows, from one snapshot. With a `patience`, it takes the lock first. */
export function readFunction(orm: MikroORM): string {
  const heartbeats = `${new TableSql(orm, HeartbeatEntity).select} where t.namespace = asked and (t.expire_time <= moment or ${EARNS_GRACE})
    order by (${EARNS_GRACE}) is true desc, t.expire_time, t.agent collate "C" limit ${HEARTBEAT_PAGE}`;
  return `(asked text, since bigint, wanted jsonb, patience int, out head json, out clock float8, out entries json,
    out "liveReplicas" json, out outage json, out "endedLeases" json, out "endedTasks" json, out heartbeats json) as $$
  declare
    moment timestamptz; page json; settings text;
  begin
    -- The statement that waits for the lock sees the database, and the time, as they were before the wait.
    if patience is not null then
      ${markHolder("patience")};
      perform from namespace where name = asked for no key update;
    end if;
    clock := ${toMillis("clock_timestamp()")};
    if wanted is null then
      select ${HEAD}, ${list(ENTRIES)}, to_json(${LIVE_REPLICAS}), ${outageOf("n")}, '[]', '[]'
        into head, entries, "liveReplicas", outage, "endedLeases", "endedTasks" from namespace n where name = asked;
    else
      select ${HEAD}, ${list(ENTRIES)}, to_json(${LIVE_REPLICAS}), ${outageOf("n")}, ${ended(orm, "lease")}, ${ended(orm, "task")}
        into head, entries, "liveReplicas", outage, "endedLeases", "endedTasks" from namespace n where name = asked;
    end if;
    if head is null then
      head := (select json_build_object('turnId', '${DELETED_TURN}') from tombstone where name = asked);
    end if;

    -- Other replicas move heartbeats without a word in the log, so they are read when one may have run out.
    moment := ${fromMillis("greatest(clock, (head->>'turnTime')::float8)")};
    if patience is not null and ${fromMillis("(head->>'heartbeatDueTime')")}
      <= moment + (case when outage is null then 0 else ${MOST_GRACE} end) * interval '1 ms' then
      page := ${list(heartbeats)};
      heartbeats := json_build_object('rows', page, 'isFull', json_array_length(page) = ${HEARTBEAT_PAGE}, 'nextTime',
        (select ${toMillis("min(expire_time)")} from heartbeat where namespace = asked and expire_time > moment));
    end if;
  end $$`;
}
