// An agent's latest lease is its row in `last_lease`, or a later lease in the history after the namespace's mark.
import type { SqlLane } from "../database.js";

function afterMark(namespace: string): string {
  const mark = `coalesce((select lease_id from last_lease_mark m where m.namespace = ${namespace}), '')`;
  return `lease l where l.namespace = ${namespace} and l.id > ${mark}`;
}

/** Takes the namespace. */
export const LAST_LEASES = `select agent, greatest(t.fencing_token, later.token)::float8 as "fencingToken" from last_lease t
  left join (select agent, max(fencing_token) as token from ${afterMark("$1")} group by agent) later using (agent)
  where t.namespace = $1`;

const BEHIND = `select name from namespace n where name > $1 and (
    (select create_time from ${afterMark("n.name")} order by id limit 1) < now() - make_interval(secs => $2)
    or (select id from ${afterMark("n.name")} order by id offset $3 limit 1) is not null)
  order by name limit 1000`;

/** The lock keeps two replicas from a deadlock over the rows. The second counts some leases again, which does no harm. */
const MOVE_MARK = `with page as (
    select id, agent, fencing_token from ${afterMark("$1")}
      and (select pg_advisory_xact_lock('last_lease'::regclass::oid::int, hashtext($1))) is not null order by id limit $2
  ), counted as (
    update last_lease t set fencing_token = later.token
    from (select agent, max(fencing_token) as token from page group by agent) later
    where t.namespace = $1 and t.agent = later.agent and t.fencing_token < later.token
  ), marked as (
    insert into last_lease_mark (namespace, lease_id) select $1, max(id) from page having count(*) > 0
    on conflict (namespace) do update set lease_id = excluded.lease_id
  )
  select count(*)::int as leases from page`;

/** A page of the namespaces that have a lease of this age after their mark, or more than this many. */
export async function namespacesBehind(
  database: SqlLane,
  after: string,
  seconds: number,
  leases: number,
): Promise<string[]> {
  return (await database.query<{ name: string }>(BEHIND, [after, seconds, leases])).map(({ name }) => name);
}

/** Counts the next leases into `last_lease`, and answers how many there were. */
export async function moveMark(database: SqlLane, namespace: string, most: number): Promise<number> {
  return (await database.query<{ leases: number }>(MOVE_MARK, [namespace, most]))[0]?.leases ?? 0;
}
