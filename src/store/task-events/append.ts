import type { LeaseRow } from "../../core/fleet/rows/work.js";
import type { Limits } from "../../core/limits.js";
import type { Lane } from "../database.js";
import { lockEvents } from "./lock.js";

/** A row of events, before it is stored. */
export interface NewRow {
  readonly last: number;
  /** The size of its append's events up to `last`. */
  readonly bytes: number;
  readonly lines: string;
}

export interface Append {
  readonly leaseId: string;
  /** The group that the lease must be assigned to. Unset means any. */
  readonly assignee: string | undefined;
  readonly offset: number;
  /** The attempt's count of events with these. */
  readonly end: number;
  readonly bytes: number;
  readonly rows: readonly NewRow[];
  readonly checkpoint: string | undefined;
  readonly checkpointNumber: number;
}

/** What an append found of its lease. */
export interface Found extends Pick<LeaseRow, "id" | "state" | "endReason" | "group"> {
  readonly taskId: string | null;
  readonly attempt: number;
  /** How many events the attempt had before. */
  readonly count: number;
  readonly isStored: boolean;
}

// `offset 0` keeps each lookup a probe of the primary key, whatever the statistics say.
const APPEND = `with found as materialized (
    select wanted.*, held.*, coalesce(latest.last, 0) as count, coalesce(latest.total_bytes, 0) as before,
      state = 'ACTIVE' and "taskId" is not null and coalesce(latest.last, 0) = "offset" and "end" <= $3::bigint
        and coalesce(latest.total_bytes, 0)::bigint + bytes <= $4::bigint as "isStored"
    from json_to_recordset($2::text::json) wanted ("leaseId" text, assignee text, "offset" int, "end" bigint, bytes int,
      rows json, checkpoint text, "checkpointNumber" int)
    cross join lateral (
      select id, state, end_reason as "endReason", "group", terms->>'taskId' as "taskId", (terms->>'attempt')::int as attempt
      from lease where namespace = $1 and id = "leaseId" and "group" = coalesce(assignee, "group") offset 0) held
    left join lateral (
      select last, total_bytes from task_events where namespace = $1 and task_id = "taskId" and lease_id = "leaseId"
      order by last desc limit 1) latest on true),
  events as (
    insert into task_events (namespace, task_id, lease_id, last, attempt, "group", total_bytes, lines)
    select $1, "taskId", id, added.last, attempt, "group", before + added.bytes, added.lines
    from found, json_to_recordset(rows) added (last bigint, bytes int, lines text) where "isStored"),
  checkpoints as (
    insert into task_checkpoint as stored (namespace, id, lease_id, number, value)
    select $1, "taskId", id, "checkpointNumber", checkpoint from found where "isStored" and checkpoint is not null
    on conflict (namespace, id) do update set lease_id = excluded.lease_id, number = excluded.number, value = excluded.value
    where stored.lease_id <> excluded.lease_id or excluded.number = 0 or excluded.number > stored.number)
  select id, state, "endReason", "group", "taskId", attempt, count, "isStored" from found`;

/**
 * Stores, in one commit, each append that continues a live attempt exactly and within the limits. No two may have one
 * lease. The result is by lease, and leaves out one that is unknown or another's.
 */
export async function appendEvents(
  lane: Lane,
  namespace: string,
  appends: readonly Append[],
  { eventsPerAttempt, eventBytesPerAttempt }: Limits,
): Promise<Map<string, Found>> {
  const values = [namespace, JSON.stringify(appends), eventsPerAttempt, eventBytesPerAttempt];
  const [, result] = await lane.run([lockEvents(namespace, "append"), { text: APPEND, values }]);
  const rows = result?.rows as unknown as Found[];
  return new Map(rows.map((found) => [found.id, found]));
}
