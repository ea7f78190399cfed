import { HOUR } from "../src/api/fields.js";
import { counterFloor } from "../src/engine/counter-floor.js";
import { query } from "../test/support/postgres.js";
import type { Router } from "./contestants.js";
import { settle, storedColumns } from "./history.js";

/** Within the day for which history is kept. */
const SPAN = 20 * HOUR;

/** The SQL for the id of copy `n`: ids follow the clock. */
const idLike = (column: string): string =>
  `lpad(to_hex($2::bigint + n * $3::bigint), 12, '0') || substr(${column}, 13)`;
const TIME = "to_timestamp(($4::float8 + n * $5::float8) / 1000)";

async function copy(url: string, table: string, id: string, count: number, end: number, own: object): Promise<void> {
  const changed: Record<string, string> = { id: idLike("id"), create_time: TIME, ...own };
  const columns = await storedColumns(url, table);
  const [start, step] = [end - SPAN, SPAN / count];
  const numbers = Math.floor((counterFloor(end) - counterFloor(start)) / count);
  await query(
    url,
    `insert into ${table} (${columns})
      select ${columns.map((name) => changed[name] ?? name)}
      from ${table}, generate_series(0, ${count - 1}) as n where id = $1`,
    [id, counterFloor(start), numbers, start, step],
  );
}

/** Spreads copies of a real task, its lease and a refusal over the hours before `end`, two tasks to a refusal. */
export async function addDatedHistory({ databaseUrl, clients }: Router, rows: number, end: number): Promise<void> {
  const { agents, tasks, routing, audit } = clients;
  await agents.putAgent({ agent: { name: "worker", capabilities: ["chore:*"], acceptsTasks: true } });
  const { task } = await tasks.dispatch({ requiredCapabilities: ["chore:sweep"], labels: { floor: "2" } });
  if (!task?.leaseId) throw new Error(`no task to copy into the history: ${task?.routingReason}`);
  await tasks.completeTask({ leaseId: task.leaseId, result: { case: "output", value: {} } });
  await routing.lease({ requiredCapabilities: ["absent:thing"] });
  const [refusal] = (await audit.listDecisions({ capability: "absent:thing" })).decisions;
  const fifth = Math.ceil(rows / 5);
  await copy(databaseUrl, "lease", task.leaseId, 2 * fifth, end, { end_time: TIME, request_key: "null" });
  await copy(databaseUrl, "task", task.taskId, 2 * fifth, end, {
    end_time: TIME,
    root_id: idLike("id"),
    lease_id: idLike("lease_id"),
  });
  await copy(databaseUrl, "decision", refusal?.decisionId ?? "", fifth, end, { last_time: TIME });
  await settle(databaseUrl);
}
