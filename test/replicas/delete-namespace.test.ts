import { describe, expect, onTestFinished, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { createClient } from "../../src/sdk/client.js";
import { all, openPeer } from "../a2a/peer.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { connectGithub, openSession } from "../mcp/session.js";
import { putEveryRow } from "../releases/every-row.js";
import { NAMESPACE } from "../releases/release.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { runCli, startServerProcess } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServerOptions } from "../support/server.js";
import { dispatch, putWorker, watch, watchTask } from "../support/tasks.js";
import { eventually, queue } from "../support/waits.js";
import { createSchedule, wakeScheduler } from "../triggers/firings.js";
import { watcher } from "../watch/watcher.js";

async function start(options: TestServerOptions) {
  const server = await startTestServer({ ...WITH_TOKENS, ...options });
  onTestFinished(() => server.close());
  return server;
}

const reasonOf = async (call: Promise<unknown>) => (await failureOf(call)).reason;

async function drain(stream: AsyncIterable<unknown>): Promise<void> {
  for await (const _ of stream);
}

describe.each(["embedded", "postgres"] as const)("on the %s database", (database) => {
  test.runIf(database === "embedded" || requiresPostgres())(
    "a deletion ends waits, streams and tokens on every replica, and a later namespace inherits nothing",
    async () => {
      const first = await start({ database });
      const { databaseUrl } = first;
      const second = databaseUrl ? await start({ databaseUrl }) : first;
      const root = await rootOf(first);
      const name = root.namespace;
      const other = fleetOf(connect(second, { token: ADMIN_TOKEN, namespace: name }));
      const own = await issue(second, root, { role: Role.ADMIN });
      await root.put("solo", ["job:a"]);
      await putWorker(root, "w", { capabilities: ["other"] });
      // As if the clock had since been set back by years.
      if (databaseUrl)
        await query(databaseUrl, "update namespace set sequence = sequence + 2e13 where name = $1", [name]);
      const before = await root.grant("job:a", { requestId: "once" });
      const { nextPageToken } = await other.agents.listAgents({ pageSize: 1 });
      const { answer } = await queue(other, "job:a");
      const assignment = watch(other);
      await assignment();
      const changes = other.audit.watch({})[Symbol.asyncIterator]();
      const after = (await changes.next()).value.cursor;
      const watched = reasonOf(drain({ [Symbol.asyncIterator]: () => changes }));

      expect(await reasonOf(own.admin.deleteNamespace({ namespace: name, force: true }))).toBe("ROLE_NOT_ALLOWED");
      expect(await reasonOf(root.admin.deleteNamespace({ namespace: "default" }))).toBe("INVALID_FIELD");
      expect((await failureOf(root.admin.deleteNamespace({ namespace: name }))).message).toContain(
        "1 live lease, 1 waiter",
      );
      const sdk = createClient({ url: first.url, namespace: name, token: ADMIN_TOKEN });
      await expect(sdk.admin.deleteNamespace({ force: true })).rejects.toThrow("name the namespace to delete");
      sdk.close();
      const stale = { namespace: name, force: true, etag: "stale" };
      expect(await reasonOf(root.admin.deleteNamespace(stale))).toBe("ETAG_MISMATCH");
      expect(await reasonOf(root.admin.deleteNamespace({ namespace: "unknown", etag: "stale" }))).toBe("ETAG_MISMATCH");
      const { etag } = (await root.admin.getNamespace({})).namespace;
      const counts = { agentCount: 2, activeLeases: 1, waiterCount: 1 };
      expect(await root.admin.deleteNamespace({ namespace: name, force: true, validateOnly: true })).toMatchObject(
        counts,
      );
      expect(await root.admin.deleteNamespace({ namespace: name, force: true, etag })).toMatchObject({
        ...counts,
        deleting: true,
      });
      expect(await reasonOf(root.admin.deleteNamespace({ namespace: name, etag }))).toBe("ETAG_MISMATCH");

      expect(await reasonOf(other.lease("job:a"))).toBe("NAMESPACE_NOT_FOUND");
      expect(await Promise.all([reasonOf(answer), reasonOf(assignment()), watched])).toEqual(
        Array(3).fill("NAMESPACE_NOT_FOUND"),
      );
      expect((await other.admin.listNamespaces({})).namespaces).toMatchObject([{ name: "default" }]);

      await eventually(() => other.admin.putNamespace({ allowAll: true, createOnly: true }));
      expect(await reasonOf(own.agents.listAgents({}))).toBe("TOKEN_INVALID");
      expect((await root.agents.listAgents({})).agents).toEqual([]);
      expect(await reasonOf(root.agents.listAgents({ pageToken: nextPageToken }))).toBe("INVALID_FIELD");
      expect(await reasonOf(drain(root.audit.watch({ after })))).toBe("CURSOR_NOT_IN_HISTORY");
      await root.put("solo", ["job:a"]);
      expect((await root.grant("job:a", { requestId: "once" })).fencingToken).toBeGreaterThan(before.fencingToken);
    },
  );
});

test.runIf(requiresPostgres())(
  "a deletion ends the streams of tasks, MCP and A2A, and stops triggers, series and writes in flight",
  async () => {
    const first = await start({ database: "postgres" });
    const { databaseUrl } = first;
    const second = await start({ databaseUrl });
    const [root, kept] = [await rootOf(first), await rootOf(first)];
    const name = root.namespace;
    const other = fleetOf(connect(second, { token: ADMIN_TOKEN, namespace: name }));
    const capabilityDetails = [{ capability: "tool:t/run", description: "Runs", inputSchema: { type: "object" } }];
    await putWorker(root, "w", { capacity: 9, capabilities: ["job:*", "tool:t/run"], capabilityDetails });
    const task = await dispatch(other);
    const results = other.tasks.watchResults({ taskIds: [task.taskId], maxWait: { seconds: 60n } });
    const updates = watchTask(other, task);
    await updates.take(1);
    const mcp = await openSession(
      second,
      (await issue(second, root, { role: Role.CALLER, principal: "user:a" })).token,
    );
    const tool = (await mcp.client.listTools()).tools.at(-1).name;
    const peer = await openPeer(`${second.url}/a2a/${name}/`, ADMIN_TOKEN);
    const ends = Promise.allSettled([
      drain(results),
      updates.take(),
      mcp.call(tool),
      all(peer.stream({ metadata: { requiredCapabilities: ["job:a"] } })),
    ]);
    const post = await connectGithub(second, root, "hub", ["*"]);
    await post({ action: "opened" });
    for (const each of [root, kept]) await createSchedule(each);
    await eventually(async () => expect((await root.tasks.listTasks({})).tasks).toHaveLength(3));
    const series = async () => {
      const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
      const texts = [first, second].map(async ({ url }) => (await fetch(`${url}/metrics`, { headers })).text());
      return (await Promise.all(texts)).map((text) => text.includes(name));
    };
    expect(await series()).toEqual([true, true]);

    let isDeleted = false;
    async function keepWriting(write: () => Promise<unknown>): Promise<void> {
      for (let isLate = false; !isLate; await write()) isLate = isDeleted;
    }
    const writes = [() => other.tokens.createToken({ role: Role.ADMIN }), () => dispatch(other), () => dispatch(root)];
    const refusals = Promise.all(writes.map((write) => reasonOf(keepWriting(write))));
    await root.admin.deleteNamespace({ namespace: name, force: true });
    isDeleted = true;

    expect(await refusals).toEqual(Array(3).fill("NAMESPACE_NOT_FOUND"));
    expect((await ends).map(({ reason }) => reason?.message)).toEqual(
      Array(4).fill(expect.stringMatching(/was deleted|token is not one/)),
    );
    await expect(post({ action: "opened" })).rejects.toThrow("answered 404");
    await eventually(async () => expect(await series()).toEqual([false, false]));
    await query(databaseUrl, "update schedule set next_time = date_trunc('second', now())");
    await wakeScheduler(kept);
    const fired = () => query(databaseUrl, "select distinct namespace from delivery");
    await eventually(async () => expect(await fired()).toEqual([{ namespace: kept.namespace }]));
  },
);

test.runIf(requiresPostgres())(
  "a replica that slept through a deletion serves the later namespace at once, but not to the earlier one's tokens",
  async () => {
    const awake = await start({ database: "postgres" });
    const env = { CAPROUTE_AUTH: "token", CAPROUTE_ADMIN_TOKEN: ADMIN_TOKEN, CAPROUTE_SECRET_KEY: "k".repeat(64) };
    const sleeper = await startServerProcess({ databaseUrl: awake.databaseUrl, env });
    const root = await rootOf(awake);
    const name = root.namespace;
    const there = fleetOf(connect(sleeper, { token: ADMIN_TOKEN, namespace: name }));
    const earlier = await issue(sleeper, root, { role: Role.ADMIN });
    await earlier.put("old", ["job:a"]);

    process.kill(sleeper.pid, "SIGSTOP");
    await root.admin.deleteNamespace({ namespace: name });
    await eventually(() => root.admin.putNamespace({ allowAll: true, createOnly: true }));
    await root.put("new", ["job:a"]);
    const calls = Promise.all([
      there.lease("job:a"),
      there.agents.listAgents({}),
      watcher(there),
      reasonOf(earlier.put("intruder", ["job:a"])),
    ]);
    process.kill(sleeper.pid, "SIGCONT");
    expect(await calls).toMatchObject([{ selectedAgent: "new" }, { agents: [{ name: "new" }] }, {}, "TOKEN_INVALID"]);
  },
);

test.runIf(requiresPostgres())(
  "another replica finishes a deletion that was killed half-way, and no row is left",
  async () => {
    const filler = await startTestServer({ ...WITH_TOKENS, database: "postgres" });
    const databaseUrl = filler.databaseUrl ?? "";
    await putEveryRow(filler).finally(() => filler.close());
    const fill =
      "insert into task_payload (namespace, id, input) select $1, 'x' || n, '{}' from generate_series(1, 20000) n";
    await query(databaseUrl, fill, [NAMESPACE]);
    const count = async (table: string, column = "namespace") =>
      (await query(databaseUrl, `select count(*)::int from "${table}" where ${column} = $1`, [NAMESPACE]))[0]?.count;

    const doomed = await startServerProcess({ databaseUrl });
    const { admin } = connect(doomed);
    await admin.deleteNamespace({ namespace: NAMESPACE, force: true });
    expect(await reasonOf(admin.putNamespace({ namespace: NAMESPACE }))).toBe("NAMESPACE_BEING_DELETED");
    await eventually(async () => expect(await count("task_payload")).toBeLessThan(20_000));
    await doomed.kill();
    expect(await count("namespace", "name")).toBe(1);

    await start({ databaseUrl });
    await eventually(async () => expect(await count("namespace", "name")).toBe(0));
    const tables =
      "select table_name from information_schema.columns where column_name = 'namespace' and table_schema = 'public'";
    for (const { table_name } of await query(databaseUrl, tables)) expect(await count(table_name), table_name).toBe(0);
    expect(await count("agent_capability", "split_part(agent_id, '/', 1)")).toBe(0);
  },
);

test("the command line creates a namespace, previews its deletion, and returns once the name is free", async () => {
  const { url } = await start({});
  const env = { CAPROUTE_SERVER: url, CAPROUTE_TOKEN: ADMIN_TOKEN };
  const run = async (line: string) => (await runCli(["namespaces", ...line.split(" ")], { env })).stdout;
  expect(await run("create staging")).toContain("Created namespace staging");
  expect(await run("delete staging --force --dry-run")).toContain("Would delete namespace staging, with 0 agents");
  expect(await run("delete staging --force")).toContain("Deleted namespace staging");
  await connect({ url, grpcPort: 0 }, { token: ADMIN_TOKEN }).admin.putNamespace({
    namespace: "staging",
    createOnly: true,
  });
});
