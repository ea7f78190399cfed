import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import type { Exchange } from "../../src/api/endpoint.js";
import { startCallers } from "../../src/control/identity/callers.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ENTITIES } from "../../src/store/entities/all.js";
import { openDatabase } from "../../src/store/open.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { fleetOf } from "../support/fleet.js";
import { createDatabase, query, startPostgres } from "../support/postgres.js";
import { requiresOwnPostgres, requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { eventually, queue, rejoin, untilWaiting } from "../support/waits.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

const APP = { role: Role.CALLER, principal: "app:one" };
const silent = pino({ level: "silent" });

describe.runIf(requiresPostgres())("on two replicas", () => {
  const lines: string[] = [];
  let databaseUrl: string;
  let first: TestServer;
  let second: TestServer;
  beforeAll(async () => {
    databaseUrl = await createDatabase();
    const log = pino({ level: "trace" }, { write: (line) => void lines.push(line) });
    first = await startTestServer({ ...WITH_TOKENS, databaseUrl, log });
    second = await startTestServer({ ...WITH_TOKENS, databaseUrl, log });
  });
  afterAll(() => Promise.all([first.close(), second.close()]));

  async function ownCallers() {
    const database = await openDatabase({ url: databaseUrl }, ENTITIES, silent);
    const callers = startCallers({ auth: "token", database, log: silent, ready: () => true });
    onTestFinished(() => callers.close().then(() => database.close()));
    return { database, callers };
  }

  test.each(["revoked", "expired"])("a token that is %s loses its wait on the other replica", async (fate) => {
    const root = await rootOf(first);
    const expireTime = fate === "expired" ? timestampFromMs(Date.now() + 3_000) : undefined;
    const app = await issue(second, root, { ...APP, expireTime });
    const { answer } = await queue(app, "job:a", { waitForAgent: true });
    if (fate === "revoked") await root.tokens.revokeToken({ tokenId: app.tokenId });
    const failure = { code: Code.Unauthenticated, reason: `TOKEN_${fate.toUpperCase()}` };
    expect(await failureOf(answer)).toMatchObject(failure);
    expect(await failureOf(app.lease("job:a"))).toMatchObject(failure);
    await untilWaiting(root, 0);
  });

  test("max_leases counts live leases and waiters exactly, and a retry once", async () => {
    const root = await rootOf(first);
    await root.put("worker", ["job:*"], { capacity: 50 });
    const here = await issue(first, root, { ...APP, maxLeases: 3 });
    const there = fleetOf(connect(second, { token: here.token }));
    await queue(here, "tool:x", { waitForAgent: true, requestId: "waits" });
    const tries = await Promise.allSettled(
      Array.from({ length: 20 }, (_, at) => (at % 2 ? here : there).grant("job:a", { requestId: `r${at}` })),
    );
    const granted = tries.flatMap((attempt, at) => (attempt.status === "fulfilled" ? [`r${at}`] : []));
    expect(granted).toHaveLength(2);
    const { answer } = await rejoin(there, "tool:x", "waits");
    const lease = await there.grant("job:a", { requestId: granted[0] });
    await root.put("tools", ["tool:*"]);
    await answer;
    expect(await failureOf(here.lease("job:a"))).toMatchObject({
      code: Code.ResourceExhausted,
      reason: "TOKEN_LEASE_LIMIT",
    });
    await there.release(lease);
    await here.grant("job:a");
  });

  test("no secret reaches the log or any table", async () => {
    const root = await rootOf(first);
    const admin = await issue(second, root, { role: Role.ADMIN, principal: "user:ops" });
    await admin.put("worker", ["job:*"]);
    await admin.grant("job:a");
    await root.tokens.revokeToken({ tokenId: admin.tokenId });
    const tables = await query<{ rows: string }>(
      databaseUrl,
      `select query_to_xml(format('select * from %I', tablename), false, false, '')::text as rows
        from pg_tables where schemaname = 'public'`,
    );
    const [stored, logged] = [tables.map(({ rows }) => rows).join(), lines.join()];
    expect(stored).toContain("<actor>user:ops</actor>");
    expect(logged).toContain(admin.tokenId);
    for (const secret of [admin.token.slice(4), ADMIN_TOKEN]) expect(stored + logged).not.toContain(secret);
  });

  test("a flood of bad tokens costs one query, and a known token none", async () => {
    const { token } = await issue(first, await rootOf(first), APP);
    const { database, callers } = await ownCallers();
    const queries = vi.spyOn(database, "query");
    const guess = async () => callers.authenticate(`Bearer cpr_${randomBytes(32).toString("base64url")}`);
    const guesses = await Promise.allSettled(Array.from({ length: 2_000 }, guess));
    expect(guesses.filter(({ status }) => status === "fulfilled")).toEqual([]);
    expect(queries).toHaveBeenCalledTimes(1);
    await callers.authenticate(`Bearer ${token}`);
    await eventually(() =>
      expect(callers.authenticate(`bearer ${token}`)).toHaveProperty("caller.principal", "app:one"),
    );
  });

  test("revocation ends a stream, and the caller can no longer be rebuilt", async () => {
    const root = await rootOf(first);
    const { token, tokenId } = await issue(first, root, { ...APP, actAs: ["user:*"] });
    const { callers } = await ownCallers();
    const pass = await callers.authenticate(`Bearer ${token}`);
    expect(await callers.rebuild(tokenId)).toEqual(pass.caller);
    const exchange: Exchange = {
      header: () => undefined,
      cancelled: false,
      signal: new AbortController().signal,
      reserveWait: vi.fn(),
      park: vi.fn(),
    };
    const stream = pass.run(exchange, async function* ({ signal }) {
      await once(signal, "abort");
      yield { late: true };
    }) as AsyncGenerator<object>;
    const ended = expect(stream.next()).rejects.toMatchObject({ reason: "TOKEN_REVOKED" });
    await root.tokens.revokeToken({ tokenId });
    await ended;
    await expect(callers.rebuild(tokenId)).rejects.toMatchObject({ reason: "TOKEN_REVOKED" });
  });
});

test.runIf(requiresOwnPostgres())("while the database is away, a token is UNAVAILABLE and not bad", async () => {
  const postgres = await startPostgres();
  const server = await startTestServer({ ...WITH_TOKENS, databaseUrl: await postgres.createDatabase(), log: silent });
  onTestFinished(() => server.close().then(() => postgres.close()));
  const root = await rootOf(server);
  const [seen, unseen] = [await issue(server, root, APP), await issue(server, root, APP)];
  await seen.tokens.getCaller({});
  await postgres.stop();
  expect((await failureOf(unseen.tokens.getCaller({}))).code).toBe(Code.Unavailable);
  await eventually(() => failureOf(seen.tokens.getCaller({})));
  expect((await failureOf(seen.tokens.getCaller({}))).code).toBe(Code.Unavailable);
  await postgres.start();
  await eventually(() => seen.tokens.getCaller({}));
});
