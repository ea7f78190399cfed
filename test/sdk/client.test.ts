import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  type ClientOptions,
  Code,
  createClient,
  FinalError,
  Flow,
  LeaseRequestSchema,
  LeaseState,
  Outcome,
  Result,
} from "../../src/sdk/client.js";
import { startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { ROOT } from "../support/process.js";
import { requires } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { startProxy, triedInOrder } from "./proxy.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ starter: true, limits: { batchSize: 400 } });
});
afterAll(() => server.close());

describe.each(["connect", "grpc"] as const)("over %s", (protocol) => {
  const port = (): number => (protocol === "grpc" ? server.grpcPort : Number(new URL(server.url).port));

  async function setUp(options: Partial<ClientOptions> = {}, capacity = 1) {
    const fleet = fleetOf(await freshNamespace(server));
    await fleet.put("solo", ["job:*"], { capacity });
    const client = createClient({
      url: `http://127.0.0.1:${port()}`,
      protocol,
      namespace: fleet.namespace,
      ...options,
      ...(Array.isArray(options.url) && { url: triedInOrder(fleet.namespace, options.url) }),
    });
    onTestFinished(client.close);
    const states = async () => (await fleet.routing.listLeases({})).leases.map(({ state }) => LeaseState[state]);
    const waiters = async () => (await fleet.routing.listWaiters({})).totalSize;
    return { fleet, client, states, waiters };
  }

  test("the typed clients work in the client's namespace, and errors carry the server's reason", async () => {
    const { client } = await setUp();
    expect((await client.agents.listAgents({})).agents).toHaveLength(1);
    await expect(client.lease("job:*")).rejects.toMatchObject({
      name: "CaprouteError",
      code: Code.InvalidArgument,
      reason: "INVALID_FIELD",
      metadata: { field: expect.stringContaining("required_capabilities") },
    });
  });

  test("a retry after a lost reply gives one lease", async () => {
    const proxy = await startProxy(port());
    const { client, states } = await setUp({ url: proxy.url }, 2);
    const [lease] = await Promise.all([client.lease("job:a"), proxy.loseReplyWith("solo")]);
    expect(lease.outcome).toBe(Outcome.GRANTED);
    expect(await states()).toEqual(["ACTIVE"]);
  });

  test("a plain RPC gets a request id for all its attempts, and the caller's request stays as it was", async () => {
    const proxy = await startProxy(port());
    const { client, fleet, states } = await setUp({ url: proxy.url });
    await fleet.put("solo", ["job:*"], { capacity: 20, acceptsTasks: true });
    const { workload } = await client.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "a" } });
    const request = create(LeaseRequestSchema, { namespace: fleet.namespace, requiredCapabilities: ["job:a"] });
    const maxWait = { seconds: 60n };
    const calls: (() => Promise<unknown>)[] = [
      () => client.routing.lease(request),
      () => client.routing.batchLease({ requests: [request, request] }),
      () => client.tasks.dispatch({ requiredCapabilities: ["job:a"], maxWait }),
      () => client.catalog.runWorkload({ workloadId: workload?.workloadId, maxWait }),
    ];
    for (const call of calls) await Promise.all([call(), proxy.loseReplyWith("solo")]);
    expect(await states()).toEqual(Array(5).fill("ACTIVE"));
    expect(request.requestId).toBe("");
  });

  test("an unknown option or field is refused with a hint, and nothing is sent", async () => {
    const { client, states } = await setUp();
    const loose = (options: unknown): never => options as never;
    const typo = loose({ excludeAgents: ["solo"] });
    const hint = 'excludeAgents is not an option; did you mean "excludedAgents"?';
    const refusals: [() => Promise<unknown>, string][] = [
      [() => client.lease("job:a", typo), hint],
      [() => client.withLease("job:a", () => 1, typo), hint],
      [() => client.dispatch("job:a", {}, typo), hint],
      [() => client.runTask("job:a", {}, typo), hint],
      [() => client.lease("job:a", loose({ ttl: { seconds: 5n } })), 'ttl is not an option; did you mean "ttlMs"?'],
      [() => client.lease("job:a", loose({ excludedAgents: "solo" })), "excludedAgents is not an array"],
      [() => client.lease("job:a", loose({ delegationScope: { capability: [] } })), "delegationScope.capability is"],
      [() => client.renew("id", loose({ ttl: 5_000 })), '"ttlMs"'],
      [() => client.renew("id", loose(5_000)), "options is not an object"],
      [() => client.release("id", loose({ ttlMs: 5_000 })), "ttlMs is not an option; write one of signal, "],
      [() => client.release("id", loose({ result: "FAILED" })), "give Result.SUCCEEDED or Result.FAILED"],
      [() => client.dispatch("job:a", {}, loose({ startTime: 5 })), "startTime is 5; give a valid Date"],
      [() => client.dispatch("job:a", {}, { startTime: new Date("soon") }), "give a valid Date"],
      [() => client.dispatch("job:a", {}, { maxBackoffMs: -1 }), "maxBackoffMs is -1"],
      [() => client.routing.lease(typo), 'is not a field of LeaseRequest; did you mean "excludedAgents"?'],
      [() => client.routing.batchLease({ requests: [typo] }), "requests[0].excludeAgents is not a field"],
      [() => client.tasks.completeTask({ result: loose({ case: "eror", value: "" }) }), 'did you mean "error"?'],
      [() => client.agents.listAgents({}, loose({ timeout: 1 })), '"timeoutMs"'],
    ];
    for (const [call, text] of refusals)
      await expect(call()).rejects.toMatchObject({ reason: "INVALID_FIELD", message: expect.stringContaining(text) });
    expect(await states()).toEqual([]);
  });

  test("a call that is not safe to repeat is sent once", async () => {
    const proxy = await startProxy(port());
    const { client } = await setUp({ url: proxy.url });
    void proxy.loseReplyWith("sweep");
    await expect(client.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "sweep" } })).rejects.toMatchObject({
      code: Code.Unavailable,
      reason: "CONNECTION_FAILED",
    });
    expect((await client.catalog.listWorkloads({})).workloads).toHaveLength(1);
  });

  test("the client keeps to one replica until it fails, and a wait moves with it", async () => {
    const [first, second] = [await startProxy(port()), await startProxy(port())];
    const { client, waiters } = await setUp({ url: [first.url, second.url] });
    const held = await client.lease("job:a");
    const waiting = client.lease("job:a", { maxWaitMs: 30_000 });
    await expect.poll(waiters).toBe(1);
    expect(second.connections()).toBe(0);
    first.close();
    await client.release(held.leaseId);
    expect((await waiting).outcome).toBe(Outcome.GRANTED);
  });

  test("work outlives its TTL across a silent connection, and is then released", async () => {
    const proxy = await startProxy(port());
    const { client, states } = await setUp({ url: proxy.url });
    const work = async () => {
      proxy.silence();
      await sleep(3_200);
      return states();
    };
    expect(await client.withLease("job:a", work, { ttlMs: 3_000 })).toEqual(["ACTIVE"]);
    expect(await states()).toEqual(["RELEASED"]);
  });

  test("a wait longer than the TTL does not lose the lease", async () => {
    const { client, fleet } = await setUp();
    await fleet.grant("job:a", { ttl: { seconds: 2n } });
    expect(await client.withLease("job:a", ({ signal }) => signal.aborted, { ttlMs: 1_500, maxWaitMs: 20_000 })).toBe(
      false,
    );
  });

  test("a refusal throws with its outcome and reason", async () => {
    const { client, fleet } = await setUp();
    await fleet.grant("job:a");
    const { routingReason } = await fleet.lease("job:a");
    await expect(client.withLease("job:a", () => expect.unreachable())).rejects.toMatchObject({
      outcome: Outcome.BUSY,
      retryable: true,
      routingReason,
    });
  });

  test("work that throws or is aborted is released", async () => {
    const { client, states } = await setUp();
    await expect(client.withLease("job:a", () => Promise.reject(new Error("broke")))).rejects.toThrow("broke");
    const caller = new AbortController();
    const aborted = client.withLease(
      "job:a",
      ({ signal }) => {
        caller.abort(new Error("enough"));
        signal.throwIfAborted();
      },
      { signal: caller.signal },
    );
    await expect(aborted).rejects.toThrow("enough");
    expect(await states()).toEqual(["RELEASED", "RELEASED"]);
  });

  test("a release tells how the work went, and nothing of work that was cancelled or at fault itself", async () => {
    const { client } = await setUp({}, 10);
    const resultOf = async (leaseId: string) => (await client.routing.getLease({ leaseId })).lease?.result;
    async function after(work: (caller: AbortController) => unknown) {
      const caller = new AbortController();
      let leaseId = "";
      const held = client.withLease(
        "job:a",
        ({ lease }) => {
          leaseId = lease.leaseId;
          return work(caller);
        },
        { signal: caller.signal },
      );
      await Promise.allSettled([held]);
      return resultOf(leaseId);
    }
    const { SUCCEEDED, FAILED, UNSPECIFIED } = Result;
    expect(await after(() => 1)).toBe(SUCCEEDED);
    expect(await after(() => Promise.reject(new Error("broke")))).toBe(FAILED);
    expect(await after(() => Promise.reject(new FinalError("bad input")))).toBe(UNSPECIFIED);
    expect(await after((caller) => caller.abort())).toBe(UNSPECIFIED);
    expect(await after((caller) => Promise.reject(caller.abort()))).toBe(UNSPECIFIED);

    const batch = [SUCCEEDED, FAILED, undefined];
    const leases = await Promise.all(batch.map(() => client.lease("job:a")));
    await Promise.all(leases.map(({ leaseId }, at) => client.release(leaseId, { result: batch[at] })));
    expect(await Promise.all(leases.map(({ leaseId }) => resultOf(leaseId)))).toEqual([SUCCEEDED, FAILED, UNSPECIFIED]);
  });

  test.each(["revoked", "unreachable", "closed"])("a lost lease aborts the work and rejects: %s", async (how) => {
    const proxy = await startProxy(port());
    const { client, fleet } = await setUp({ url: proxy.url });
    const result = client.withLease(
      "job:a",
      async ({ signal }) => {
        const aborted = once(signal, "abort");
        if (how === "revoked") await fleet.agents.deleteAgent({ agentName: "solo", force: true });
        else (how === "closed" ? client : proxy).close();
        await aborted;
      },
      { ttlMs: 1_000 },
    );
    await expect(result).rejects.toMatchObject({ reason: "LEASE_LOST" });
  });

  test("a revocation that no renewal saw still rejects", async () => {
    const { client, fleet } = await setUp();
    const work = () => fleet.agents.deleteAgent({ agentName: "solo", force: true });
    await expect(client.withLease("job:a", work)).rejects.toMatchObject({ reason: "LEASE_LOST" });
  });

  test("concurrent calls share connections, within the server's limit, and a bad one spoils no other", async () => {
    const proxy = await startProxy(port());
    const { client } = await setUp({ url: proxy.url }, 1_100);
    const bad = Promise.allSettled([client.lease("job:*"), client.lease("job:a", { priority: 0.5 })]);
    const leases = await Promise.all(Array.from({ length: 1_100 }, () => client.lease("job:a")));
    expect((await bad).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
    expect(new Set(leases.map(({ slot }) => slot)).size).toBe(1_100);
    await Promise.all(leases.map(({ leaseId }) => client.renew(leaseId)));
    const released = await Promise.all(leases.map(({ leaseId }) => client.release(leaseId)));
    expect(new Set(released.map(({ state }) => state))).toEqual(new Set([LeaseState.RELEASED]));
    expect(proxy.connections()).toBeLessThan(30);
  });

  test("a cancelled call leaves neither a grant nor a waiter", async () => {
    const { client, states, waiters } = await setUp({}, 2);
    const [member, waiter] = [new AbortController(), new AbortController()];
    const [dropped, kept] = [client.lease("job:a", { signal: member.signal }), client.lease("job:a")];
    member.abort();
    await expect(dropped).rejects.toMatchObject({ code: Code.Canceled });
    await kept;
    await expect.poll(async () => (await states()).sort()).toEqual(["ACTIVE", "RELEASED"]);
    await client.lease("job:a");
    const waiting = client.lease("job:a", { maxWaitMs: 60_000, signal: waiter.signal });
    await expect.poll(waiters).toBe(1);
    waiter.abort();
    await expect(waiting).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
    await expect.poll(waiters).toBe(0);
  });

  test("closing ends the calls in flight", async () => {
    const { client, waiters } = await setUp();
    const waiting = client.lease("other:a", { maxWaitMs: 60_000, waitForAgent: true });
    await expect.poll(waiters).toBe(1);
    client.close();
    await expect(waiting).rejects.toMatchObject({ reason: "CLIENT_CLOSED" });
  });

  test.runIf(requires("openssl"))("TLS trusts the given CA, and no unknown one", async () => {
    const cwd = scratchDirectory();
    const args =
      "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost";
    execFileSync("openssl", args.split(" "), { cwd, stdio: "ignore" });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
    const { url } = await startProxy(port(), { key, cert, ALPNProtocols: ["h2", "http/1.1"] });
    expect((await (await setUp({ url, ca: cert })).client.lease("job:a")).outcome).toBe(Outcome.GRANTED);
    await expect((await setUp({ url })).client.lease("job:a")).rejects.toMatchObject({ reason: "TLS_FAILED" });
  });
});

test.each([
  { url: [] },
  { url: "localhost:8080" },
  { token: "Bearer x" },
  { timeoutMs: Number.NaN },
  { ca: "pem" },
  { nameSpace: "staging" },
  { headers: { "a b": "c" } },
])("a bad option is named at once: %o", (bad) => {
  expect(() => createClient({ url: server.url, ...bad })).toThrow(new RegExp(`^${Object.keys(bad)[0]} `));
});

test("the page's example runs through the package's export, and lets the process end", async () => {
  const [, example = ""] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/guides/leases.md"), "utf8")) ?? [];
  const script = example.replace("http://127.0.0.1:8080", server.url);
  const exit = await startChild(process.execPath, ["--input-type=module", "-e", script], { cwd: ROOT }).exited;
  expect(exit).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/^reviewed by \S+/) });
});
