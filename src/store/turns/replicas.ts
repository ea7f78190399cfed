// What replicas know of each other. They poll, because LISTEN does not pass PgBouncer and NOTIFY takes a global lock.
import { MOST_GRACE, OUTAGE_AFTER } from "../../core/commands/due.js";
import type { Database, Statement } from "../database.js";
import { MARKED_FULL, UNMARK_FULL } from "../postgres/room.js";
import { toMillis } from "../sql.js";
import { type Beat, LATE_MS, OVERDUE_BEAT_MS, type Sighting } from "../store.js";
import { isDiskFull } from "../unavailable.js";
import { outageOf, RECORD_GENERAL_OUTAGE } from "./outages.js";

const SILENCE_MS = 2_000;
/** The rest wait for a later beat, so that loading them leaves room for calls. */
const MOST_LATE = 100;

/** A replica that has not been seen for 3 s is taken for dead, and its waiting calls and streams are withdrawn. */
export const LIVE_REPLICAS = "array(select id from replica where seen_time > clock_timestamp() - interval '3 seconds')";

const SAY_ALIVE = `insert into replica (id, seen_time) values ($1, clock_timestamp())
  on conflict (id) do update set seen_time = excluded.seen_time`;
const SAY_WRITABLE = `insert into replica (id, seen_time, writable_time, backlog_time, secret_keys)
  values ($1, clock_timestamp(), case when not ${MARKED_FULL} then clock_timestamp() end, now() - $2 * interval '1 ms', $3)
  on conflict (id) do update
  set seen_time = excluded.seen_time, writable_time = coalesce(excluded.writable_time, replica.writable_time),
    backlog_time = excluded.backlog_time, secret_keys = excluded.secret_keys`;

/** A replica that is silent for as long as an outage is waited for no more. */
const HORIZON = `(select min(least(backlog_time, case when seen_time < now() - interval '${OVERDUE_BEAT_MS} ms' then seen_time end))
  from replica where id <> $2 and seen_time > now() - interval '${OUTAGE_AFTER} ms')`;

const SIGHTING = `select name as namespace, turn_id as "turnId"`;
const FOLLOWED = `${SIGHTING}, false as late from namespace where name = any($1)`;
/** Grace is given soon after an outage, not when a lease would have run out. */
const LATE = `${SIGHTING}, true from namespace n where due_time < now() - interval '${LATE_MS} ms'
  or due_time < now() + interval '${MOST_GRACE} ms' and turn_time < (select max(end_time) from outage)
    and due_time < (select max(end_time) from outage) + interval '${MOST_GRACE} ms' and ${outageOf("n")} is not null
  order by random() limit ${MOST_LATE}`;
const LOOK_AROUND = `select ${toMillis("clock_timestamp()")} as clock, ${LIVE_REPLICAS} as "liveReplicas", ${MARKED_FULL} as "diskFull",
  ${toMillis(HORIZON)} as horizon,
  to_json(array(select s from (${FOLLOWED} or turn_time > now() - interval '2 seconds' union all (${LATE})) s)) as sightings`;

/** A full disk takes a beat long after it refuses a renewal. It must count as an outage all the same. */
function marks(
  { disk, embedded }: Database,
  replica: string,
  keys: string,
  backlog: number | null,
  resumes: boolean,
): Statement[] {
  if (disk.refusal && !resumes) return embedded ? [] : [{ text: SAY_ALIVE, values: [replica] }];
  const unmark = resumes ? [{ text: UNMARK_FULL }] : [];
  return [...unmark, { text: RECORD_GENERAL_OUTAGE }, { text: SAY_WRITABLE, values: [replica, backlog, keys] }];
}

export async function beat(
  database: Database,
  secretKeys: string,
  replica: string,
  followed: readonly string[],
  backlog: number | null,
): Promise<Beat | undefined> {
  const { disk } = database;
  const resumes = disk.refusal !== undefined && disk.lookForRoom();
  const statements = [
    ...marks(database, replica, secretKeys, backlog, resumes),
    { text: LOOK_AROUND, values: [followed, replica] },
  ];
  const results = await database
    .withSession((session) => session.run(statements, SILENCE_MS))
    .catch((error: unknown) => {
      if (!isDiskFull(error)) throw error;
    });
  const seen = results?.at(-1)?.rows[0] as (Beat & { diskFull: boolean }) | undefined;
  if (seen?.diskFull) disk.stopWrites(new Error("a replica has found it full"));
  else if (seen && resumes) disk.resumeWrites();
  return seen;
}

export function poll(database: Database, namespaces: readonly string[]): Promise<Sighting[]> {
  return database.query(FOLLOWED, [namespaces], SILENCE_MS);
}

/** Others would otherwise take three seconds to notice. The row stays, to show when an outage began. */
export async function signOff(database: Database, replica: string): Promise<void> {
  await database.query("update replica set seen_time = 'epoch' where id = $1", [replica], SILENCE_MS);
}
