// A namespace is deleted by one small commit, which ends its turns. Its rows go afterwards, and its own row last.
import type { EntityManager } from "@mikro-orm/postgresql";
import type { Lane } from "./database.js";
import { entitiesInOrder } from "./entity-order.js";
import { DELETED_TURN } from "./store.js";
import { lockEvents } from "./task-events/lock.js";

/** Not the namespace's row, which turns need. The table's id keeps two schemas of one database apart. */
export const CONFIGURATION_LOCK = "'namespace'::regclass::oid::int, hashtext($1)";

/** The names of the namespaces whose rows are being removed. */
export const DELETED_NAMES = `select name from namespace where turn_id = '${DELETED_TURN}'`;

/** A name stays taken until every replica's beat has shown the deletion, and no replica trusts one of its tokens. */
const QUARANTINE = "2 seconds";

export interface Contents {
  readonly agentCount: number;
  readonly activeLeases: number;
  readonly waiterCount: number;
  readonly liveTasks: number;
}

/** `offset 0` keeps the count of leases in the index of the live ones. */
const CONTENTS = `select (select count(*) from agent where namespace = n.name)::int as "agentCount",
    (select count(*) from (select active_agent_id from lease where active_agent_id is not null offset 0) live
      where split_part(active_agent_id, '/', 1) = n.name)::int as "activeLeases",
    (select count(*) from waiter where namespace = n.name)::int as "waiterCount",
    (select count(*) from task where namespace = n.name and end_time is null)::int as "liveTasks"
  from namespace n where name = ?`;

const MARK = `with marked as (
    update namespace set turn_id = '${DELETED_TURN}', revision = revision + 1, turn_time = clock_timestamp(),
      due_time = null, heartbeat_due_time = null
    where name = ? returning name, sequence, turn_time)
  insert into tombstone (name, sequence, delete_time) select name, sequence + 1, turn_time from marked
  on conflict (name) do update set sequence = excluded.sequence, delete_time = excluded.delete_time`;

/** Keeps turns out until the transaction ends, so that the answer holds for as long. */
export async function lockAndCount(em: EntityManager, namespace: string): Promise<Contents> {
  await em.execute("select from namespace where name = ? for no key update", [namespace]);
  const [contents] = await em.execute<Contents[]>(CONTENTS, [namespace]);
  return contents as Contents;
}

export async function markDeleted(em: EntityManager, namespace: string): Promise<void> {
  await em.execute(MARK, [namespace]);
}

export async function isBeingDeleted(lane: Lane, namespace: string): Promise<boolean> {
  return (await lane.query(`${DELETED_NAMES} and name = $1`, [namespace])).length > 0;
}

/** Every table with a namespace, each before those that it refers to. The others' rows go with these, by cascade. */
export function tablesToEmpty(lane: Lane): string[] {
  return entitiesInOrder(lane.em().getMetadata())
    .filter(({ props }) => props.some(({ fieldNames }) => fieldNames[0] === "namespace"))
    .map(({ tableName }) => tableName)
    .reverse();
}

/** The lock keeps a step that comes late away from a later namespace of the name, and two replicas off the same rows. */
const DOOMED = `doomed as materialized (${DELETED_NAMES} and name = $1 for no key update skip locked)`;
/** A scan would go through other namespaces' rows at every step. */
const BY_INDEX = {
  text: "select set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true)",
};

/** Answers how many rows went, or undefined if another replica is at it or has finished. */
export async function removeRows(
  lane: Lane,
  namespace: string,
  table: string,
  most: number,
): Promise<number | undefined> {
  const text = `with ${DOOMED}, gone as (
      delete from "${table}" where ctid = any(array(
        select ctid from "${table}" where namespace = $1 and exists (select from doomed) limit $2)) returning 1)
    select (select count(*) from gone)::int as count from doomed`;
  const [, result] = await lane.run([BY_INDEX, { text, values: [namespace, most] }]);
  return result?.rows[0]?.count as number | undefined;
}

/** Frees the name, if no row is left and its quarantine is over. The locks wait for the writers that take no turn. */
export async function freeName(lane: Lane, namespace: string, tables: readonly string[]): Promise<boolean> {
  const values = [namespace];
  const text = `with ${DOOMED} delete from namespace where name = (select name from doomed)
    and not exists (select from tombstone where name = $1
      and clock_timestamp() between delete_time and delete_time + interval '${QUARANTINE}')
    ${tables.map((table) => `and not exists (select from "${table}" where namespace = $1)`).join("\n")} returning name`;
  const results = await lane.run([
    BY_INDEX,
    { text: `select pg_advisory_xact_lock(${CONFIGURATION_LOCK})`, values },
    lockEvents(namespace, "append"),
    { text, values },
  ]);
  return results.at(-1)?.rows.length === 1;
}
