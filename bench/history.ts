import type { Clients } from "../test/support/clients.js";
import { query } from "../test/support/postgres.js";
import { requirementSets } from "./workload.js";

const COPIED = `namespace, state, agent, "group", slot, route, terms, matched, reason, endpoint, ttl,
  create_time, expire_time, end_time, end_reason, graced, call_id`;

/** Adds ended leases: copies of a real one, each with its own id, fencing token and request key. */
export async function addHistory(databaseUrl: string, { routing, namespace }: Clients, rows: number): Promise<void> {
  const { leaseId, routingReason } = await routing.lease({ requiredCapabilities: requirementSets()[0] });
  if (!leaseId) throw new Error(`no lease to copy into the history: ${routingReason}`);
  await routing.release({ leaseId });
  // The numbers are taken first, so that the namespace's row is not locked for as long as the insert runs.
  const [taken] = await query<{ last: string }>(
    databaseUrl,
    "update namespace set sequence = sequence + $2 where name = $1 returning sequence as last",
    [namespace, rows],
  );
  await query(
    databaseUrl,
    `insert into lease (id, fencing_token, request_key, ${COPIED})
      select lpad(to_hex(n), 12, '0') || substr(id, 13), n,
        left(translate(encode(sha256(int8send(n) || namespace::bytea), 'base64'), '+/', '-_'), 22), ${COPIED}
      from lease, generate_series($3::bigint - $4 + 1, $3::bigint) as n where namespace = $1 and id = $2`,
    [namespace, leaseId, taken?.last, rows],
  );
  await settle(databaseUrl);
}

/** The columns that a copy of a row must be given, quoted where SQL needs it. They are looked up, since a baseline has others. */
export async function storedColumns(databaseUrl: string, table: string): Promise<string[]> {
  const columns = await query<{ name: string }>(
    databaseUrl,
    `select quote_ident(column_name) as name from information_schema.columns
      where table_schema = current_schema() and table_name = $1 and is_generated = 'NEVER'`,
    [table],
  );
  return columns.map(({ name }) => name);
}

/** Does now the upkeep that a bulk load would otherwise cause in the middle of a round. */
export async function settle(databaseUrl: string): Promise<void> {
  await query(databaseUrl, "vacuum analyze");
  await query(databaseUrl, "checkpoint");
}
