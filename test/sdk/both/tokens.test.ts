import { randomBytes } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, type TestContext, test, vi } from "vitest";
import { Code, LeaseState, Outcome, Role, TaskState } from "../../../src/sdk/client.js";
import { connect, freshNamespace } from "../../support/clients.js";
import { type Fleet, fleetOf } from "../../support/fleet.js";
import { startIssuer, type TestIssuer } from "../../support/issuer.js";
import { ROOT, runCli, startCli } from "../../support/process.js";
import { scratchDirectory } from "../../support/scratch.js";
import { startTestServer, type TestServer } from "../../support/server.js";
import { dispatch, getTask } from "../../support/tasks.js";
import { eventually, untilWaiting } from "../../support/waits.js";
import { DRIVERS, startDriver } from "./driving.js";

const HOLD = { steps: [["hold"]] };
const adminToken = randomBytes(32).toString("hex");

let server: TestServer;
let issuer: TestIssuer;
beforeAll(async () => {
  issuer = await startIssuer();
  server = await startTestServer({ auth: "token", adminToken, issuers: [issuer.settings] });
});
afterAll(() => Promise.all([server.close(), issuer.close()]));

const newPath = (): string => join(scratchDirectory(), "token");
const signed = (sub: string, seconds: number): Promise<string> =>
  issuer.sign({ sub, exp: Math.ceil(Date.now() / 1_000) + seconds });

