import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ApprovalState } from "../../src/gen/caproute/v1/approval_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { approve, openSession } from "../mcp/session.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { startIssuer, type TestIssuer } from "../support/issuer.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { beforeDeadline, queue } from "../support/waits.js";
import { fire } from "../triggers/firings.js";
import { bind, signIn } from "./jwt-support.js";
import { rootOf, WITH_TOKENS } from "./tokens-support.js";

const YEARLY = { cron: "@yearly", requiredCapabilities: ["job:a"] };

describe.runIf(requiresPostgres())("a JWT that a binding matches", () => {
  let issuer: TestIssuer;
  let server: TestServer;
  let replica: TestServer;
  let databaseUrl: string;

  beforeAll(async () => {
    [issuer, databaseUrl] = await Promise.all([startIssuer({ alg: "RS256" }), createDatabase()]);
    server = await startTestServer({ ...WITH_TOKENS, databaseUrl, issuers: [issuer.settings] });
    replica = await startTestServer({ ...WITH_TOKENS, databaseUrl, issuers: [issuer.settings] });
  });
  afterAll(() => Promise.all([server.close(), replica.close(), issuer.close()]));

  async function team(fields: Parameters<typeof bind>[2] = {}, capacity = 9): Promise<Fleet> {
    const root = await rootOf(server);
    await root.put("worker", ["job:*"], { capacity, acceptsTasks: true });
    await bind(root, issuer, fields);
    return root;
  }

  test("may be a Kubernetes service account's", async () => {
    const claims = { "kubernetes.io.namespace": "agents", "kubernetes.io.serviceaccount.name": "coder" };
    const root = await team({ claims, role: Role.AGENT, principal: "agent:coder" });
    const pod = (name: string) =>
      signIn(replica, issuer, root, {
        aud: ["https://kubernetes.default.svc", issuer.audience],
        nbf: Math.floor(Date.now() / 1_000) + 5,
        sub: `system:serviceaccount:agents:${name}`,
        "kubernetes.io": {
          namespace: "agents",
          pod: { name: "coder-0", uid: "1" },
          serviceaccount: { name, uid: "2" },
        },
      });
    const caller = { role: Role.AGENT, principal: "agent:coder", namespace: root.namespace, binding: "team" };
    expect(await (await pod("coder")).tokens.getCaller({})).toMatchObject(caller);
    expect(await failureOf((await pod("default")).tokens.getCaller({}))).toMatchObject({ reason: "NO_BINDING" });
  });

  test("may be a GitHub Actions job's", async () => {
    const root = await team({
      claims: { repository_id: "74", ref: "refs/heads/main" },
      principal: "ci:{repository_id}",
    });
    const job = (ref: string) =>
      signIn(replica, issuer, root, {
        sub: `repo:acme/shop:ref:${ref}`,
        repository: "acme/shop",
        repository_id: "74",
        ref,
      });
    expect(await root.getLease(await (await job("refs/heads/main")).grant("job:a"))).toMatchObject({ owner: "ci:74" });
    expect(await failureOf((await job("refs/pull/7/merge")).lease("job:a"))).toMatchObject({ reason: "NO_BINDING" });
  });

  test("owns what its principal's last JWT did, and shares its request ids and limit", async () => {
    const root = await team({ maxLeases: 1 });
    const [first, next] = [await signIn(server, issuer, root), await signIn(replica, issuer, root)];
    const other = await signIn(server, issuer, root, { sub: "bo" });
    const lease = await first.grant("job:a", { requestId: "once" });
    expect((await next.grant("job:a", { requestId: "once" })).leaseId).toBe(lease.leaseId);
    expect(await failureOf(next.lease("job:a"))).toMatchObject({ reason: "TOKEN_LEASE_LIMIT" });
    expect(await failureOf(other.getLease(lease))).toMatchObject({ reason: "LEASE_NOT_FOUND" });
    await other.grant("job:a");
    await next.release(lease);
    await next.grant("job:a");
  });

  test("has each namespace's own role, and learns of no other namespace", async () => {
    const [viewed, run, closed] = [await team({ role: Role.VIEWER }), await team(), await team()];
    const names = [viewed.namespace, run.namespace].sort();
    const ana = await signIn(server, issuer, run, { team: names });
    const within = (namespace: string) => fleetOf(connect(server, { token: ana.token, namespace }));
    await within(run.namespace.toUpperCase()).grant("job:a");
    expect(await failureOf(within(viewed.namespace).lease("job:a"))).toMatchObject({ reason: "ROLE_NOT_ALLOWED" });
    expect(await within("").tokens.getCaller({})).toMatchObject({
      namespace: names[0],
      namespaces: names,
      tokenId: "jwt:user:ana",
    });
    const { namespaces } = await ana.admin.listNamespaces({});
    const counts = Object.fromEntries(namespaces.map(({ name, agentCount }) => [name, agentCount]));
    expect(counts).toEqual({ [viewed.namespace]: 1, [run.namespace]: 0 });
    const refusal = await failureOf(within(closed.namespace).lease("job:a"));
    expect(refusal.reason).toBe("NO_BINDING");
    expect(await failureOf(within("no-such-namespace").lease("job:a"))).toEqual(refusal);
  });

  test("that names no namespace is not drawn to the one that binds it", async () => {
    const { token } = await signIn(server, issuer, await team());
    const refusal = await failureOf(fleetOf(connect(server, { token })).lease("job:a"));
    expect(refusal).toMatchObject({ reason: "NO_BINDING", message: expect.stringContaining("name yours") });
  });

  test("counts against one share of the namespace that it calls, however many JWTs it has and whoever else binds them", async () => {
    const small = await startTestServer({
      ...WITH_TOKENS,
      databaseUrl,
      issuers: [issuer.settings],
      limits: { waitingCalls: 8 },
    });
    onTestFinished(() => small.close());
    const [root, other] = [await team({}, 1), await team({ principal: "job:{jti}" })];
    await root.grant("job:a");
    async function wait(sub: string) {
      const { token } = await signIn(small, issuer, root, { sub, team: [root.namespace, other.namespace] });
      const { lease } = connect(small, { token, namespace: root.namespace }).routing;
      return queue({ ...root, routing: { ...root.routing, lease } }, "job:a");
    }
    for (let waits = 0; waits < 8; waits++) await wait("ana");
    await expect(wait("ana")).rejects.toThrow("ended before");
    await wait("bo");
  });

  test("gets a new binding's role at once on every replica, and loses it at once on the one that deleted it", async () => {
    const [root, later] = [await team(), await rootOf(server)];
    const { token } = await signIn(server, issuer, root, { team: [root.namespace, later.namespace] });
    const whoIn = (through: TestServer, { namespace }: Fleet) =>
      connect(through, { token }).tokens.getCaller({ namespace });
    await Promise.all([whoIn(server, root), whoIn(replica, root)]);
    await bind(later, issuer);
    await Promise.all([whoIn(server, later), whoIn(replica, later)]);
    await later.tokens.deleteBinding({ bindingName: "team" });
    expect(await failureOf(whoIn(server, later))).toMatchObject({ reason: "NO_BINDING" });
  });

  test("has its waits and streams ended when it expires", async () => {
    const root = await team({}, 1);
    await root.grant("job:a");
    const ends = await beforeDeadline(async (seconds) => {
      const ana = await signIn(replica, issuer, root, { exp: Date.now() / 1_000 + Number(seconds) });
      const changes = ana.audit.watch({})[Symbol.asyncIterator]();
      await changes.next();
      const drained = (async () => {
        while (!(await changes.next()).done);
      })();
      const stream = failureOf(drained);
      return [
        stream,
        failureOf((await queue({ ...root, routing: { ...root.routing, lease: ana.routing.lease } }, "job:a")).answer),
      ];
    });
    expect(await Promise.all(ends)).toMatchObject(Array(2).fill({ reason: "TOKEN_EXPIRED" }));
  });

  test.each<[string, (root: Fleet) => Promise<unknown>]>([
    ["is deleted", (root) => root.tokens.deleteBinding({ bindingName: "team" })],
    ["is changed", (root) => bind(root, issuer, { maxPriority: 0 })],
    ["is overtaken by another", (root) => bind(root, issuer, { name: "first", role: Role.VIEWER })],
    ["expires", (root) => bind(root, issuer, { expireTime: { seconds: BigInt(Math.ceil(Date.now() / 1_000)) } })],
  ])("has its wait on another replica ended when its binding %s", async (_, change) => {
    const root = await team({}, 1);
    await root.grant("job:a");
    const ana = await signIn(replica, issuer, root);
    const { answer } = await queue({ ...root, routing: { ...root.routing, lease: ana.routing.lease } }, "job:a");
    await change(root);
    expect(await failureOf(answer)).toMatchObject({ reason: "TOKEN_REVOKED" });
  });

  test("keeps its wait through a change that leaves its authority alone", async () => {
    const root = await team({}, 1);
    const held = await root.grant("job:a");
    const ana = await signIn(server, issuer, root);
    const { answer } = await queue({ ...root, routing: { ...root.routing, lease: ana.routing.lease } }, "job:a");
    await bind(root, issuer, { description: "reworded" });
    await ana.tokens.getCaller({});
    await root.release(held);
    expect((await answer).selectedAgent).toBe("worker");
  });

  test("cannot finish a write that waited behind the deletion of its binding", async () => {
    const root = await team({ role: Role.ADMIN });
    const ana = await signIn(server, issuer, root);
    const deleter = new pg.Client(databaseUrl);
    await deleter.connect();
    onTestFinished(() => deleter.end());
    await deleter.query("begin");
    await deleter.query("select pg_advisory_xact_lock('namespace'::regclass::oid::int, hashtext($1))", [
      root.namespace,
    ]);
    const write = failureOf(ana.tokens.createToken({ role: Role.ADMIN }));
    const waiting = "select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'";
    await expect.poll(() => query(databaseUrl, waiting)).toHaveLength(1);
    await deleter.query("delete from binding where namespace = $1", [root.namespace]);
    await deleter.query("commit");
    expect(await write).toMatchObject({ reason: "TOKEN_REVOKED" });
    expect((await root.tokens.listTokens({})).tokens).toEqual([]);
  });

  test("makes triggers that fire only while a binding would let it make them", async () => {
    const root = await team({ role: Role.ADMIN });
    const ana = await signIn(server, issuer, root);
    const { schedule } = await ana.triggers.createSchedule({ schedule: { ...YEARLY, allowOverlap: true } });
    const fires = async () => (await fire(server, root, schedule?.scheduleId)).taskId !== "";
    expect(await fires()).toBe(true);
    await bind(root, issuer, { role: Role.ADMIN, claims: { team: root.namespace, sub: "bo" } });
    expect(await fires()).toBe(false);
    await bind(root, issuer, { role: Role.VIEWER });
    expect(await fires()).toBe(false);
    await bind(root, issuer, { role: Role.ADMIN });
    expect(await fires()).toBe(true);
  });

  test("asks for approvals that its next JWT can read, and that fail once its binding has gone", async () => {
    const root = await team({ role: Role.AGENT, principal: "agent:worker", builder: true });
    const open = async () =>
      openSession(server, (await signIn(server, issuer, root)).token, undefined, `?namespace=${root.namespace}`);
    const [first, next] = [await open(), await open()];
    const ask = (job: string) => first.ask("create_schedule", { cron: "0 0 1 1 *", required_capabilities: [job] });
    const [early, late] = [await ask("job:a"), await ask("job:b")];
    expect((await approve(root, early)).state).toBe(ApprovalState.SUCCEEDED);
    expect(JSON.stringify(await next.call("get_approval", { approval_id: early.approval_id }))).toContain("SUCCEEDED");
    await root.tokens.deleteBinding({ bindingName: "team" });
    expect((await approve(root, late)).state).toBe(ApprovalState.FAILED);
  });

  test("has its principal's work ended by an admin, and nobody else's", async () => {
    const root = await team({ role: Role.ADMIN });
    const [ana, bo] = [await signIn(server, issuer, root), await signIn(server, issuer, root, { sub: "bo" })];
    const [hers, his] = [await ana.grant("job:a"), await bo.grant("job:a")];
    const { schedule } = await ana.triggers.createSchedule({ schedule: YEARLY });
    const tokenId = "jwt:user:ana";
    expect((await failureOf(root.tokens.revokeToken({ tokenId }))).message).toContain("change their binding");
    const ended = await root.tokens.revokeToken({ tokenId, endWork: true });
    expect(ended).toMatchObject({ leaseIds: [hers.leaseId], stoppedTriggerIds: [schedule?.scheduleId] });
    expect((await root.getLease(his))?.state).toBe(LeaseState.ACTIVE);
  });

  test("is no admin of the server, and has no role in a namespace that was deleted", async () => {
    const root = await team({ role: Role.ADMIN });
    const ana = await signIn(replica, issuer, root);
    const metrics = await fetch(`${replica.url}/metrics`, { headers: { authorization: `Bearer ${ana.token}` } });
    expect(metrics.status).toBe(403);
    expect(await failureOf(ana.admin.putNamespace({ namespace: "new" }))).toMatchObject({ reason: "NO_BINDING" });
    await root.admin.deleteNamespace({ namespace: root.namespace });
    await expect.poll(() => ana.tokens.getCaller({}).catch(String)).toContain("no binding");
  });
});
