import type { DescMethod, JsonObject } from "@bufbuild/protobuf";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { SERVICES } from "../../src/sdk/contract.js";
import { Connection } from "../../src/store/connection.js";
import type { Statement } from "../../src/store/database.js";
import { SCAN_STEPS } from "../../src/store/scan.js";
import { ADMIN_TOKEN, type Holder, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { type Fleet, pagesOf } from "../support/fleet.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";

const HISTORY = 2.5 * SCAN_STEPS;
const TABLES = ["lease", "task", "decision", "delivery", "approval"];

/** For each filter of the contract, a value that no row of the long history has. Enums try all of theirs. */
const RARE: JsonObject = {
  agent: "rare",
  agentName: "rare",
  group: "rare",
  query: "rare",
  principal: "user:rare",
  capability: "job:rare",
  pattern: "job:rare",
  includeDetails: true,
  labels: { rare: "yes" },
  rootTaskId: "rare",
  triggerId: "rare",
  changeKind: "rule",
  changeName: "rare",
  requestId: "rare",
  decisionId: "rare",
  deliveryId: "rare",
  eventId: "rare",
  waiterId: "rare",
  traceId: "4bf92f3577b34da6a3ce929d0e0e4736",
  owner: "user:rare",
  quotaName: "rare",
  leaseId: "rare",
  delegatedFrom: "rare",
  pending: true,
  startTime: "2021-01-01T00:00:00Z",
  endTime: "2021-01-02T00:00:00Z",
};

const LISTS = Object.values(SERVICES)
  .flatMap((service): readonly DescMethod[] => service.methods)
  .filter(({ name }) => name.startsWith("List"));

/** No filter, each one alone, and all but the times together. */
function requestsFor({ input }: DescMethod): JsonObject[] {
  const filters = input.fields.filter(({ jsonName }) => !["namespace", "pageSize", "pageToken"].includes(jsonName));
  const alone = filters.flatMap(({ jsonName, enum: choices }) => {
    if (!choices) expect(RARE, "a new filter needs a value here").toHaveProperty(jsonName);
    const values = choices?.values.slice(1).map(({ name }) => name) ?? [RARE[jsonName] ?? null];
    return values.map((value) => ({ [jsonName]: value }));
  });
  return [{}, ...alone, Object.assign({}, ...alone, { startTime: undefined, endTime: undefined })];
}

interface Plan {
  readonly "Relation Name"?: string;
  readonly "Actual Rows": number;
  readonly "Actual Loops": number;
  readonly "Rows Removed by Filter"?: number;
  readonly Plans?: Plan[];
}

function rowsRead(plan: Plan): number {
  const own = plan["Relation Name"] ? plan["Actual Rows"] + (plan["Rows Removed by Filter"] ?? 0) : 0;
  return (plan.Plans ?? []).reduce((sum, inner) => sum + rowsRead(inner), own * plan["Actual Loops"]);
}

describe.runIf(requiresPostgres())("a long history", () => {
  let server: TestServer;
  let client: pg.Client;
  let admin: Fleet;
  let early: Holder;
  let tokens: Record<string, string>;
  let first: { leaseId: string; taskId: string };

  /** Copies a table's oldest row under later ids. */
  async function multiply(table: string, changes: string, count = HISTORY): Promise<void> {
    const { rows } = await client.query(
      `select string_agg(quote_ident(column_name), ', ') as columns from information_schema.columns
      where table_name = $1 and is_generated = 'NEVER'`,
      [table],
    );
    const { columns } = rows[0];
    const id = `(select lpad(to_hex(max(sequence)), 12, '0') from namespace) || '-x${count}' || lpad(n::text, 6, '0')`;
    await client.query(`insert into ${table} (${columns})
      select copy.* from generate_series(1, ${count}) n, ${table} t,
        lateral (select ${columns} from jsonb_populate_record(t, jsonb_build_object('id', ${id}, ${changes}))) copy
      where t.id = (select min(id) from ${table})`);
  }

  /** How many rows the database reads for a call, found by running its statements again. */
  async function costOf(call: () => Promise<unknown>): Promise<number> {
    const send = vi.spyOn(Connection.prototype, "send");
    await call();
    const sent = send.mock.calls.map(([all]): readonly Statement[] =>
      typeof all === "string" ? [{ text: all }] : all,
    );
    send.mockRestore();
    const isRead = ({ text, values = [] }: Statement): boolean =>
      text.startsWith("select") && !text.includes("caproute_") && `${text} ${values}`.includes(admin.namespace);
    let count = 0;
    for (const statements of sent.filter((all) => all.some(isRead))) {
      await client.query("begin");
      for (const { text, values = [] } of statements.filter(({ text }) => text.startsWith("select"))) {
        const { rows } = await client.query(`explain (analyze, timing off, format json) ${text}`, [...values]);
        count += rowsRead(rows[0]["QUERY PLAN"][0].Plan);
      }
      await client.query("rollback");
    }
    return count;
  }

  beforeAll(async () => {
    server = await startTestServer(WITH_TOKENS);
    client = new pg.Client(server.databaseUrl);
    await client.connect();
    admin = await rootOf(server);
    await admin.put("w", ["job:a"], { acceptsTasks: true, capacity: 2 });
    early = await issue(server, admin, { role: Role.CALLER, principal: "user:early" });
    const ttl = { seconds: 3_600n };
    const { leaseId } = await early.grant("job:a", { ttl });
    const { task } = await early.tasks.dispatch({ requiredCapabilities: ["job:a"], requestId: "first", ttl });
    first = { leaseId, taskId: task?.taskId ?? "" };
    const agent = await issue(server, admin, { role: Role.AGENT, principal: "agent:idle" });
    tokens = { ADMIN: ADMIN_TOKEN, CALLER: early.token, AGENT: agent.token };

    // The statistics stay those of a new installation, as they are after any burst.
    for (const table of TABLES)
      await client.query(`alter table ${table} set (autovacuum_enabled = off); analyze ${table}`);
    const ended = `'terms', '{"owner": "user:busy"}'::jsonb, 'end_time', now(), 'request_key', null,
      'route', '{"requirements": ["job:a"], "principal": "user:busy"}'::jsonb`;
    await multiply("lease", `${ended}, 'state', 'RELEASED'`);
    await multiply("task", `${ended}, 'state', 'SUCCEEDED', 'root_id', 'large', 'request_hash', 'common'`);
    await multiply("decision", "'kind', 'REFUSAL', 'outcome', 'BUSY', 'change', null");
    await client.query(`insert into delivery (namespace, id, trigger_id, creator, outcome, create_time)
      select '${admin.namespace}', lpad(n::text, 12, '0'), 'often', 'user:busy', 'SKIPPED', now()
      from generate_series(1, ${HISTORY}) n`);
    await client.query(`insert into approval (namespace, id, state, tool, arguments, requester, token_id, summary,
        next_times, create_time, expire_time, end_time, comment)
      select '${admin.namespace}', lpad(n::text, 12, '0'), 'DENIED', '', '{}', '', '', '[]', '[]', now(), now(), now(), ''
      from generate_series(1, ${HISTORY}) n`);
  }, 120_000);

  afterAll(async () => {
    await client.end();
    await server.close();
  });

  describe.each(["stale", "fresh"])("with %s statistics", (statistics) => {
    beforeAll(async () => {
      if (statistics === "fresh") await client.query("analyze");
    }, 60_000);

    test.for(LISTS.map((method) => [method.name, method] as const))(
      "%s reads a bounded number of rows, with any filter and role",
      { timeout: 120_000 },
      async ([name, method]) => {
        for (const [role, token] of Object.entries(tokens)) {
          for (const filters of requestsFor(method)) {
            const body = JSON.stringify({
              ...filters,
              ...("namespace" in method.input.field && { namespace: admin.namespace }),
            });
            const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
            const cost = await costOf(async () => {
              const reply = await fetch(`${server.url}/${method.parent.typeName}/${name}`, {
                method: "POST",
                headers,
                body,
              });
              const text = await reply.text();
              expect(role === "ADMIN" ? [200] : [200, 403], text).toContain(reply.status);
            });
            expect(cost, `${role} ${body}`).toBeLessThan(SCAN_STEPS + 200);
          }
        }
      },
    );

    test("results are read by their ids alone", async () => {
      const unknown: string[] = [];
      const cost = await costOf(async () => {
        for await (const reply of admin.tasks.watchResults({ taskIds: ["0", "zzz"] }))
          unknown.push(...reply.unknownTaskIds);
      });
      expect([unknown, cost < 10]).toEqual([["0", "zzz"], true]);
    });

    test("a caller's own work, live work, a tree and a request id are found at once", async () => {
      const task = { tasks: [{ taskId: first.taskId }], nextPageToken: "" };
      const cases: [() => Promise<object>, object][] = [
        [() => early.routing.listLeases({}), { leases: [{}, { leaseId: first.leaseId }], nextPageToken: "" }],
        [() => early.tasks.listTasks({}), task],
        [() => admin.tasks.listTasks({ state: TaskState.RUNNING }), task],
        [() => admin.tasks.listTasks({ rootTaskId: first.taskId }), task],
        [() => admin.tasks.listTasks({ requestId: "first" }), task],
        [() => admin.tasks.listTasks({ rootTaskId: "large", pageSize: 1 }), { tasks: [{}] }],
      ];
      for (const [list, expected] of cases) {
        const cost = await costOf(async () => expect(await list()).toMatchObject(expected));
        expect(cost, String(list)).toBeLessThan(10);
      }
    });
  });

  test("a rare match is reached through empty pages", async () => {
    const pages = await pagesOf((pageToken) => admin.routing.listLeases({ principal: "user:early", pageToken }));
    expect(pages.map(({ leases }) => leases.length)).toEqual([0, 0, 2]);
  });

  test("a caller's live and ended leases are one list, at any page size", async () => {
    const fleet = await rootOf(server);
    await fleet.put("w", ["job:a"], { capacity: 9 });
    const caller = await issue(server, fleet, { role: Role.CALLER, principal: "user:early" });
    const ids: string[] = [];
    for (const ends of [true, false, false, false, true, true, true, false]) {
      const lease = await caller.grant("job:a");
      if (ends) await caller.release(lease);
      ids.unshift(lease.leaseId);
    }
    for (const pageSize of [1, 2, 3, 4, 8]) {
      const pages = await pagesOf((pageToken) => caller.routing.listLeases({ pageSize, pageToken }));
      expect(pages.flatMap(({ leases }) => leases.map(({ leaseId }) => leaseId))).toEqual(ids);
      expect(pages).toHaveLength(Math.ceil(ids.length / pageSize));
    }
  });

  test("an owner lists what is below its task, whoever began the tree", async () => {
    const fleet = await rootOf(server);
    for (const name of ["a", "b", "c"]) await fleet.put(name, [`job:${name}`], { acceptsTasks: true });
    const holder = (role: Role, principal: string) => issue(server, fleet, { role, principal });
    const [root, middle] = [await holder(Role.CALLER, "user:root"), await holder(Role.CALLER, "user:middle")];
    const dispatch = async ({ tasks }: Fleet, job: string, parentLeaseId?: string) =>
      (await tasks.dispatch({ requiredCapabilities: [job], parentLeaseId })).task;
    const a = await dispatch(root, "job:a");
    const b = await dispatch(await holder(Role.ADMIN, "user:middle"), "job:b", a?.leaseId);
    const c = await dispatch(await holder(Role.AGENT, "agent:b"), "job:c", b?.leaseId);
    const d = await dispatch(await holder(Role.AGENT, "agent:a"), "job:c", a?.leaseId);
    const listed = async ({ tasks }: Fleet) => (await tasks.listTasks({})).tasks.map(({ taskId }) => taskId);
    expect(await listed(root)).toEqual([d, c, b, a].map((task) => task?.taskId));
    expect(await listed(middle)).toEqual([c, b].map((task) => task?.taskId));
  });

  test("large rows end a page before they are read, however well they compress", async () => {
    const labels = `jsonb_build_object('owner', 'user:early', 'labels', jsonb_build_object('l', repeat('x', 200000)))`;
    await multiply("lease", `'terms', ${labels}, 'end_time', now(), 'request_key', null, 'state', 'RELEASED'`, 300);
    const list = (fields: object) => () => early.routing.listLeases({ pageSize: 1_000, ...fields });
    expect(await costOf(list({}))).toSatisfy((cost: number) => cost > 0 && cost < 100);
    expect(await costOf(list({ agent: "rare" }))).toBeLessThan(250);
    const pages = await pagesOf((pageToken) => list({ pageToken })());
    expect(new Set(pages.flatMap(({ leases }) => leases.map(({ leaseId }) => leaseId))).size).toBe(302);
  });
});
