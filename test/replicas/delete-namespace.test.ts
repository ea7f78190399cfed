import { describe, expect, onTestFinished, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { putEveryRow } from "../releases/every-row.js";
import { NAMESPACE } from "../releases/release.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { runCli, startServerProcess } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServerOptions } from "../support/server.js";
import { putWorker, watch } from "../support/tasks.js";
import { eventually, queue } from "../support/waits.js";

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

      expect(await reasonOf(own.admin.deleteNamespace({ name, force: true }))).toBe("ROLE_NOT_ALLOWED");
      expect(await reasonOf(root.admin.deleteNamespace({ name: "default" }))).toBe("INVALID_FIELD");
      expect((await failureOf(root.admin.deleteNamespace({ name }))).message).toContain("1 live lease, 1 waiter");
      const counts = { agentCount: 2, activeLeases: 1, waiterCount: 1 };
      expect(await root.admin.deleteNamespace({ name, force: true, validateOnly: true })).toMatchObject(counts);
      expect(await root.admin.deleteNamespace({ name, force: true })).toMatchObject({ ...counts, deleting: true });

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
    await admin.deleteNamespace({ name: NAMESPACE, force: true });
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
