import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { connect, freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";

test.runIf(requiresPostgres())("two replicas together remove what is old, and nothing else", async () => {
  const first = await startTestServer();
  const { databaseUrl = "" } = first;
  const fleet = fleetOf(await freshNamespace(first, { namespace: "n" }));
  await fleet.put("a", ["job:*"], { capacity: 9 });
  const live = await fleet.grant("job:a", { ttl: { seconds: 600n } });
  const [endedLately, old, young] = [
    await fleet.grant("job:a"),
    await fleet.grant("job:a"),
    await fleet.grant("job:a"),
  ];
  for (const lease of [endedLately, old, young]) await fleet.release(lease);
  await first.close();
  const sql = (statement: string, ...values: unknown[]) => query(databaseUrl, statement, values);
  await sql("update lease set create_time = now() - interval '9 days' where id <> $1", young.leaseId);
  await sql("update lease set end_time = now() - interval '8 days' where id = $1", old.leaseId);
  await sql("insert into replica values ('dead', now() - interval '1 hour')");
  await sql(`insert into change_log select 'gone', n, '', '', now() - make_interval(mins => 5 * (n <= 20000)::int), '[]'
    from generate_series(1, 20003) n`);
  const ages = "(values ('1', '9 days'::interval), ('2', '1 day')) ages (id, age)";
  await sql(`insert into delivery (namespace, id, trigger_id, creator, outcome, create_time)
    select 'n', id, '', '', 'SKIPPED', now() - age from ${ages}`);
  await sql("insert into delivery_input select namespace, id, '{}' from delivery");
  await sql(`insert into seen_event (namespace, id, mark, create_time) select 'n', id, id, now() - age from ${ages}`);
  // Both were asked for long ago: an approval's age counts from its end.
  await sql(`insert into approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times,
      comment, create_time, expire_time, end_time)
    select 'n', id, 'PENDING', '', '{}', '', '', '[]', '[]', '', now() - interval '10 days', now() - age, now() - age
    from ${ages}`);

  for (const replica of await Promise.all([1, 2].map(() => startTestServer({ databaseUrl }))))
    onTestFinished(() => replica.close());
  const left = `select array(select id from lease order by id) as leases,
    array(select id from delivery) as deliveries, array(select id from seen_event) as events,
    array(select id from approval) as approvals, array(select id from delivery_input) as inputs,
    (select count(*)::int from change_log where namespace = 'gone') as log, (select count(*)::int from replica) as replicas`;
  await expect
    .poll(() => sql(left), { interval: 200 })
    .toEqual([
      {
        leases: [live, endedLately, young].map(({ leaseId }) => leaseId),
        deliveries: ["2"],
        inputs: ["2"],
        events: ["2"],
        approvals: ["2"],
        log: 3,
        replicas: 2,
      },
    ]);
});

test("long-offline instances go, all but a group's last and the disabled, and no job fails on the embedded database", async () => {
  const warnings: string[] = [];
  const log = pino({ level: "warn" }, { write: (line) => void warnings.push(line) });
  const server = await startTestServer({ database: "embedded", log, limits: { offlineInstanceSeconds: 1 } });
  onTestFinished(() => server.close());
  const { agents } = await freshNamespace(server);
  for (const name of ["v-1", "v-2", "w-1", "w-2", "w-3"]) {
    const { registrationId } = await agents.registerAgent({ agent: { name, group: name[0], capabilities: ["job:*"] } });
    if (name === "v-1") await agents.setAgentState({ agentName: name, disabled: true });
    await agents.deregisterAgent({ agentName: name, registrationId });
  }
  await expect.poll(async () => (await agents.listAgents({})).agents.map(({ name }) => name)).toEqual(["v-1", "w-3"]);
  expect(warnings).toEqual([]);
});

test.runIf(requiresPostgres())(
  "an agent's last lease outlasts the history, and a deleted agent's does not count",
  async () => {
    const first = await startTestServer();
    const { databaseUrl = "" } = first;
    const fleet = fleetOf(await freshNamespace(first, { namespace: "n" }));
    for (const name of ["a", "b", "c", "d"]) await fleet.put(name, ["job:*"]);
    for (const agent of "abcdbcad") await fleet.release(await fleet.grant("job:a", { agent }));
    await fleet.agents.deleteAgent({ agentName: "d" });
    await fleet.put("d", ["job:*"]);
    await first.close();
    await query(
      databaseUrl,
      "update lease set create_time = now() - interval '9 days', end_time = now() - interval '9 days'",
    );

    for (const stage of ["from history", "without it"]) {
      const server = await startTestServer({ databaseUrl });
      onTestFinished(() => server.close());
      const { candidates } = await fleetOf(connect(server, { namespace: "n" })).explain("job:a");
      expect(candidates.map(({ agent }) => agent).join(""), stage).toBe("dbca");
      await expect.poll(() => query(databaseUrl, "select from lease")).toEqual([]);
    }
  },
);
