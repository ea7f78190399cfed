import { randomBytes } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { Code } from "@connectrpc/connect";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ApprovalState } from "../../src/gen/caproute/v1/approval_pb.js";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { LeaseState, Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { openBuilder } from "../mcp/session.js";
import { connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf, pagesOf } from "../support/fleet.js";
import { hasPostgres, query } from "../support/postgres.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { cancel, dispatch, fail, getTask, putWorker, succeed } from "../support/tasks.js";
import { eventually, queue } from "../support/waits.js";
import { SECRET } from "../support/webhooks.js";
import { createSchedule, fire } from "../triggers/firings.js";
import { gistOf, watcher } from "./watcher.js";

const ALLOW = { effect: Effect.ALLOW, principals: ["*"], capabilities: ["*"], groups: ["*"] };
const END = "workflow CREATED end";

/** Makes a change that every role sees, after which nothing earlier can still come. */
const end = ({ catalog }: Fleet) => catalog.putWorkflow({ workflow: { name: "end" } });

function skip(millis: number): void {
  const now = performance.now.bind(performance);
  const spy = vi.spyOn(performance, "now").mockImplementation(() => now() + millis);
  onTestFinished(() => spy.mockRestore());
}

describe.skipIf(!hasPostgres())("on two replicas", () => {
  let [one, other]: TestServer[] = [];
  const sql = (text: string, ...values: unknown[]) => query(one.databaseUrl, text, values);
  const onOther = ({ namespace }: Fleet) =>
    fleetOf(connect(other, { namespace, token: ADMIN_TOKEN, protocol: "grpc" }));

  beforeAll(async () => {
    one = await startTestServer(WITH_TOKENS);
    other = await startTestServer({ ...WITH_TOKENS, databaseUrl: one.databaseUrl });
  });
  afterAll(() => Promise.all([one.close(), other.close()]));

  test("every kind of configuration is told in order, as its list shows it, and with who changed it", async () => {
    const root = await rootOf(one);
    const watch = await watcher(onOther(root));
    await root.admin.putNamespace({ allowAll: true, defaultAgent: "g" });
    await root.put("a", ["job:*"], { group: "g", acceptsTasks: true });
    await root.agents.setAgentState({ agentName: "g", draining: true });
    await root.policy.putRule({ rule: { name: "r", ...ALLOW } });
    await root.policy.putQuota({ quota: { name: "q", limit: 1 } });
    await root.policy.putPreference({ preference: { name: "p", tiers: [{ targets: [{ group: "g" }] }] } });
    await root.catalog.putExecutor({ executor: { name: "e" } });
    const { workload } = await root.catalog.createWorkload({ workload: { flow: Flow.ACTION, name: "Do" } });
    const scheduleId = await createSchedule(root);
    await root.triggers.setScheduleState({ scheduleId, paused: true });
    const { connection } = await root.triggers.createConnection({
      connection: { name: "c", provider: Provider.STANDARD_WEBHOOKS, secret: SECRET },
    });
    await root.triggers.putEventType({ eventType: { name: "order.paid", samplePayload: { id: 1 } } });
    const { tokenId } = await root.tokens.createToken({ role: Role.VIEWER });
    await root.admin.applyFleet({ validateOnly: true, workflows: [{ name: "only-tried" }] });
    await failureOf(root.admin.applyFleet({ workflows: [{ name: "undone" }], agentStates: [{ agentName: "nobody" }] }));
    await root.policy.putRule({ rule: { name: "r", ...ALLOW } });
    await root.policy.deleteRule({ ruleName: "r" });
    await end(root);

    const changes = await watch.until(END);
    expect(changes.map(gistOf)).toEqual([
      `namespace UPDATED ${root.namespace}`,
      "agent CREATED a",
      "agent UPDATED a",
      "state CREATED g",
      "rule CREATED r",
      "quota CREATED q",
      "preference CREATED p",
      "executor CREATED e",
      `workload CREATED ${workload?.workloadId}`,
      `schedule CREATED ${scheduleId}`,
      `schedule UPDATED ${scheduleId}`,
      "connection CREATED c",
      "event_type CREATED order.paid",
      `token CREATED ${tokenId}`,
      "rule DELETED r",
    ]);
    expect(new Set(changes.map(({ actor }) => actor))).toEqual(new Set(["token:admin"]));
    const last = (kind: string) => changes.findLast((change) => change.kind === kind)?.resource.value;
    expect(changes[1]?.resource.value).toMatchObject({ draining: false });
    expect(last("agent")).toEqual((await root.agents.listAgents({})).agents[0]);
    expect(last("schedule")).toEqual((await root.triggers.getSchedule({ scheduleId })).schedule);
    expect(last("connection")).toEqual(connection);
    expect(last("token")).toEqual((await root.tokens.listTokens({})).tokens[0]);
    const [{ secret, hash }] = await sql(
      "select secret, hash from connection join token using (namespace) where namespace = $1",
      root.namespace,
    );
    const log = JSON.stringify(await sql("select notices from watch_log where namespace = $1", root.namespace));
    for (const text of [secret, hash]) expect(log).not.toContain(text);
  });

  test("a lease and a task read as they were at each change, whether that is seen at once or later", async () => {
    const root = await rootOf(one);
    await putWorker(root);
    const live = await watcher(root, { kinds: ["lease", "task", "waiter"] });
    const held = await root.grant("job:a");
    const states = { lease: [await root.getLease(held)], task: [] };
    const task = await dispatch(root, { maxAttempts: 2, input: { private: true }, initialBackoff: { nanos: 1e6 } });
    await root.routing.renew({ leaseId: held.leaseId, ttl: { seconds: 99n } });
    states.lease.push(await root.getLease(held));
    await root.release(held);
    states.lease.push(await root.getLease(held));
    for (const attempt of [1, 2]) {
      const running = await vi.waitUntil(async () => {
        const now = await getTask(root, task);
        return now.attempts.length === attempt && now.state === TaskState.RUNNING && now;
      });
      states.task.push(running);
      await fail(root, running, `broke ${attempt}`);
    }
    states.task.push(await getTask(root, task));
    await end(root);

    const later = await watcher(onOther(root), { after: live.cursor });
    const replayed = await later.until(END);
    for (const changes of [replayed, await live.take(replayed.length)]) {
      const of = (kind: string, name: string) => changes.filter((each) => each.kind === kind && each.name === name);
      expect(of("lease", held.leaseId).map(({ resource }) => resource.value)).toEqual(states.lease);
      const tasks = of("task", task.taskId).map(({ resource }) => resource.value);
      expect(tasks.map(({ state }) => TaskState[state]).join()).toMatch(/^QUEUED,RUNNING,(QUEUED,)+RUNNING,FAILED$/);
      expect(tasks.filter(({ state }) => state !== TaskState.QUEUED)).toEqual(
        states.task.map(({ input: _, ...rest }) => rest),
      );
      expect(tasks[2]).toMatchObject({ attempts: [{ error: "broke 1" }], error: "", leaseId: "" });
      const waits = of("waiter", task.taskId);
      expect(waits[0]?.resource.value).toMatchObject({
        taskId: task.taskId,
        route: { requiredCapabilities: ["job:a"] },
      });
      expect(waits.map(gistOf).at(-1)).toContain("DELETED");
    }
  });

  test("ejections, deliveries and approvals are told", async () => {
    const root = await rootOf(one);
    await putWorker(root, "bad");
    await putWorker(root, "good");
    const watch = await watcher(root, { kinds: ["ejection", "delivery", "approval", "workflow"] });
    await root.release(await root.grant("job:a", { agent: "good" }));
    for (let n = 0; n < 20 && !(await root.agents.getAgent({ agentName: "bad" })).agent?.ejections.length; n++) {
      const { leaseId } = await root.grant("job:a", { agent: "bad" });
      await root.routing.release({ leaseId, result: Result.FAILED });
    }
    await root.agents.readmitAgent({ agentName: "bad" });
    const delivery = await fire(one, root, await createSchedule(root));
    const { ask } = await openBuilder(one, root, "good");
    const { approval_id: approvalId } = await ask("create_schedule", {
      cron: "0 0 1 1 *",
      required_capabilities: ["job:a"],
    });
    await root.approvals.decideApproval({ approvalId, approve: false });
    await end(root);

    const changes = await watch.until(END);
    expect(changes.map(gistOf)).toEqual([
      expect.stringMatching(/^ejection CREATED bad job:\*/),
      expect.stringMatching(/^ejection DELETED bad job:\*/),
      `delivery CREATED ${delivery.deliveryId}`,
      `approval CREATED ${approvalId}`,
      `approval UPDATED ${approvalId}`,
    ]);
    expect(changes[2]?.resource.value).toEqual(delivery);
    expect(changes[4]?.resource.value).toMatchObject({ state: ApprovalState.DENIED });
  });

  test("a watch resumes on another replica after any change of a large commit, with no gap or repeat", async () => {
    const root = await rootOf(one);
    const watch = await watcher(root);
    const names = Array.from({ length: 700 }, (_, n) => `agent-${n}`);
    await root.admin.applyFleet({ agents: names.map((name) => ({ name, capabilities: ["job:*"] })) });
    await root.release(await root.grant("job:a"));
    await end(root);
    const all = await watch.until(END);
    expect(all.map(({ name }) => name).slice(0, -2)).toEqual(names);
    expect(new Set(all.map(({ cursor }) => cursor)).size).toBe(all.length);
    for (const at of [0, 255, 256, 300, 698, 699, 700]) {
      const after = all[at]?.cursor;
      const rest = all.slice(at + 1).map(gistOf);
      expect((await (await watcher(onOther(root), { after })).until(END)).map(gistOf)).toEqual(rest);
      const few = await watcher(root, { after, kinds: ["agent", "workflow"] });
      expect((await few.until(END)).map(gistOf)).toEqual(rest.filter((gist) => gist.startsWith("agent")));
    }
  });

  test("watchers that join while both replicas write all see one order", async () => {
    const root = await rootOf(one);
    await root.put("a", ["job:*"], { capacity: 99 });
    const { cursor: after } = await root.agents.listAgents({});
    const watching = [];
    await Promise.all(
      [root, onOther(root)].map(async (fleet, side) => {
        for (let n = 0; n < 30; n++) {
          if (n % 10 === 0) watching.push(watcher(fleet, { after }).then((watch) => watch.until(END)));
          await fleet.release(await fleet.grant("job:a"));
          await fleet.catalog.putWorkflow({ workflow: { name: `w-${side}-${n}` } });
        }
      }),
    );
    await end(root);
    const [first, ...others] = await Promise.all(watching);
    expect(new Set(first.map(gistOf)).size).toBe(180);
    expect(first).toHaveLength(180);
    for (const changes of others) expect(changes).toEqual(first);
  });

  test("a watch from any page of a list misses no change to an earlier page, and repeats none from before", async () => {
    const root = await rootOf(one);
    for (const name of ["b", "c", "d"]) await root.catalog.putWorkflow({ workflow: { name } });
    const pages = await pagesOf(async (pageToken) => {
      const page = await root.catalog.listWorkflows({ pageSize: 2, pageToken });
      if (pageToken === "") await root.catalog.putWorkflow({ workflow: { name: "a" } });
      return page;
    });
    expect(await (await watcher(onOther(root), { after: pages[1]?.cursor })).gists(1)).toEqual(["workflow CREATED a"]);
  });

  test("a cursor that is too old, or from another history, is out of range; one that nothing follows never is", async () => {
    const root = await rootOf(one);
    const refusal = (after: string, fleet = root) => failureOf(watcher(fleet, { after }));
    const age = (minutes: number) =>
      sql(
        "update watch_log set create_time = now() - make_interval(mins => $2) where namespace = $1",
        root.namespace,
        minutes,
      );
    const { cursor: old } = await root.policy.listRules({});
    await end(root);
    await age(60);
    const [{ cursor: last }] = await (await watcher(root, { after: old })).take(1);
    const tooOld = { code: Code.OutOfRange, reason: "CURSOR_TOO_OLD", message: expect.stringContaining("list again") };
    await age(62);
    expect(await refusal(old)).toMatchObject(tooOld);
    await sql("delete from watch_log where namespace = $1", root.namespace);
    expect(await refusal(old)).toMatchObject(tooOld);
    const watch = await watcher(root, { after: last });

    await root.catalog.putWorkflow({ workflow: { name: "lost" } });
    const [{ cursor: lost }] = await watch.take(1);
    const foreign = { code: Code.OutOfRange, reason: "CURSOR_NOT_IN_HISTORY" };
    // As after a failover, when the standby has made another commit of that revision, and more.
    await root.catalog.putWorkflow({ workflow: { name: "later" } });
    await sql("update watch_log set previous_turn = 'standby' where namespace = $1", root.namespace);
    expect(await refusal(lost)).toMatchObject(foreign);
    expect(await refusal(lost, await rootOf(one))).toMatchObject(foreign);
    expect(await refusal("yesterday")).toMatchObject({ code: Code.InvalidArgument, metadata: { field: "after" } });
  });

  test("a watcher sees only what it could read, and its stream ends with its token", async () => {
    const root = await rootOf(one);
    await putWorker(root);
    const [mine, theirs] = await Promise.all(
      ["user:me", "user:them"].map((principal) => issue(one, root, { role: Role.CALLER, principal })),
    );
    const viewer = await issue(one, root, { role: Role.VIEWER });
    const agent = await issue(one, root, { role: Role.AGENT, principal: "agent:elsewhere" });
    const [caller, viewing, unrelated] = await Promise.all([mine, viewer, agent].map((holder) => watcher(holder)));
    const held = await theirs.grant("job:a");
    const { answer } = await queue(theirs, "job:a");
    await cancel(theirs, await dispatch(theirs));
    await theirs.release(held);
    await theirs.release(await answer);
    await root.policy.putRule({ rule: { name: "r", ...ALLOW } });
    await root.tokens.createToken({ role: Role.VIEWER });
    const task = await dispatch(mine, { input: { text: "private" } });
    await succeed(root, task, { text: "private" });
    await end(root);

    const own = await caller.until(END);
    expect(new Set(own.map(({ name }) => name))).toEqual(new Set([task.taskId, task.leaseId]));
    expect(await unrelated.until(END)).toEqual([]);
    const viewed = await viewing.until(END);
    expect(new Set(viewed.map(({ kind }) => kind))).toEqual(new Set(["lease", "waiter", "task", "rule"]));
    expect(JSON.stringify([own, viewed], (_, value) => (typeof value === "bigint" ? 0 : value))).not.toContain(
      "private",
    );
    expect(await failureOf(watcher(mine, { kinds: ["rule"] }))).toMatchObject({ reason: "ROLE_NOT_ALLOWED" });
    expect(await failureOf(watcher(root, { kinds: ["rules"] }))).toMatchObject({ metadata: { field: "kinds[0]" } });
    await root.tokens.revokeToken({ tokenId: mine.tokenId });
    expect(await failureOf(caller.take(1))).toMatchObject({ reason: "TOKEN_REVOKED" });
  });

  /** Makes the server take that much time to have passed. */
  test("the cursor of a watcher that nothing concerns moves on", async () => {
    const root = await rootOf(one);
    await root.put("a", ["job:*"]);
    const watch = await watcher(root, { kinds: ["rule"] });
    await root.release(await root.grant("job:a"));
    const { cursor } = await root.policy.listRules({});
    expect(await watch.message()).toMatchObject({ changes: [], cursor });
  });

  test("a watcher that stops reading is cut off, and resumes where it was", async () => {
    const root = await rootOf(one);
    const watch = await watcher(onOther(root), { kinds: ["agent", "workflow"] });
    const capabilities = Array.from({ length: 200 }, (_, n) => `job:${"x".repeat(200)}${n}`);
    const agents = Array.from({ length: 20 }, (_, n) => ({ name: `agent-${n}`, capabilities }));
    await root.admin.applyFleet({ agents });
    await end(root);
    await (await watcher(onOther(root), { after: watch.cursor })).until(END);
    skip(11_000);
    const seen = [];
    const reading = (async () => {
      for (;;) seen.push(...(await watch.message()).changes);
    })();
    expect(await failureOf(reading)).toMatchObject({ code: Code.ResourceExhausted, reason: "WATCHER_TOO_SLOW" });
    const rest = await (await watcher(root, { after: seen.at(-1).cursor })).until(END);
    expect([...seen, ...rest].map(({ name }) => name)).toEqual(agents.map(({ name }) => name));
  });
});

test.each(["grpc", "connect"] as const)("a watcher that never reads loses its place, over %s", async (protocol) => {
  const server = await startTestServer({ ...WITH_TOKENS, limits: { waitingCalls: 1 } });
  onTestFinished(() => server.close());
  const root = await rootOf(server);
  const { token } = await issue(server, root, { role: Role.VIEWER, principal: "user:a" });
  const viewer = () => connect(server, { token, protocol });
  const sockets = [];
  const keep = ({ socket }) => sockets.push(socket);
  subscribe("http.server.request.start", keep);
  const deaf = await watcher(viewer()).finally(() => unsubscribe("http.server.request.start", keep));
  expect((await failureOf(watcher(viewer()))).reason).toBe("OVERLOADED");
  const capabilities = Array.from({ length: 200 }, (_, n) => `job:${randomBytes(100).toString("hex")}${n}`);
  const agents = Array.from({ length: 25 }, (_, n) => ({ name: `a-${n}`, group: "a", capabilities }));
  await root.admin.applyFleet({ agents });
  if (protocol === "grpc") await (await watcher(root, { after: deaf.cursor })).take(25);
  else {
    // Each switch tells of a megabyte of agents, and the kernel takes several.
    for (let n = 0; n < 12; n++) await root.agents.setAgentState({ agentName: "a", draining: n % 2 === 0 });
    await vi.waitUntil(() => sockets[0].writableLength > 0, 20_000);
  }
  skip(31_000);
  await root.put("late", ["job:a"]);
  await eventually(() => watcher(viewer()));
  if (protocol === "grpc") expect((await failureOf(deaf.until(END))).message).toContain("ENHANCE_YOUR_CALM");
  else expect(sockets[0].destroyed).toBe(true);
});

test("the manual's example follows a fleet on the embedded database, until the server stops", async () => {
  const server = await startTestServer({ database: "embedded" });
  const fleet = fleetOf(await freshNamespace(server));
  await fleet.put("early", ["job:*"]);
  const [, code] =
    /With a generated client.*?```js\n(.*?)```/s.exec(
      readFileSync(new URL("../../docs/reference/telemetry.md", import.meta.url), "utf8"),
    ) ?? [];
  const lines: string[] = [];
  const running = failureOf(
    new (async () => {}).constructor("client", "console", code)(fleet, { log: (line) => lines.push(line) }),
  );
  await vi.waitUntil(() => lines.length > 0, 5_000);
  const watch = await watcher(fleet, { kinds: ["lease"] });
  await fleet.release(await fleet.grant("job:a"));
  expect((await watch.take(2)).map(({ resource }) => resource.value.state)).toEqual([
    LeaseState.ACTIVE,
    LeaseState.RELEASED,
  ]);
  await fleet.put("late", ["job:*"]);
  await fleet.agents.deleteAgent({ agentName: "early" });
  await vi.waitUntil(() => lines.at(-1) === "late", 5_000);
  await server.close();
  expect(await running).toMatchObject({ reason: "SHUTTING_DOWN" });
});
