import type { EntitySchema } from "@mikro-orm/core";
import type { MikroORM } from "@mikro-orm/postgresql";
import { OUTAGE_AFTER } from "../../core/commands/due.js";
import { FLEET_ENTITIES } from "../entities/fleet.js";
import { HISTORY_ENTITIES } from "../entities/history.js";
import { SET_FOR_TRANSACTION } from "../postgres/transaction-settings.js";
import { fromMillis, toMillis } from "../sql.js";
import { TURN_MARK } from "../watch-log/position.js";
import { endedRows, PROBES, type Probe } from "./ended-sql.js";
import { markHolder } from "./holders.js";
import { outageOf } from "./outages.js";
import { PATCHES, TableSql } from "./table-sql.js";

/** A turn's time is an upper estimate of the clock, so the clock may need a moment to reach it. */
const LONGEST_WAIT_MS = 10;

const AGENT_ID = "p.namespace || '/' || (patch->>'name')";
const ADD_PATTERNS = `insert into agent_capability (agent_id, capability)
  select ${AGENT_ID}, pattern from ${PATCHES} p, jsonb_array_elements_text(patch->'capabilities') pattern
  on conflict do nothing`;
const REMOVE_PATTERNS = `delete from agent_capability t using ${PATCHES} p,
  lateral (select ctid, capability from agent_capability where agent_id = ${AGENT_ID} and patch ? 'capabilities' offset 0) had
  where t.ctid = had.ctid and not patch->'capabilities' ? had.capability`;

/** Tables that follow from another's rows. A deleted agent's patterns go by cascade. */
const DERIVED: Record<string, readonly string[]> = {
  "agent insert": [ADD_PATTERNS],
  "agent update": [REMOVE_PATTERNS, ADD_PATTERNS],
};

function cases(subject: string, branches: readonly (readonly [string, string])[]): string {
  return `case ${subject} ${branches.map(([value, body]) => `when '${value}' then ${body}`).join("\n")} end case;`;
}

function writeCases(orm: MikroORM): string {
  const branches = (entities: Record<string, EntitySchema>, kinds: readonly (keyof TableSql)[]) =>
    Object.entries(entities).map(([table, entity]) => {
      const sql = new TableSql(orm, entity);
      const body = (kind: keyof TableSql): string =>
        [sql[kind], ...(DERIVED[`${table} ${kind}`] ?? []), ""].join(";\n");
      return [
        table,
        cases(
          "write_kind",
          kinds.map((kind) => [kind, body(kind)]),
        ),
      ] as const;
    });
  return cases("write_table", [
    ...branches(FLEET_ENTITIES, ["insert", "update", "delete"]),
    ...branches(HISTORY_ENTITIES, ["insert", "update", "delete", "upsert"]),
  ]);
}

const PROBE_CASES = cases(
  "write_table",
  (Object.keys(PROBES) as Probe[]).map((probe) => [
    probe,
    `in_history := in_history || array(select g.namespace from jsonb_to_recordset(groups) g (namespace text, rows jsonb),
      lateral (${endedRows(probe, "g.namespace", "g.rows")} limit 1) found);`,
  ]),
);

/** Each namespace's head as its turn found it and as it leaves it, and the place of its entry in `log`, which its parts for watchers follow. */
const HEADS = `jsonb_to_recordset(heads) h (namespace text, "notBefore" float8, "notAfter" float8, entry int, "lastPart" int,
  "hadRevision" bigint, "hadTurnId" text, "hadSequence" bigint, "hadHeartbeatDueTime" float8,
  revision bigint, "turnId" text, sequence bigint, "turnTime" float8, "dueTime" float8, "heartbeatDueTime" float8)`;

/** A namespace that someone else holds must not hold up the rest. */
const UNLESS_HELD = "lateral (select * from namespace where name = h.namespace for no key update skip locked) n";

/** Heartbeats and refusals move the head without a revision, so the counter and that due time are compared too. */
const VERDICT = `case
  when n.name is null or n.revision <> h."hadRevision" or n.turn_id <> h."hadTurnId" or n.sequence <> h."hadSequence"
    then 'conflict'
  when h."notBefore" is not null and (clock not between h."notBefore" and h."notAfter" or n.name = any(in_outage)
    or n.heartbeat_due_time < coalesce(${fromMillis('h."hadHeartbeatDueTime"')}, 'infinity')) then 'time'
  when n.name = any(in_history) then 'history'
  else 'held' end`;