function put(path: string, text: string): void {
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

/** A namespace in which the JWTs of `sub` "person" are admins, and those of "worker" are the group solo's. */
async function boundFleet(): Promise<Fleet> {
  const fleet = fleetOf(await freshNamespace(server, { token: adminToken }));
  for (const [sub, role, principal] of [
    ["person", Role.ADMIN, ""],
    ["worker", Role.AGENT, "agent:solo"],
  ] as const)
    await fleet.tokens.putBinding({ binding: { name: sub, issuer: issuer.url, claims: { sub }, role, principal } });
  return fleet;
}

/** Keeps a JWT of two to three seconds in a file, as a kubelet does with longer ones. */
async function rotating(sub: string, { onTestFinished }: TestContext, path = newPath()): Promise<string> {
  const renew = async () => put(path, `${await signed(sub, 2)}\n`);
  await renew();
  const timer = setInterval(renew, 250);
  onTestFinished(() => clearInterval(timer));
  return path;
}

/** Resolves once every JWT that `rotating` has made so far has expired. */
async function untilExpired({ namespace }: Fleet): Promise<void> {
  const { agents } = connect(server, { namespace, token: await signed("person", 2) });
  await vi.waitUntil(
    () =>
      agents.listAgents({}).then(
        () => false,
        ({ code }) => code === Code.Unauthenticated,
      ),
    { timeout: 20_000, interval: 100 },
  );
}

describe.concurrent.each(DRIVERS)("$sdk", (sdk) => {
  const agentsFile = newPath();
  let driver: ReturnType<typeof startDriver>;
  beforeAll(() => {
    driver = startDriver(sdk, { CAPROUTE_TOKEN_FILE: agentsFile });
  });
  afterAll(async () => {
    const { stderr } = await driver.child.kill();
    expect(stderr).not.toMatch(/eyJ|Traceback|never retrieved|never awaited|was destroyed/);
  });

  async function setUp() {
    const fleet = await boundFleet();
    const connection = { url: `http://127.0.0.1:${server.grpcPort}`, namespace: fleet.namespace };
    const { ask, notes } = driver.inScope(fleet.namespace);
    const asked = driver.inScope(`${fleet.namespace} token`).notes;
    const connectWith = (file: string, isAsync: boolean, options = {}) =>
      ask("connect", { ...connection, token: { file, isAsync }, ...options });
    return { fleet, connection, ask, notes, asked, connectWith };
  }

  test("tasks, leases, watches and a place in the queue outlast JWTs that expire", async (context) => {
    const { fleet, connection, ask, notes, connectWith } = await setUp();
    await rotating("worker", context, agentsFile);
    await ask("startAgent", { ...connection, name: "solo", capacity: 2, handleSignals: false }, { "job:*": {} });
    await connectWith(await rotating("person", context), true);
    await Promise.all([fleet.put("scarce", ["rare:*"]), fleet.put("plain", ["held:*"])]);
    const blocker = await fleet.grant("rare:a");

    const ran = ask("runTask", "job:a", HOLD, {});
    const { taskId } = await ask(
      "dispatch",
      "job:a",
      { steps: [["emit", { n: 1 }], ["hold"], ["emit", { n: 2 }]] },
      {},
    );
    const updates = ask("watchTask", taskId, {});
    const changes = ask("watch", { kinds: ["agent"] }, "last");
    const held = ask("withLease", "held:a", [["hold"]], { ttlMs: 6_000 });
    const waited = ask("lease", "rare:a", { maxWaitMs: 60_000 });
    await untilWaiting(fleet, 1);
    await eventually(() => expect(notes.toSorted()).toEqual(["begun", "started", "started", "started"]));
    const waiterOf = async () => (await fleet.routing.listWaiters({})).waiters.map(({ createTime }) => createTime);
    const before = await waiterOf();

    for (const name of ["first", "second"]) {
      await untilExpired(fleet);
      await fleet.put(name, ["other:*"]);
    }
    expect(before).toEqual([expect.anything()]);
    expect(await waiterOf()).toEqual(before);
    await Promise.all([fleet.release(blocker), ask("open"), fleet.put("last", ["other:*"])]);
    expect(await waited).toMatchObject({ outcome: Outcome.GRANTED });
    expect(await ran).toMatchObject({ state: TaskState.SUCCEEDED, output: { attempt: 1 } });
    expect((await updates).flatMap(({ event }) => event?.n ?? [])).toEqual([1, 2]);
    const names = (await changes).map(({ name }) => name).filter((name) => /first|second|last/.test(name));
    expect(names).toEqual(["first", "second", "last"]);
    expect(await fleet.getLease(await held)).toMatchObject({ state: LeaseState.RELEASED });
    expect(await ask("runTask", "job:a", {}, {})).toMatchObject({ state: TaskState.SUCCEEDED });
    expect(notes).not.toContain("cancelled");
    await ask("stop");
  });

  test("keeps its token while the file is away, and repeats a refused call with the next", async () => {
    const { fleet, ask, asked, connectWith } = await setUp();
    const [old, next] = await Promise.all([1, 2].map(() => fleet.tokens.createToken({ role: Role.ADMIN })));
    const file = newPath();
    put(file, old.token);
    await connectWith(file, false, { retryMs: 0 });
    const isAnswered = async () =>
      expect(await ask("lease", "job:a", {})).toMatchObject({ outcome: Outcome.UNROUTABLE });
    await isAnswered();
    for (const spoil of [() => put(file, ""), () => rmSync(file)]) {
      spoil();
      const before = asked.length;
      await eventually(async () => {
        await isAnswered();
        expect(asked.length).toBeGreaterThan(before);
      });
      await isAnswered();
    }
    await fleet.tokens.revokeToken({ tokenId: old.tokenId });
    await expect(ask("lease", "job:a", {})).rejects.toMatchObject({ reason: "TOKEN_UNAVAILABLE" });
    put(file, next.token);
    await isAnswered();
  });

  test("a token that stays bad is the server's error, after few tries", async () => {
    const { ask, asked, connectWith } = await setUp();
    const file = newPath();
    put(file, await signed("person", -60));
    await connectWith(file, true);
    const expired = { code: Code.Unauthenticated, reason: "TOKEN_EXPIRED" };
    const calls = [ask("lease", "job:a", { maxWaitMs: 60_000 }), ask("watch", {}), ask("runTasks", "job:a", 50)];
    for (const call of calls) await expect(call).rejects.toMatchObject(expired);
    expect(asked.length).toBeLessThan(20);

    put(file, "vary");
    await connectWith(file, true);
    asked.length = 0;
    const invalid = { code: Code.Unauthenticated, reason: "TOKEN_INVALID" };
    await expect(ask("lease", "job:a", {})).rejects.toMatchObject(invalid);
    await expect(ask("watch", {})).rejects.toMatchObject(invalid);
    expect(asked.length).toBeLessThan(6);
  });

  test("a function that throws or hangs fails the call, and its error shows no token", async () => {
    const { ask, connectWith } = await setUp();
    const [file, secret] = [newPath(), await signed("person", 60)];
    for (const [text, message] of [
      [`throw no luck with ${secret}`, /the token function failed: .*no luck with ….….…$/],
      [`Bearer ${secret}`, /^the token function gave no token/],
      ["hang", /^the token function did not answer in/],
    ] as const) {
      put(file, text);
      await connectWith(file, true, { timeoutMs: text === "hang" ? 200 : 10_000 });
      const error = {
        code: Code.Unauthenticated,
        reason: "TOKEN_UNAVAILABLE",
        message: expect.stringMatching(message),
      };
      await expect(ask("lease", "job:a", {})).rejects.toMatchObject(error);
    }
  });
});

test.concurrent("a task that cannot wait is not refused between two of an agent's tokens", async () => {
  const fleet = await boundFleet();
  await fleet.put("solo", ["job:*"], { acceptsTasks: true, capacity: 5 });
  const listen = (token: string) =>
    connect(server, { namespace: fleet.namespace, token }).tasks.watchAssignments({ agentName: "solo" });
  const ended = (async () => {
    for await (const { event } of listen(await signed("worker", 2))) expect(event.case).toBe("open");
  })();
  await expect(ended).rejects.toMatchObject({ code: Code.Unauthenticated });
  const { taskId, ...task } = await dispatch(fleet, { maxWait: {} });
  expect(task).toMatchObject({ state: TaskState.RUNNING });

  const next = await fleet.tokens.createToken({ role: Role.AGENT, principal: "agent:solo" });
  const revoked = (async () => {
    for await (const { event } of listen(next.token)) {
      if (event.case !== "assignment") continue;
      expect(event.value).toMatchObject({ taskId, attempt: 1 });
      await fleet.tokens.revokeToken({ tokenId: next.tokenId });
    }
  })();
  await expect(revoked).rejects.toMatchObject({ code: Code.Unauthenticated });
  const agents = async () => (await fleet.agents.listAgents({})).agents;
  expect(await agents()).toMatchObject([{ streamClosed: false }]);
  await eventually(async () => expect(await agents()).toMatchObject([{ streamClosed: true }]));
});

describe.concurrent("the command line", () => {
  test("a wait and a bridge outlast JWTs that expire", async (context) => {
    const fleet = await boundFleet();
    const where = ["--server", server.url, "--namespace", fleet.namespace];
    const tools = ["--", process.execPath, join(ROOT, "examples/bridges/mcp-server.js")];
    const bridge = startCli([...where, "bridge", "mcp", "--group", "solo", "--prefix", "wiki", ...tools], {
      env: { CAPROUTE_TOKEN_FILE: await rotating("worker", context) },
    });
    context.onTestFinished(() => bridge.kill().then(() => {}));
    await fleet.put("scarce", ["rare:*"]);
    const blocker = await fleet.grant("rare:a");
    const file = await rotating("person", context);
    const waiting = startCli([...where, "--token-file", file, "lease", "rare:a", "--max-wait", "1m", "--quiet"]);
    await untilWaiting(fleet, 1);
    await eventually(async () => expect((await fleet.agents.listAgents({})).agents).toHaveLength(2));
    await untilExpired(fleet);
    await fleet.release(blocker);
    expect(await waiting.exited).toMatchObject({ code: 0, stderr: "" });
    const task = await dispatch(fleet, {
      requiredCapabilities: ["tool:wiki/findPage"],
      input: { title: "otters" },
      maxWait: { seconds: 30n },
    });
    expect(await getTask(fleet, task, 30n)).toMatchObject({ state: TaskState.SUCCEEDED });
  });

  test("a wait whose token expires for good is an error, and then leaves the queue", async () => {
    const fleet = await boundFleet();
    const wait = ["lease", "rare:a", "--max-wait", "1m", "--wait-for-agent"];
    const env = { CAPROUTE_TOKEN: await signed("person", 4) };
    const { stderr } = await runCli(["--server", server.url, "--namespace", fleet.namespace, ...wait], { env });
    expect(stderr).toContain("TOKEN_EXPIRED");
    await untilWaiting(fleet, 0);
  });

  test("takes a flag over a variable, and names the two settings that clash", async () => {
    const file = newPath();
    put(file, adminToken);
    const run = (env: Record<string, string>, ...flags: string[]) =>
      runCli(["--server", server.url, ...flags, "namespaces"], { env });
    expect(await run({ CAPROUTE_TOKEN: "wrong" }, "--token-file", file)).toMatchObject({ code: 0 });
    expect(await run({ CAPROUTE_TOKEN_FILE: "absent" }, "--token", adminToken)).toMatchObject({ code: 0 });
    const both = await run({ CAPROUTE_TOKEN: adminToken, CAPROUTE_TOKEN_FILE: file });
    expect(both.stderr).toContain("CAPROUTE_TOKEN and CAPROUTE_TOKEN_FILE are both set; unset one");
    const { stderr } = await run({ CAPROUTE_TOKEN_FILE: adminToken });
    expect(stderr).toContain("the file of CAPROUTE_TOKEN_FILE cannot be read (ENOENT)");
    expect(stderr).not.toContain(adminToken);
  });
});
