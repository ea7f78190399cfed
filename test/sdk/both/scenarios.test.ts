import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http2";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { ConnectError } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { afterAll, beforeAll, describe, expect, type TestContext, test } from "vitest";
import { ErrorInfoSchema } from "../../../src/gen/google/rpc/error_details_pb.js";
import { AuditService, Code, LeaseState, Outcome, Result, Role, TaskState } from "../../../src/sdk/client.js";
import { selfSigned } from "../../server/certificate.js";
import { freshNamespace } from "../../support/clients.js";
import { fleetOf } from "../../support/fleet.js";
import { requires } from "../../support/requires.js";
import { startTestServer, type TestServer } from "../../support/server.js";
import { cancel, type DispatchFields, dispatch, getTask } from "../../support/tasks.js";
import { eventually, liveLeaseIds, untilWaiting } from "../../support/waits.js";
import { startProxy, triedInOrder } from "../proxy.js";
import { DRIVERS, startDriver } from "./driving.js";

const { QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED, UNROUTABLE } = TaskState;
const HOLD = { steps: [["hold"]] };
const token = randomBytes(32).toString("hex");

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ auth: "token", adminToken: token });
});
afterAll(() => server.close());

/** A replica that answers every call with UNAVAILABLE, and keeps its headers. */
async function startRefuser({ onTestFinished }: TestContext) {
  const calls: IncomingHttpHeaders[] = [];
  const refuser = createServer().on("stream", (stream, headers) => {
    calls.push(headers);
    stream.on("error", () => {}).resume();
    stream.respond({ "content-type": "application/grpc", "grpc-status": Code.Unavailable }, { endStream: true });
  });
  await once(refuser.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void refuser.close());
  return { calls, url: `http://127.0.0.1:${(refuser.address() as AddressInfo).port}` };
}

/** A replica whose every Watch plays the next script: messages, and perhaps an error. It keeps each `after`. */
async function startScripted({ onTestFinished }: TestContext, scripts: object[][]) {
  const afters: string[] = [];
  async function* watch({ after }) {
    for (const step of scripts[afters.push(after) - 1]) {
      if (step instanceof Error) throw step;
      yield step;
    }
  }
  const replica = createServer(connectNodeAdapter({ routes: (router) => router.service(AuditService, { watch }) }));
  await once(replica.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void replica.close());
  return { afters, url: `http://127.0.0.1:${(replica.address() as AddressInfo).port}` };
}