const MOVE_HEADS = `with moved as (
    update namespace t set revision = h.revision, turn_id = h."turnId", sequence = h.sequence,
      turn_time = greatest(t.turn_time, ${fromMillis('h."turnTime"')}), due_time = ${fromMillis('h."dueTime"')},
      heartbeat_due_time = ${fromMillis('h."heartbeatDueTime"')}
    from ${HEADS}, ${UNLESS_HELD} where t.name = n.name and ${VERDICT} = 'held'
    returning h.namespace, h.revision, h."turnId", h."hadTurnId", h."turnTime", h.entry, h."lastPart"
  ), logged as (
    insert into change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes)
    select namespace, revision, "turnId", "hadTurnId", ${fromMillis('"turnTime"')}, entries[entry] from moved where entry > 0
  ), told as (
    insert into watch_log (namespace, revision, part, last, turn, previous_turn, create_time, routine, notices)
    select namespace, revision, line - entry - 1, line = "lastPart", left("turnId", ${TURN_MARK}), left("hadTurnId", ${TURN_MARK}),
      ${fromMillis("clock")}, starts_with(entries[line], 't'), substr(entries[line], 2)
    from (select *, generate_series(entry + 1, "lastPart") as line from moved where entry > 0) parts
  )
  select array(select namespace from moved) into held`;

/** The default takes a tenth of a large turn's time. Only the logs get lz4, which a later server may lack: they are kept for an hour at most. */
const COMPRESS_LOG_QUICKLY = `if octet_length(log) > 8000 then begin
    compression := current_setting('default_toast_compression');
    perform set_config('default_toast_compression', 'lz4', true);
  exception when undefined_object or invalid_parameter_value then compression := null; end; end if`;

/** A turn that would hold by now met a lock that has since been given back. */
const REFUSALS = `select json_object_agg(h.namespace, coalesce(nullif(${VERDICT}, 'held'), 'conflict')) into refused
  from ${HEADS} left join ${UNLESS_HELD} on true where h.namespace <> all(held)`;

/**
 * Stores one turn for each of many namespaces, as far as it still holds, and answers with those that
 * did and a verdict for each other one. `probes` and `writes` are lists of a table, a kind, and the rows of each namespace; `commit.ts` makes them.
 * It is right at any isolation level, since every turn changes its namespace's row. For a lone call, starting a statement
 * costs more than running it, so the usual way through has few.
 */
export function commitFunction(orm: MikroORM): string {
  return `(heads jsonb, probes jsonb, writes jsonb, log text, earliest float8, oldest_turn float8, patience int,
    out held text[], out refused json, out clock float8) as $$
  declare
    settings text := ${SET_FOR_TRANSACTION};
    entries text[] := string_to_array(log, chr(10));
    in_history text[] := '{}'; in_outage text[] := '{}';
    write_table text; write_kind text; groups jsonb; compression text;
  begin
    ${markHolder("patience")};
    for i in 0 .. jsonb_array_length(probes) - 1 loop
      write_table := probes #>> array[i::text, 'table'];
      groups := probes #> array[i::text, 'groups'];
      ${PROBE_CASES}
    end loop;

    clock := ${toMillis("clock_timestamp()")};
    if earliest > clock then
      perform pg_sleep(least(earliest - clock, ${LONGEST_WAIT_MS}) / 1000);
      clock := ${toMillis("clock_timestamp()")};
    end if;
    if oldest_turn < clock - ${OUTAGE_AFTER} then
      in_outage := array(select n.name from ${HEADS}, namespace n where n.name = h.namespace and ${outageOf("n")} is not null);
    end if;

    ${COMPRESS_LOG_QUICKLY};
    ${MOVE_HEADS};
    if compression is not null then perform set_config('default_toast_compression', compression, true); end if;
    if cardinality(held) < jsonb_array_length(heads) then ${REFUSALS}; end if;
    if cardinality(held) = 0 then return; end if;

    for i in 0 .. jsonb_array_length(writes) - 1 loop
      write_table := writes #>> array[i::text, 'table'];
      write_kind := writes #>> array[i::text, 'kind'];
      groups := writes #> array[i::text, 'groups'];
      ${writeCases(orm)}
    end loop;
  end $$`;
}
