// Seeding through the API would take minutes. A case makes one real agent, task or namespace, and SQL copies its rows.
import { query } from "../../test/support/postgres.js";
import { settle, storedColumns } from "../history.js";
import { A_DAY } from "./case.js";
import type { Stage } from "./stage.js";

/** Marks the rows to copy. In each copy a number takes its place. */
export const NTH = "xnthx";

/** Each comes before those that refer to it. */
const TABLES = [
  "namespace",
  "rule",
  "group_switch",
  "agent",
  "agent_capability",
  "heartbeat",
  "lease",
  "task",
  "task_payload",
  "waiter",
];

/** An id begins with this many hex digits of its namespace's counter. */
const COUNTER_DIGITS = 12;

/** Makes `count` of all that is marked, the original included. No server may be running. */
export async function copyMarked({ databaseUrl }: Stage, count: number): Promise<void> {
  const [taken] = await query<{ last: string }>(databaseUrl, "select max(sequence) as last from namespace");
  const first = Number(taken?.last);
  await query(databaseUrl, "update namespace set sequence = $1", [first + count]);
  const marked = `to_jsonb(original)::text like '%${NTH}%'`;
  const ids = await query<{ id: string }>(
    databaseUrl,
    `select id from lease original where ${marked} union select id from task original where ${marked}`,
  );
  const number = `${first}::bigint + n`;
  const text = ids.reduce(
    (inner, { id }) =>
      `replace(${inner}, '${id}', lpad(to_hex(${number}), ${COUNTER_DIGITS}, '0') || '${id.slice(COUNTER_DIGITS)}')`,
    `replace(json, '${NTH}', n::text)`,
  );
  for (const table of TABLES) {
    const columns = await storedColumns(databaseUrl, table);
    await query(
      databaseUrl,
      `with originals as materialized (select to_jsonb(original)::text as json from ${table} original where ${marked})
        insert into ${table} (${columns}) select ${columns} from (
          select copy.* from originals, generate_series(1, ${count - 1}) as n, jsonb_populate_record(null::${table},
            ${text}::jsonb || jsonb_build_object('fencing_token', ${number}, 'arrival', ${number})) as copy
        ) as copies`,
    );
  }
  await settle(databaseUrl);
}

/** Copies what is marked, and starts a server that has loaded it. */
export async function multiply(stage: Stage, count: number): Promise<void> {
  await stage.stop();
  await copyMarked(stage, count);
  await stage.start();
  const isLoaded = (): Promise<boolean> => stage.clients.admin.getNamespace({}).then(Boolean, () => false);
  await stage.until(isLoaded);
}

/** Agents that each have a group and a pattern of their own, and all take any job. */
export async function seedAgents(stage: Stage, count: number, { draining = false } = {}): Promise<void> {
  const name = `agent-${NTH}`;
  await stage.clients.admin.applyFleet({
    agents: [{ name, capabilities: ["job:*", `skill:own-${NTH}`], capacity: 4 }],
    agentStates: [{ agentName: name, draining }],
  });
  await multiply(stage, count);
}

/** Tasks that each have a principal and a job of their own. They are queued unless an agent is there for them. */
export async function seedTasks(stage: Stage, count: number): Promise<void> {
  await stage.clients.tasks.dispatch({
    requiredCapabilities: [`job:case-${NTH}`],
    principal: `user:${NTH}`,
    input: { n: NTH },
    ttl: A_DAY,
    maxWait: A_DAY,
    waitForAgent: true,
    maxAttempts: 3,
  });
  await multiply(stage, count);
}