describe.each(DRIVERS)("$sdk", (sdk) => {
  let shared: ReturnType<typeof startDriver>;
  beforeAll(() => {
    shared = startDriver(sdk);
  });
  afterAll(async () => {
    const { stderr } = await shared.child.kill();
    expect(stderr).not.toMatch(/Traceback|never retrieved|never awaited|was destroyed/);
  });

  /** A namespace, and a client and perhaps an agent that reach it through a proxy. */
  async function setUp({ onTestFinished }: TestContext, driver = shared) {
    const fleet = fleetOf(await freshNamespace(server, { token }));
    const proxy = await startProxy(server.grpcPort, undefined, onTestFinished);
    const { ask, notes } = driver.inScope(fleet.namespace);
    const connection = { url: proxy.url, namespace: fleet.namespace, token };
    await ask("connect", connection);
    return {
      ...{ fleet, proxy, ask, notes, connection },
      noted: (...expected: string[]) => eventually(() => expect(notes).toEqual(expected)),
      stored: async () => (await fleet.agents.getAgent({ agentName: "solo" })).agent,
      send: (input: object, fields: DispatchFields = {}) => dispatch(fleet, { input: { ...input }, ...fields }),
      endOf: (task: Parameters<typeof getTask>[1]) => getTask(fleet, task, 30n),
      async startAgent(options: object = {}, patterns: object = { "job:*": {} }) {
        await ask("startAgent", { ...connection, name: "solo", handleSignals: false, ...options }, patterns);
        if (driver === shared) onTestFinished(() => Promise.all([ask("open"), ask("stop")]).then(() => {}));
      },
    };
  }

  describe.concurrent("the client", () => {
    test("fails with the server's reason, and refuses a typo before it is sent", async (context) => {
      const { ask, connection } = await setUp(context);
      const invalid = { code: Code.InvalidArgument, reason: "INVALID_FIELD" };
      await expect(ask("lease", "job:*", {})).rejects.toMatchObject(invalid);
      const typo = { ...invalid, message: expect.stringMatching(/did you mean "excluded_?agents"/i) };
      await expect(ask("lease", "job:a", { excludeAgents: ["a"] })).rejects.toMatchObject(typo);
      await expect(ask("lease", "job:a", { excludedAgents: "a" })).rejects.toMatchObject(invalid);
      await expect(ask("dispatch", "job:a", { a: [2 ** 60] }, {})).rejects.toMatchObject({ field: "input.a[0]" });
      expect(await ask("lease", "job:a", {})).toEqual({ leaseId: "", outcome: Outcome.UNROUTABLE });
      await expect(ask("withLease", "job:a", [], {})).rejects.toMatchObject({ reason: "LEASE_REFUSED" });
      await ask("connect", { ...connection, token: "wrong" });
      await expect(ask("lease", "job:a", {})).rejects.toMatchObject({ code: Code.Unauthenticated });
    });

    test("gets one lease and one task although their replies were lost", async (context) => {
      const { fleet, proxy, ask } = await setUp(context);
      await fleet.put("the-chosen", ["job:*"], { capacity: 9, acceptsTasks: true });
      const [, { leaseId }] = await Promise.all([proxy.loseReplyWith("the-chosen"), ask("lease", "job:a", {})]);
      expect(await liveLeaseIds(fleet)).toEqual([leaseId]);
      const [, { taskId }] = await Promise.all([proxy.loseReplyWith("the-chosen"), ask("dispatch", "job:a", {}, {})]);
      expect((await fleet.tasks.listTasks({})).tasks).toMatchObject([{ taskId }]);
    });

    test("tries the replicas in its namespace's order, names the namespace, and batches calls", async (context) => {
      const { fleet, ask, connection, startAgent } = await setUp(context);
      await startAgent({ capacity: 50 });
      const [first, second, last] = await Promise.all([1, 2, 3].map(() => startRefuser(context)));
      const url = triedInOrder(fleet.namespace, [first.url, second.url, connection.url, last.url]);
      await ask("connect", { ...connection, url, headers: { "X-Team": "blue" } });
      expect(await ask("runTasks", "job:a", 200)).toEqual([...Array(200).keys()]);
      const call = { ":path": "/caproute.v1.TaskService/BatchDispatch", "caproute-namespace": fleet.namespace };
      expect(first.calls).toMatchObject([{ ...call, "x-team": "blue" }]);
      expect(second.calls).not.toHaveLength(0);
      expect(last.calls).toEqual([]);
    });

    test("leaves a silent connection", async (context) => {
      const { proxy, ask, connection } = await setUp(context);
      await ask("connect", { ...connection, timeoutMs: 500 });
      await ask("lease", "job:a", {});
      proxy.silence();
      expect(await ask("lease", "job:a", {})).toMatchObject({ outcome: Outcome.UNROUTABLE });
    });

    test.runIf(requires("openssl"))("uses TLS, and trusts only what it was given", async (context) => {
      const { ask, connection } = await setUp(context);
      const [cert, key] = Object.values(selfSigned()).map((path) => readFileSync(path, "utf8"));
      const secure = await startProxy(server.grpcPort, { cert, key, ALPNProtocols: ["h2"] }, context.onTestFinished);
      await ask("connect", { ...connection, url: secure.url, ca: cert });
      expect(await ask("lease", "job:a", {})).toMatchObject({ outcome: Outcome.UNROUTABLE });
      for (const url of [secure.url, connection.url.replace("http", "https")]) {
        await ask("connect", { ...connection, url });
        await expect(ask("lease", "job:a", {})).rejects.toMatchObject({ reason: "TLS_FAILED" });
      }
    });

    test("keeps a lease past its TTL, and releases it with how the work went", async (context) => {
      const { fleet, ask, noted } = await setUp(context);
      await fleet.put("solo", ["job:*"]);
      const held = ask("withLease", "job:a", HOLD.steps, { ttlMs: 2_000 });
      await noted("started");
      await sleep(2_200);
      await ask("open");
      expect(await fleet.getLease(await held)).toMatchObject({ state: LeaseState.RELEASED, result: Result.SUCCEEDED });
      for (const step of ["fail", "failFinally"])
        await expect(ask("withLease", "job:a", [[step, "broke"]], {})).rejects.toMatchObject({ message: "broke" });
      const { leases } = await fleet.routing.listLeases({ state: LeaseState.RELEASED });
      expect(leases.map(({ result }) => result).sort()).toEqual([Result.UNSPECIFIED, Result.SUCCEEDED, Result.FAILED]);
    });

    test.for(["revoked", "out of reach", "closed"])("cancels work whose lease is %s", async (how, context) => {
      const { fleet, proxy, ask, noted } = await setUp(context);
      await fleet.put("solo", ["job:*"]);
      const held = ask("withLease", "job:a", HOLD.steps, { ttlMs: 1_500 });
      await noted("started");
      if (how === "revoked") await fleet.agents.deleteAgent({ agentName: "solo", force: true });
      else if (how === "closed") await ask("close");
      else proxy.partition();
      await noted("started", "cancelled");
      proxy.cut();
      await expect(held).rejects.toMatchObject({ code: Code.Aborted, reason: "LEASE_LOST" });
    });

    test("leaves no wait, lease or task behind a cancelled call", async (context) => {
      const { fleet, ask, noted } = await setUp(context);
      await fleet.put("solo", ["job:*"], { acceptsTasks: true });
      const held = ask("withLease", "job:a", HOLD.steps, {});
      await noted("started");
      for (const call of [() => ask("lease", "job:a", { maxWaitMs: 60_000 }), () => ask("runTask", "job:a", {}, {})]) {
        const waiting = call();
        await untilWaiting(fleet, 1);
        await waiting.cancel();
        await expect(waiting).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
        await untilWaiting(fleet, 0);
      }
      await held.cancel();
      await expect(held).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
      expect((await fleet.tasks.listTasks({})).tasks).toMatchObject([{ state: CANCELLED }]);
      const released = { state: LeaseState.RELEASED, result: Result.UNSPECIFIED };
      expect((await fleet.routing.listLeases({})).leases).toMatchObject([released]);
    });

    test("follows a task's events and its result through a cut, with no gap or repeat", async (context) => {
      const { fleet, proxy, ask, noted, startAgent } = await setUp(context);
      await startAgent();
      const steps = [["count", 1_500], ["emit", { tell: true }], ["hold"], ["emit", {}]];
      const result = ask("runTask", "job:a", { steps }, {});
      await noted("started");
      const [{ taskId }] = (await fleet.tasks.listTasks({})).tasks;
      const watched = ask("watchTask", taskId, {});
      await noted("started", "watched");
      proxy.cut();
      await ask("open");
      const updates: { event?: { n?: number }; cursor: string }[] = await watched;
      const events = updates.flatMap(({ event }) => (event ? [event.n ?? event] : []));
      expect(events).toEqual([...Array(1_500).keys(), { tell: true }, {}]);
      expect(updates.at(-1)).toMatchObject({ task: { ...(await result), state: SUCCEEDED } });
      expect(await ask("watchTask", taskId, { after: updates.at(-3)?.cursor })).toEqual(updates.slice(-2));
      await expect(ask("watchTask", "none", {})).rejects.toMatchObject({ code: Code.NotFound });
    });
  });

  describe.concurrent("a watch", () => {
    const changesIn = (seen: { name?: string }[]) => seen.filter(({ name }) => name);

    test("goes on from a list through a cut and the loss of its replica, with no gap or repeat", async (context) => {
      const { fleet, proxy, ask, noted, connection } = await setUp(context);
      const spare = await startProxy(server.grpcPort, undefined, context.onTestFinished);
      await ask("connect", { ...connection, url: triedInOrder(fleet.namespace, [proxy.url, spare.url]) });
      const { cursor } = await fleet.agents.listAgents({});
      await fleet.put("first", ["job:*"]);
      const watched = ask("watch", { after: cursor, kinds: ["agent"] }, "last");
      await noted("begun", "first");
      await fleet.grant("job:a");
      await Promise.all([proxy.loseReplyWith("second"), fleet.put("second", ["job:*"])]);
      await noted("begun", "first", "second");
      spare.close();
      await fleet.agents.deleteAgent({ agentName: "second" });
      await fleet.put("last", ["job:*"]);
      const seen = changesIn(await watched);
      expect(seen).toMatchObject(["first", "second", "second", "last"].map((name) => ({ kind: "agent", name })));
      const rest = await ask("watch", { after: seen[1].cursor, kinds: ["agent"] }, "last");
      expect(changesIn(rest)).toEqual(seen.slice(2));
    });

    test("resumes from a keepalive's cursor when it is cut off as slow, or a proxy ends it", async (context) => {
      const { ask, connection } = await setUp(context);
      const reason = { desc: ErrorInfoSchema, value: { reason: "WATCHER_TOO_SLOW" } };
      const told = (name: string) => ({ changes: [{ cursor: `at ${name}`, name }], cursor: `past ${name}` });
      const { url, afters } = await startScripted(context, [
        [{ cursor: "now" }, told("a"), new ConnectError("slow", Code.ResourceExhausted, {}, [reason])],
        [{ cursor: "quiet" }],
        [told("b")],
      ]);
      await ask("connect", { ...connection, url });
      const seen = await ask("watch", {}, "b");
      expect(seen.map(({ cursor }) => cursor)).toEqual(["now", "at a", "past a", "quiet", "at b"]);
      expect(afters).toEqual(["", "past a", "quiet"]);
    });

    test("ends with a bad cursor, a revoked token, a cancel or a close", async (context) => {
      const { fleet, ask, noted, connection } = await setUp(context);
      const { cursor } = await (await freshNamespace(server, { token })).agents.listAgents({});
      const lost = { code: Code.OutOfRange, message: expect.stringContaining("list again") };
      await expect(ask("watch", { after: cursor })).rejects.toMatchObject(lost);
      await expect(ask("watch", { kinds: "rule" })).rejects.toMatchObject({ field: "kinds" });
      const made = await fleet.tokens.createToken({ role: Role.VIEWER, principal: "service:copy" });
      await ask("connect", { ...connection, token: made.token });
      await expect(ask("watch", { kinds: ["token"] })).rejects.toMatchObject({ code: Code.PermissionDenied });
      const [cancelled, revoked] = [ask("watch", {}), ask("watch", {})];
      await noted("begun", "begun");
      await cancelled.cancel();
      await expect(cancelled).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
      await fleet.tokens.revokeToken({ tokenId: made.tokenId });
      await expect(revoked).rejects.toMatchObject({ code: Code.Unauthenticated });
      await ask("connect", connection);
      const closed = ask("watch", { kinds: ["rule"] });
      await noted("begun", "begun", "begun");
      await ask("close");
      await expect(closed).rejects.toMatchObject({ reason: "CLIENT_CLOSED" });
    });
  });

  describe.concurrent("the agent", () => {
    test("runs the best pattern's handler, delegates and hands off", async (context) => {
      const { fleet, ask, connection, startAgent, endOf } = await setUp(context);
      await startAgent({}, { "job:*": {}, "Job:É": {} });
      const helper = shared.inScope(`${fleet.namespace}/helper`);
      await helper.ask("startAgent", { ...connection, group: "helper", handleSignals: false }, { "tool:*": {} });
      context.onTestFinished(() => helper.ask("stop"));
      const data = { text: "é😀", list: [1, 0.5, null, true, [], {}], large: 2 ** 53 - 1 };
      const steps = [
        ["delegate", "tool:a", data],
        ["handOff", "tool:b", {}],
      ];
      const { output } = await ask("runTask", "job:é", { steps }, {});
      expect(output).toMatchObject({ pattern: "Job:É", results: [{ input: data }, expect.any(String)] });
      expect(await endOf({ taskId: output.results[1] } as never)).toMatchObject({ state: SUCCEEDED, detached: true });
      const orphan = await ask("runTask", "job:a", { steps: [["delegate", "skill:none"]] }, {});
      expect(orphan).toMatchObject({ state: FAILED, error: expect.stringContaining(TaskState[UNROUTABLE]) });
    });

    test("carries JSON as deep as the server allows", async (context) => {
      const { startAgent, ask } = await setUp(context);
      await startAgent();
      const nested = (depth: number): object => (depth === 1 ? { a: 1 } : { a: nested(depth - 1) });
      const { output } = await ask("runTask", "job:a", { ...nested(32), steps: [["return", nested(29)]] }, {});
      expect(output).toMatchObject(nested(29));
      expect((await ask("runTask", "job:a", nested(31), {})).output.input).toEqual(nested(31));
    });

    test("has an error tried again, unless it is final or asks for later", async (context) => {
      const { fleet, ask, send, startAgent } = await setUp(context);
      await startAgent();
      const twice = { maxAttempts: 2, initialBackoffMs: 0 };
      const run = (...steps: unknown[]) => ask("runTask", "job:a", { steps }, twice);
      const resumed = await run(["checkpoint", { page: 1 }], ["checkpoint", { page: 2 }], ["fail", "a\u0001b"]);
      expect(resumed.output).toMatchObject({ attempt: 2, checkpoint: { page: 2 } });
      expect((await run(["return", "no object"])).output).toMatchObject({ attempt: 2, checkpoint: null });
      expect(await run(["failFinally", "bad input"])).toMatchObject({ state: FAILED, error: "bad input" });
      const later = await send({ steps: [["retryLater", 3_600_000]] }, { maxAttempts: 2 });
      await eventually(async () => {
        const { state, readyTime } = await getTask(fleet, later);
        expect([state, readyTime && timestampMs(readyTime) > Date.now() + 3_000_000]).toEqual([QUEUED, true]);
      });
      expect(shared.child.stderr()).toContain("a\\x01b");
    });

    test("reports what work used, also when it fails", async (context) => {
      const { fleet, ask, startAgent } = await setUp(context);
      await fleet.policy.putQuota({ quota: { name: "q", unit: "tokens", limit: 100, window: { seconds: 600n } } });
      await startAgent();
      const steps = [...Array(2).fill(["reportUsed", { tokens: 25 }]), ["failFinally", "broke"]];
      await ask("runTask", "job:a", { steps }, { costs: { tokens: 1 } });
      await ask("withLease", "job:a", steps.slice(1, 2), { costs: { tokens: 1 } });
      expect(await fleet.explain("job:a", { costs: { tokens: 25 } })).toMatchObject({ outcome: Outcome.GRANTED });
      expect(await fleet.explain("job:a", { costs: { tokens: 26 } })).toMatchObject({ outcome: Outcome.BUSY });
    });

    test("describes, probes and drops its capabilities", async (context) => {
      const { fleet, ask, startAgent, stored } = await setUp(context);
      const described = { description: "Reads one", inputSchema: { type: "object", required: ["id"] } };
      await startAgent({}, { "tool:git/getIssue": described, "job:a": { probe: true, probeIntervalMs: 20 } });
      expect((await fleet.agents.listCapabilities({})).capabilities).toMatchObject([
        { capability: "tool:git/getissue", originalName: "getIssue", ...described },
      ]);
      expect(await stored()).toMatchObject({ downCapabilities: ["job:a"] });
      await Promise.all([ask("open"), ask("drop", "tool:git/getIssue")]);
      await eventually(async () =>
        expect(await stored()).toMatchObject({ capabilities: ["job:a"], downCapabilities: [] }),
      );
      expect(await ask("runTask", "job:a", {}, {})).toMatchObject({ state: SUCCEEDED });
    });

    test("stops a handler whose task is cancelled or times out", async (context) => {
      const { fleet, noted, send, startAgent, endOf } = await setUp(context);
      await startAgent();
      const task = await send(HOLD);
      await noted("started");
      await cancel(fleet, task);
      await noted("started", "cancelled");
      expect(await endOf(await send(HOLD, { timeout: { seconds: 1n } }))).toMatchObject({ state: FAILED });
      await noted("started", "cancelled", "started", "cancelled");
    });

    test("keeps a stuck handler's slot, and gives back what waits for it", async (context) => {
      const { fleet, ask, notes, noted, send, startAgent, stored, endOf } = await setUp(context);
      await startAgent();
      const stuck = await send({ steps: [["ignoreCancel"]] });
      await noted("started");
      const next = await send({});
      await cancel(fleet, stuck);
      await eventually(async () => expect(await stored()).toMatchObject({ stuckHandlerCount: 1, activeLeases: 0 }));
      expect(notes.filter((note) => note === "started")).toHaveLength(1);
      await ask("open");
      expect(await endOf(next)).toMatchObject({ state: SUCCEEDED, output: { attempt: 1 } });
    });

    test("out of touch, stops an attempt that another may follow, and rides out a last one", async (context) => {
      const { fleet, proxy, ask, noted, send, startAgent, endOf } = await setUp(context);
      await startAgent({ capacity: 2 });
      const last = await send(HOLD);
      const first = await send(HOLD, { ttl: { seconds: 2n }, maxAttempts: 2 });
      await noted("started", "started");
      proxy.partition();
      await noted("started", "started", "cancelled");
      await ask("open");
      expect(await getTask(fleet, last)).toMatchObject({ state: RUNNING });
      proxy.cut();
      expect(await endOf(last)).toMatchObject({ state: SUCCEEDED });
      expect((await endOf(first)).output?.attempt).toBe(2);
    });

    test("never starts an assignment that was on its way until its lease ran out", async (context) => {
      const { proxy, notes, send, startAgent, endOf } = await setUp(context);
      await startAgent();
      const letThrough = proxy.delayReplies();
      expect(await endOf(await send({}, { ttl: { seconds: 1n } }))).toMatchObject({ state: FAILED });
      letThrough();
      expect(await endOf(await send({}))).toMatchObject({ state: SUCCEEDED });
      expect(notes).toEqual(["started"]);
    });

    test("runs a replayed assignment once", async (context) => {
      const { proxy, ask, notes, noted, send, startAgent, endOf } = await setUp(context);
      await startAgent({ capacity: 3 });
      const held = await send(HOLD);
      await noted("started");
      proxy.cut();
      expect(await endOf(await send({}, { maxAttempts: 2 }))).toMatchObject({ state: SUCCEEDED });
      await ask("open");
      expect(await endOf(held)).toMatchObject({ state: SUCCEEDED });
      expect(notes).toEqual(["started", "started"]);
    });

    test("registers again once deleted, and ends when its name is taken", async (context) => {
      const { fleet, ask, startAgent, stored } = await setUp(context);
      await startAgent();
      await fleet.agents.deleteAgent({ agentName: "solo" });
      await eventually(async () => expect(await stored()).toMatchObject({ online: true }));
      expect(await ask("runTask", "job:a", {}, {})).toMatchObject({ state: SUCCEEDED });
      await fleet.agents.registerAgent({ agent: { name: "solo", capabilities: ["job:b"] } });
      await expect(ask("closed")).rejects.toMatchObject({ reason: "REGISTRATION_OUTDATED" });
      expect(await stored()).toMatchObject({ online: true, capabilities: ["job:b"] });
    });

    test("cuts a drain off at its timeout", async (context) => {
      const { ask, noted, send, startAgent, stored, endOf } = await setUp(context);
      await startAgent({ drainTimeoutMs: 100 });
      const task = await send(HOLD);
      await noted("started");
      await ask("stop");
      await noted("started", "cancelled");
      expect([(await stored())?.online, (await endOf(task)).state]).toEqual([false, FAILED]);
    });

    test.for([1, 2])("drains on SIGTERM, and ends on a second (%i)", async (signals, context) => {
      const own = startDriver(sdk);
      context.onTestFinished(async () => void (await own.child.kill()));
      const { ask, noted, send, startAgent, stored, endOf } = await setUp(context, own);
      await startAgent({ handleSignals: true });
      const task = await send(HOLD);
      await noted("started");
      own.child.process.kill("SIGTERM");
      await eventually(async () => expect(await stored()).toMatchObject({ draining: true, online: true }));
      if (signals === 1) await Promise.all([ask("open"), ask("closed")]);
      else expect(await own.child.kill("SIGTERM")).toMatchObject({ code: 143 });
      expect([(await stored())?.online, (await endOf(task)).state]).toEqual([
        false,
        signals === 1 ? SUCCEEDED : FAILED,
      ]);
    });
  });
});
