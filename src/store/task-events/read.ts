import type { Lane } from "../database.js";
import { lockEvents } from "./lock.js";

/** What a watcher holds at once, unless one event is larger. Its client may never read. */
export const ROW_BYTES = 16_384;
const MOST_ROWS = 256;
/** A poll is for many watchers, so each gets less. */
const POLL = { rows: 16, bytes: 4_096 };

/** A place among a task's events: after so many of this lease's, and all of earlier leases'. Lease ids sort by age. */
export interface Position {
  readonly namespace: string;
  readonly taskId: string;
  readonly leaseId: string;
  readonly count: number;
}

export interface Events {
  readonly leaseId: string;
  readonly last: number;
  readonly attempt: number;
  readonly group: string;
  readonly lines: string;
}

const COLUMNS = `lease_id as "leaseId", last, attempt, "group"`;
/** The size of a long text is known without reading it. */
const RUNNING_SIZE = "sum(octet_length(lines)) over (order by lease_id, last)";

const READ = `select ${COLUMNS}, lines from (
    select *, ${RUNNING_SIZE} as size from (
      select * from task_events where namespace = $1 and task_id = $2 and (lease_id, last) > ($3, $4) and (lease_id, last) < ($5, $6)
      order by lease_id, last limit ${MOST_ROWS}) page) sized
  where size <= ${ROW_BYTES} or size = octet_length(lines) order by lease_id, last`;

/** The next rows between two positions. If there are none, a lease that had ended will never have more. */
export async function readEvents(
  lane: Lane,
  after: Position,
  before: Pick<Position, "leaseId" | "count">,
): Promise<Events[]> {
  const { namespace, taskId, leaseId, count } = after;
  const values = [namespace, taskId, leaseId, count, before.leaseId, before.count];
  const [, result] = await lane.run([lockEvents(namespace, "read"), { text: READ, values }]);
  return result?.rows as unknown as Events[];
}

const POLL_ALL = `select at::int - 1 as at, ${COLUMNS}, case when size <= ${POLL.bytes} then lines end as lines
  from unnest($1::text[], $2::text[], $3::text[], $4::int[]) with ordinality wanted (space, task, lease, count, at), lateral (
    select *, ${RUNNING_SIZE} as size from (
      select * from task_events where namespace = space and task_id = task and lease_id = lease and last > count
      order by last limit ${POLL.rows}) page) sized
  order by at, last`;

/** The next rows of each position's own lease, by its index. An empty list means that there are too many for a poll. */
export async function pollEvents(lane: Lane, positions: readonly Position[]): Promise<Map<number, Events[]>> {
  const columns = (["namespace", "taskId", "leaseId", "count"] as const).map((key) =>
    positions.map((each) => each[key]),
  );
  const found = new Map<number, Events[]>();
  for (const row of await lane.query<Events & { at: number }>(POLL_ALL, columns)) {
    if (!found.get(row.at)?.push(row)) found.set(row.at, [row]);
  }
  for (const [at, rows] of found) if (rows.length === POLL.rows || rows.at(-1)?.lines === null) found.set(at, []);
  return found;
}

const CHECKPOINTS = `select id, value from unnest($2::text[]) wanted,
  lateral (select id, value from task_checkpoint where namespace = $1 and id = wanted offset 0) found`;

/** The last checkpoints of these tasks as JSON, by task. */
export async function readCheckpoints(
  lane: Lane,
  namespace: string,
  ids: readonly string[],
): Promise<Map<string, string>> {
  const [, result] = await lane.run([lockEvents(namespace, "read"), { text: CHECKPOINTS, values: [namespace, ids] }]);
  return new Map(result?.rows.map(({ id, value }) => [id as string, value as string]));
}
