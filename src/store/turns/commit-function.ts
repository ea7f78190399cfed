import type { EntitySchema } from "@mikro-orm/core";
import type { MikroORM } from "@mikro-orm/postgresql";
import { FLEET_ENTITIES } from "../entities/fleet.js";
import { HISTORY_ENTITIES } from "../entities/history.js";
import { fromMillis, toMillis } from "../sql.js";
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

const HEADS = `jsonb_to_recordset(heads) h (namespace text, before jsonb, after jsonb, "notBefore" float8, "notAfter" float8)`;

const before = (property: string): string => `(h.before->>'${property}')`;
const after = (property: string): string => `(j.after->>'${property}')`;

/** Heartbeats and refusals move the head without a revision, so the counter and that due time are compared too. */
const VERDICT = `case
  when n.name is null or n.revision <> ${before("revision")}::bigint or n.turn_id <> ${before("turnId")}
    or n.sequence <> ${before("sequence")}::bigint then 'conflict'
  when h."notBefore" is not null and (clock not between h."notBefore" and h."notAfter"
    or n.heartbeat_due_time < coalesce(${fromMillis(before("heartbeatDueTime"))}, 'infinity')
    or ${outageOf("n")} is not null) then 'time'
  when n.name = any(in_history) then 'history'
  else 'held' end`;

/**
 * Stores one turn for each of many namespaces, as far as it still holds, and answers with a verdict for each. `probes`
 * and `writes` are lists of a table, a kind, and the rows of each namespace; `commit.ts` makes them.
 */
export function commitFunction(orm: MikroORM): string {
  return `(heads jsonb, probes jsonb, writes jsonb, log json, patience int, out verdicts json, out clock float8) as $$
  declare
    locked text[]; in_history text[] := '{}'; held text[]; earliest float8;
    write_table text; write_kind text; groups jsonb;
  begin
    ${markHolder("patience")};
    -- A namespace that someone else holds must not hold up the rest.
    select array_agg(n.name), max(h."notBefore") into locked, earliest from ${HEADS},
      lateral (select name from namespace where name = h.namespace for no key update skip locked) n;
    clock := ${toMillis("clock_timestamp()")};
    if earliest > clock then
      perform pg_sleep(least(earliest - clock, ${LONGEST_WAIT_MS}) / 1000);
      clock := ${toMillis("clock_timestamp()")};
    end if;

    for i in 0 .. jsonb_array_length(probes) - 1 loop
      write_table := probes #>> array[i::text, 'table'];
      groups := probes #> array[i::text, 'groups'];
      ${PROBE_CASES}
    end loop;

    with judged as (
      select h.namespace, h.after, n.ctid as place, ${VERDICT} as verdict from ${HEADS} left join
        lateral (select ctid, * from namespace where name = h.namespace and h.namespace = any(locked) offset 0) n on true
    ), moved as (
      update namespace n set revision = ${after("revision")}::bigint, turn_id = ${after("turnId")},
        sequence = ${after("sequence")}::bigint, turn_time = greatest(n.turn_time, ${fromMillis(after("turnTime"))}),
        due_time = ${fromMillis(after("dueTime"))}, heartbeat_due_time = ${fromMillis(after("heartbeatDueTime"))}
      from judged j where j.verdict = 'held' and n.ctid = j.place
    )
    select json_object_agg(namespace, verdict), array_agg(namespace) filter (where verdict = 'held')
      into verdicts, held from judged;
    if held is null then return; end if;

    for i in 0 .. jsonb_array_length(writes) - 1 loop
      write_table := writes #>> array[i::text, 'table'];
      write_kind := writes #>> array[i::text, 'kind'];
      groups := writes #> array[i::text, 'groups'];
      ${writeCases(orm)}
    end loop;

    insert into change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes)
      select namespace, revision, "turnId", "previousTurnId", ${fromMillis('"turnTime"')}, changes
      from json_to_recordset(log)
        x (namespace text, revision bigint, "turnId" text, "previousTurnId" text, "turnTime" float8, changes text)
      where namespace = any(held);
  end $$`;
}
