import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../support/clients.js";
import { createDatabase, query, startPostgres } from "../support/postgres.js";
import { startServerProcess } from "../support/process.js";
import { requiresOwnPostgres, requiresPostgres } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServerOptions } from "../support/server.js";
import { dispatched, freshSource, OPENED, post, SECRET } from "../support/webhooks.js";

test.runIf(requiresOwnPostgres())("a retry after a 503 gives one task", async () => {
  const postgres = await startPostgres();
  const server = await startTestServer({
    databaseUrl: await postgres.createDatabase(),
    log: pino({ level: "silent" }),
  });
  onTestFinished(() => server.close().finally(() => postgres.close()));
  const source = await freshSource(server);
  await source.subscribe();
  const send = async (): Promise<number> =>
    (await post(server.url + source.path, OPENED, { "x-github-delivery": "one" })).status;
  await postgres.stop("immediate");
  expect(await send()).toBe(503);
  await postgres.start();
  await expect.poll(send, { timeout: 20_000 }).toBe(200);
  expect(await dispatched(source)).toEqual(["one"]);
});

test.runIf(requiresPostgres())("each event gives one task, though a replica is killed during intake", async () => {
  const options = { databaseUrl: await createDatabase(), env: { CAPROUTE_SECRET_KEY: "k".repeat(32) } };
  const [doomed, survivor] = await Promise.all([startServerProcess(options), startServerProcess(options)]);
  onTestFinished(async () => void (await Promise.all([doomed.kill(), survivor.kill()])));
  const source = await freshSource(survivor);
  await source.subscribe();
  const ids = Array.from({ length: 60 }, (_, at) => `event-${at}`).sort();
  const send = (url: string, id: string): Promise<number> =>
    post(url + source.path, { ...OPENED, id }, { "x-github-delivery": id }).then(({ status }) => status);
  let answered = 0;
  const statuses = await Promise.all(
    ids.map(async (id, at) => {
      const rival = at % 2 === 0 ? send(survivor.url, id) : undefined;
      const status = await send(doomed.url, id).catch(() => undefined);
      if (status && ++answered === 10) await doomed.kill();
      await rival;
      return status ?? send(survivor.url, id);
    }),
  );
  expect(answered).toBeLessThan(ids.length);
  expect(new Set(statuses)).toEqual(new Set([200]));
  expect(await dispatched(source)).toEqual(ids);
  expect(await query(options.databaseUrl, "select id from task")).toHaveLength(ids.length);
});

test.runIf(requiresPostgres())("a secret is in no table, reply or log, and another key is named as such", async () => {
  const databaseUrl = await createDatabase();
  const lines: string[] = [];
  const log = pino({ level: "trace" }, { write: (line) => void lines.push(line) });
  const server = await startTestServer({ databaseUrl, log, secretKey: "k".repeat(32) });
  const stranger = await startTestServer({ databaseUrl, log });
  onTestFinished(async () => void (await Promise.all([server.close(), stranger.close()])));
  const source = await freshSource(server);
  await source.subscribe();
  const refusal = await post(stranger.url + source.path, OPENED);
  expect(refusal).toMatchObject({
    status: 503,
    text: expect.stringMatching(/key \w{12}, and this replica has the key/),
  });
  expect((await post(server.url + source.path, OPENED)).text).toContain('"deliveries":1');
  const { connections } = await connect(server, source).triggers.listConnections({});
  const dump = await query(databaseUrl, "select schema_to_xml('public', true, false, '')::text");
  expect(JSON.stringify(dump)).toContain(connections[0]?.connectionId);
  const everything = JSON.stringify([dump, lines, refusal, connections.map(({ secret }) => secret)]);
  expect(everything).not.toContain(SECRET.slice(6, 30));
  expect(await query(databaseUrl, "select left(secret, 3) as format from connection")).toEqual([{ format: "v1." }]);
  await query(databaseUrl, "update connection set secret = overlay(secret placing 'v2' from 1)");
  expect((await post(server.url + source.path, OPENED)).text).toContain("upgrade the replica");
});

test("with no key given, an embedded database makes one that only its owner can read", async () => {
  const server = await startTestServer({ database: "embedded", secretKey: undefined });
  onTestFinished(() => server.close());
  await freshSource(server);
  expect(statSync(join(server.dataDir, "secret-key")).mode & 0o777).toBe(0o600);
});

test.runIf(requiresPostgres())(
  "with no key given, PostgreSQL stores no secret, and a key file still opens its own",
  async () => {
    const [databaseUrl, dataDir, secretKey] = [await createDatabase(), scratchDirectory(), "k".repeat(32)];
    const keyless = await startTestServer({
      databaseUrl,
      dataDir,
      secretKey: undefined,
      log: pino({ level: "silent" }),
    });
    const keyed = await startTestServer({ databaseUrl, secretKey });
    onTestFinished(async () => void (await Promise.all([keyless.close(), keyed.close()])));
    await expect(freshSource(keyless)).rejects.toThrow(/same CAPROUTE_SECRET_KEY.*openssl rand/);
    expect(readdirSync(dataDir)).toEqual([]);

    const source = await freshSource(keyed);
    await source.subscribe();
    writeFileSync(join(dataDir, "secret-key"), `${secretKey}\n`);
    expect((await post(keyless.url + source.path, OPENED)).text).toContain('"deliveries":1');
    await expect(freshSource(keyless)).rejects.toThrow(/that key with --secret-key-file/);
  },
);

test.runIf(requiresPostgres())("a replica with a wrong key or none says so at its start", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const { namespace } = await freshSource(server);
  async function warningsAtStart(options: TestServerOptions): Promise<unknown[]> {
    const lines: unknown[] = [];
    const log = pino({ level: "warn" }, { write: (line) => void lines.push(JSON.parse(line)) });
    await (await startTestServer({ databaseUrl: server.databaseUrl, log, ...options })).close();
    return lines;
  }
  const warning = (reason: RegExp) => ({
    msg: expect.stringContaining("refuse the webhooks of 1 connection,"),
    connections: [{ namespace, connection: expect.any(String), reason: expect.stringMatching(reason) }],
  });
  expect(await warningsAtStart({})).toEqual([]);
  expect(await warningsAtStart({ secretKey: "x".repeat(32) })).toMatchObject([warning(/this replica has the key/)]);
  const dataDir = scratchDirectory();
  expect(await warningsAtStart({ secretKey: undefined, dataDir })).toMatchObject([warning(/has no secret key/)]);
  expect(readdirSync(dataDir)).toEqual([]);
});
