import { create, fromJson, type JsonObject, mergeFromBinary, toBinary, toJson } from "@bufbuild/protobuf";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ApplyFleetRequestSchema, ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { PreviewChangeRequestSchema } from "../../src/gen/caproute/v1/audit_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { DeliveryOutcome, Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import type { Clients } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { query } from "../support/postgres.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatched, OPENED, post, SECRET } from "../support/webhooks.js";
import { createSchedule, fire, YEARLY } from "./firings.js";

const LISTS = ["schedules", "subscriptions", "connections", "event_types"];
const nightly = { name: "nightly", cron: "0 0 1 1 *", workload: "job:sync", timeout: "60s", input: { a: 1, b: 2 } };
const hub = { name: "hub", provider: "PROVIDER_GITHUB" };
const triage = {
  name: "triage",
  connection: "hub",
  event_type: "github.issues.opened",
  workload: "sync",
  workflow: "flow",
  labels: { zebra: "1", a: "2" },
  filter: { "/repository/full_name": "*", "/action": "opened" },
  input_mapping: { title: { pointer: "/issue/title" }, team: { literal: { zebra: 1, a: 2 } } },
};
const FILE = {
  allow_all: true,
  agents: [{ name: "worker", capabilities: ["job:*"], accepts_tasks: true, capacity: 9 }],
  workloads: [{ flow: "FLOW_JOB", name: "Sync", slug: "sync" }],
  workflows: [{ name: "flow" }],
  event_types: [{ name: "invoice.paid", sample_payload: { id: 1 } }],
  connections: [{ ...hub, secret: SECRET }],
  schedules: [nightly],
  subscriptions: [triage],
};

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ ...WITH_TOKENS, limits: { schedulesPerNamespace: 250 } });
});
afterAll(() => server.close());

async function apply({ admin }: Clients, file: object) {
  const reply = await admin.applyFleet(fromJson(ApplyFleetRequestSchema, file as JsonObject));
  const changed = reply.changes.filter(({ action }) => action !== ChangeAction.UNCHANGED);
  return { ...reply, plan: changed.map(({ action, name, details }) => [ChangeAction[action], name, ...details]) };
}

async function exported({ admin }: Clients) {
  const whole = create(ApplyFleetRequestSchema);
  const warnings: string[] = [];
  for await (const part of admin.exportFleet({})) {
    if (part.fleet) mergeFromBinary(ApplyFleetRequestSchema, whole, toBinary(ApplyFleetRequestSchema, part.fleet));
    warnings.push(...part.warnings);
  }
  return { file: toJson(ApplyFleetRequestSchema, { ...whole, namespace: "" }) as JsonObject, warnings };
}

async function applied(): Promise<Clients> {
  const root = await rootOf(server);
  await apply(root, FILE);
  return root;
}

async function scheduleOf({ triggers }: Clients, scheduleId = "nightly") {
  return (await triggers.getSchedule({ scheduleId })).schedule ?? expect.unreachable();
}

const sql = (text: string, ...values: string[]) => query(server.databaseUrl ?? "", text, values);

test("applying again changes nothing, whoever does it and in whatever order the keys are", async () => {
  const root = await applied();
  const before = await scheduleOf(root);
  const other = await issue(server, root, { role: Role.ADMIN, principal: "ci" });
  expect(await apply(other, { ...FILE, schedules: [{ ...nightly, input: { b: 2, a: 1 } }] })).toMatchObject({
    plan: [],
    warnings: [],
  });
  expect(await scheduleOf(root, "NIGHTLY")).toEqual(before);
});

test("only a change of its times moves a schedule's next run, and none clears how its runs went", async () => {
  const root = await applied();
  const { scheduleId } = await scheduleOf(root);
  await fire(server, root, scheduleId);
  await sql("update schedule set next_time = '2999-05-05Z' where id = $1", scheduleId);
  const { nextTimes } = await scheduleOf(root);
  const { plan } = await apply(root, { schedules: [{ ...nightly, timeout: "90s", input: { a: 3 } }] });
  expect(plan).toEqual([["UPDATED", "nightly", 'terms["timeout"]: "60s" -> "90s"', "input: changed"]]);
  expect(await scheduleOf(root)).toMatchObject({ scheduleId, nextTimes });
  await apply(root, { schedules: [{ ...nightly, cron: "0 0 2 1 *" }] });
  expect((await scheduleOf(root)).nextTimes[0]).not.toEqual(nextTimes[0]);
  expect((await fire(server, root, scheduleId)).outcome).toBe(DeliveryOutcome.SKIPPED);
  expect((await root.triggers.listDeliveries({ triggerId: "nightly" })).deliveries).toHaveLength(2);
});

test("a schedule that has ended stays ended, and fails no apply", async () => {
  const root = await applied();
  const once = { ...nightly, name: "once", start_time: "2020-01-01T00:00:00Z", end_time: "2020-01-01T00:00:00Z" };
  for (const description of ["", "", "changed"]) {
    const { warnings } = await apply(root, { schedules: [{ ...once, description }] });
    expect(warnings).toEqual(["schedules[0] (once): it has ended, and fires nothing more"]);
    expect((await scheduleOf(root, "once")).nextTimes).toEqual([]);
  }
});

test("a file lifts its own pause, and never one that was set by hand, even by a rename", async () => {
  const root = await applied();
  await apply(root, { schedules: [{ ...nightly, paused: true }] });
  expect((await apply(root, FILE)).plan).toEqual([["UPDATED", "nightly", "paused: true -> false"]]);
  await apply(root, { schedules: [{ ...nightly, paused: true }] });
  await root.triggers.setScheduleState({ scheduleId: "nightly", paused: true });
  await root.triggers.setSubscriptionState({ subscriptionId: "triage", paused: true });
  expect(await apply(root, FILE)).toMatchObject({
    plan: [],
    warnings: [expect.stringMatching(/paused by hand/), expect.stringMatching(/paused by hand/)],
  });
  for (const validate_only of [true, false])
    expect(await apply(root, { ...FILE, prune: LISTS, validate_only })).toMatchObject({
      plan: [],
      kept: [{ name: "nightly" }, { name: "triage" }],
    });
  const { kept } = await apply(root, { schedules: [{ ...nightly, name: "renamed" }], prune: ["schedules"] });
  expect(kept[0]?.reason).toContain('it replaces "nightly", which was paused by hand');
  expect((await root.triggers.listSchedules({})).schedules).toMatchObject([{ name: "renamed", paused: true }]);
});

test("a file's triggers outlive the token that applied it, and do not get its principal's authority", async () => {
  const root = await rootOf(server);
  const ci = await issue(server, root, { role: Role.ADMIN, principal: "ci" });
  await apply(ci, FILE);
  expect(await root.tokens.revokeToken({ tokenId: ci.tokenId })).toMatchObject({ stoppedTriggerIds: [] });
  const schedule = await scheduleOf(root);
  expect(schedule).toMatchObject({ blockedReason: "", creator: "ci", principal: "token:fleet", namespaceOwned: true });
  expect((await fire(server, root, schedule.scheduleId)).outcome).toBe(DeliveryOutcome.DISPATCHED);
  const rule = { name: "ci", effect: "EFFECT_ALLOW", principals: ["ci"], capabilities: ["*"], groups: ["*"] };
  const { warnings } = await apply(root, { ...FILE, allow_all: false, rules: [rule] });
  expect(warnings.filter((text) => /^schedules.*no agent can take.*token:fleet/.test(text))).toHaveLength(1);
});

test("a file neither takes over, prunes nor exports what an agent made", async () => {
  const root = await applied();
  const id = await createSchedule(root);
  await sql("update schedule set creator = 'agent:worker', principal = 'agent:worker' where id = $1", id);
  const refusal = await failureOf(apply(root, { schedules: [{ ...nightly, name: id }] }));
  expect(refusal.reason).toBe("TRIGGER_OWNED_BY_AGENT");
  const { file, warnings } = await exported(root);
  expect([file.schedules, warnings]).toMatchObject([[{ name: "nightly" }], [expect.stringContaining(id)]]);
  const { plan } = await apply(root, { prune: LISTS });
  expect(plan.sort()).toEqual(["hub", "invoice.paid", "nightly", "triage"].map((name) => ["DELETED", name]));
  expect((await root.triggers.listSchedules({})).schedules).toMatchObject([{ scheduleId: id }]);
  const statuses = "select id from schedule_status where namespace = (select namespace from schedule where id = $1)";
  expect(await sql(statuses, id)).toEqual([{ id }]);
});

test("a prune keeps what an agent's trigger uses, says why, and does the rest", async () => {
  const root = await applied();
  const { subscription: { subscriptionId: id = "" } = {} } = await root.triggers.createSubscription({
    subscription: { connection: "hub", eventType: "github.push", workload: "Sync" },
  });
  await sql("update subscription set creator = 'agent:worker', event_type = 'invoice.paid' where id = $1", id);
  const file = { prune: [...LISTS, "workloads"] };
  const { plan, kept } = await apply(root, file);
  expect(plan.sort()).toEqual(["nightly", "triage"].map((name) => ["DELETED", name]));
  const reason = expect.stringContaining(`"agent:worker" made the subscription ${id}`);
  expect(kept).toMatchObject(["job:sync", "invoice.paid", "hub"].map((name) => ({ name, reason })));
  await root.triggers.deleteSubscription({ subscriptionId: id });
  expect((await apply(root, file)).plan).toHaveLength(3);
});

test("triggers made by hand export under their ids, apply unchanged, and work in another namespace", async () => {
  const root = await applied();
  const id = await createSchedule(root, { paused: true, delegationScope: {}, maxWait: {}, timeZone: "Asia/Tokyo" });
  await root.triggers.createSubscription({
    subscription: { connection: "hub", eventType: "github.push", workload: "Sync" },
  });
  const { file } = await exported(root);
  expect(file.schedules).toMatchObject([{ name: id }, { name: "nightly", workload: "job:sync" }]);
  expect(await apply(root, file)).toMatchObject({ plan: [], kept: [], warnings: [] });
  const other = await rootOf(server);
  await apply(other, { ...file, connections: FILE.connections });
  expect((await exported(other)).file).toEqual(file);
});

test("a viewer's export shows no input, and cannot erase one", async () => {
  const root = await applied();
  const { file, warnings } = await exported(await issue(server, root, { role: Role.VIEWER }));
  expect([JSON.stringify(file).match(/"input"|"literal"/), warnings.length]).toEqual([null, 2]);
  for (const list of ["schedules", "subscriptions"]) await failureOf(apply(root, { [list]: file[list] }));
});

test("a viewer's preview answers a right guess at an input, a literal, a secret or an etag like a wrong one", async () => {
  const root = await applied();
  const [admin, viewer] = await Promise.all(
    [Role.ADMIN, Role.VIEWER].map((role) => issue(server, root, { role, principal: "ops" })),
  );
  await admin.triggers.createSchedule({ schedule: { ...YEARLY, input: { a: 1 } }, requestId: "once" });
  const { schedule } = await root.triggers.getSchedule({ scheduleId: "nightly" });
  const preview = ({ audit }: Clients, request: object) =>
    audit.previewChange(fromJson(PreviewChangeRequestSchema, request as JsonObject)).then(
      ({ changes, warnings }) => ({
        changes: changes.map(({ action, details }) => [ChangeAction[action], ...details]),
        warnings,
      }),
      String,
    );
  const guesses = (a: number, secret: string, etag?: string) => {
    const schedule = { ...nightly, input: { a, b: 2 } };
    const subscription = {
      ...triage,
      input_mapping: { ...triage.input_mapping, team: { literal: { zebra: a, a: 2 } } },
    };
    const connection = { ...hub, secret };
    const writes = [
      { put_schedule: { schedule } },
      { put_subscription: { subscription } },
      { put_connection: { connection } },
      { update_connection: { connection } },
      { create_schedule: { schedule: { ...YEARLY, input: { a } }, request_id: "once" } },
      { delete_schedule: { schedule_id: "nightly", etag } },
    ];
    const fleet = { schedules: [schedule], subscriptions: [subscription], connections: [connection] };
    return [{ fleet }, ...writes.map((write) => ({ writes: [write] }))];
  };
  const [right, wrong] = [guesses(1, SECRET, schedule?.etag), guesses(3, `${SECRET}2`, "other")];
  for (const [at, guess] of right.entries()) {
    expect(await preview(viewer, guess)).toEqual(await preview(viewer, wrong[at]));
    expect(await preview(admin, guess)).not.toEqual(await preview(admin, wrong[at]));
  }
  expect(await preview(viewer, wrong[0])).toEqual({
    changes: Array(3).fill(["UNCHANGED"]),
    warnings: Array(3).fill(expect.stringContaining("is not compared")),
  });
  // What a viewer can read is still compared.
  const bare = { schedules: [{ ...nightly, input: {} }], subscriptions: [{ ...triage, input_mapping: {} }] };
  expect(await preview(viewer, { fleet: bare })).toEqual({
    changes: [
      ["UPDATED", "input: changed"],
      ["UPDATED", "input_mapping: changed"],
    ],
    warnings: [],
  });
});

test("a trigger stays its creator's until a file changes it, and the plan then says so", async () => {
  const root = await applied();
  const id = await createSchedule(await issue(server, root, { role: Role.ADMIN, principal: "ops" }));
  const entry = { ...YEARLY, name: id, principal: "ops" };
  expect(await apply(root, { schedules: [entry] })).toMatchObject({
    plan: [],
    warnings: [expect.stringMatching(/needs a token of "ops"/)],
  });
  expect((await apply(root, { schedules: [{ ...entry, allow_overlap: true }] })).plan).toEqual([
    ["UPDATED", id, "namespace_owned: false -> true", "allow_overlap: false -> true"],
  ]);
});

test("a connection keeps its secret unless another is given, and nothing shows either", async () => {
  const root = await applied();
  const kept = await apply(root, { connections: [{ ...hub, allowed_principals: ["team:*"] }] });
  const { connection } = await root.triggers.getConnection({ connectionName: "hub" });
  expect((await post(server.url + connection?.webhookPath, OPENED)).status).toBe(200);
  expect(await dispatched(root)).toHaveLength(1);
  const changed = await apply(root, {
    connections: [{ ...hub, allowed_principals: ["team:*"], secret: `${SECRET}2` }],
  });
  expect(changed.plan).toEqual([["UPDATED", "hub", "secret: changed"]]);
  const missing = await failureOf(apply(root, { connections: [{ ...hub, name: "new", secret_env: SECRET }] }));
  expect(missing.message).toContain('connections[0].secret is missing, and connection "new" has no stored one');
  const record = (await root.audit.listDecisions({})).decisions.flatMap(({ change }) => change ?? []);
  expect(new Set(record.map(({ kind }) => kind))).toContain("event_type");
  expect(JSON.stringify([kept.plan, missing.message, record, await exported(root)])).not.toContain(SECRET.slice(6, 30));
});

let unchanging: Promise<Clients> | undefined;
test.each([
  [{ schedules: [nightly, { ...nightly, name: "Nightly" }] }, 'schedules[1].name "nightly" is also that of'],
  [{ schedules: [{ ...nightly, name: "" }] }, "schedules[0].name is empty"],
  [{ schedules: [{ ...nightly, cron: "soon" }] }, "schedules[0].cron"],
  [{ schedules: [{ ...nightly, workload: "job:none" }] }, 'schedules[0].workload "job:none" is not in'],
  [{ schedules: [{ ...nightly, workflow: "none" }] }, 'schedules[0].workflow "none" is not in'],
  [{ subscriptions: [{ ...triage, connection: "none" }] }, 'subscriptions[0].connection "none" does not exist'],
  [{ subscriptions: [{ ...triage, principal: "app:x" }] }, 'is not allowed to "app:x"'],
  [{ subscriptions: [{ ...triage, event_type: "issues.opened" }] }, 'did you mean "github.issues.opened"'],
  [{ subscriptions: [{ ...triage, event_type: "invoice.paid" }] }, "subscriptions[0].event_type"],
  [{ event_types: [{ name: "github.push" }] }, 'event_types[0].name "github.push" is built in'],
  [{ connections: [], prune: ["connections"] }, "has 1 subscription, such as triage"],
])("a bad entry is refused by its place: %#", async (file, words) => {
  unchanging ??= applied();
  expect((await failureOf(apply(await unchanging, file))).message).toContain(words);
});

test("a pin may come before its agent, and what broke around a trigger fails no later apply", async () => {
  const root = await applied();
  const { warnings } = await apply(root, { schedules: [{ ...nightly, agent: "later" }] });
  expect(warnings).toEqual([expect.stringContaining('agent "later" does not exist yet')]);
  const pruned = await apply(root, { subscriptions: [triage], prune: ["workflows"] });
  expect(pruned.warnings).toEqual([expect.stringContaining('"flow" is not in')]);
  expect(await apply(root, { subscriptions: [triage] })).toMatchObject({
    plan: [],
    warnings: [expect.stringMatching(/"flow" is not in/)],
  });
});

test("the limit of schedules counts what is left after pruning", async () => {
  const root = await applied();
  const many = (prefix: string) => Array.from({ length: 250 }, (_, at) => ({ ...nightly, name: prefix + at }));
  expect((await failureOf(apply(root, { schedules: many("a") }))).reason).toBe("SCHEDULE_LIMIT");
  expect((await apply(root, { schedules: many("a"), prune: ["schedules"] })).plan).toHaveLength(251);
});

const PUTS = {
  schedule: { name: "x", ...YEARLY },
  subscription: { name: "x", connection: "hub", eventType: "github.push", requiredCapabilities: ["job:a"] },
  connection: { name: "x", provider: Provider.GITHUB, secret: SECRET },
  eventType: { name: "x" },
};

test.each(Object.entries(PUTS))("a Put of a %s takes create_only and an etag", async (kind, fields) => {
  const { triggers } = await applied();
  const call = (verb, request) => triggers[verb + kind[0]?.toUpperCase() + kind.slice(1)](request);
  const put = async (more, createOnly = false) =>
    (await call("put", { [kind]: { ...fields, ...more }, createOnly }))[kind];
  const named = { [`${kind}Id`]: "x", [`${kind}Name`]: "x" };
  const { etag } = await put({}, true);
  expect((await failureOf(put({}, true))).reason).toBe("NAME_TAKEN");
  const changed = await put({ etag, description: "new", allowedPrincipals: ["a"] });
  expect((await call("get", named))[kind]).toEqual(changed);
  expect((await failureOf(put({ etag }))).reason).toBe("ETAG_MISMATCH");
  expect((await failureOf(call("delete", { ...named, etag }))).reason).toBe("ETAG_MISMATCH");
  await call("delete", { ...named, etag: changed.etag });
  expect((await failureOf(put({ etag: changed.etag }))).reason).toBe("ETAG_MISMATCH");
});

test("a Put lifts a Put's pause, which a file does not", async () => {
  const root = await applied();
  const put = async (paused: boolean) =>
    (await root.triggers.putSchedule({ schedule: { ...PUTS.schedule, paused } })).schedule;
  await put(true);
  expect((await apply(root, { schedules: [PUTS.schedule] })).plan).toEqual([]);
  expect(await put(false)).toMatchObject({ paused: false });
  expect((await failureOf(createSchedule(root, { name: "X" }))).reason).toBe("NAME_TAKEN");
});

test("an export leaves out the slugs that would make it too large to apply, and warns if it still is", async () => {
  const small = await startTestServer({ ...WITH_TOKENS, limits: { messageBytes: 64 * 1_024 } });
  onTestFinished(small.close);
  const root = await rootOf(small);
  const jobs = (prefix: string) =>
    Array.from({ length: 200 }, (_, at) => ({ flow: "FLOW_JOB", name: `${prefix}${at}`.padEnd(170, "x") }));
  await apply(root, { agents: FILE.agents, workloads: jobs("a") });
  const { file, warnings } = await exported(root);
  expect([warnings, (await apply(root, file)).plan]).toEqual([[], []]);
  await apply(root, { workloads: jobs("b") });
  expect((await exported(root)).warnings).toEqual([expect.stringContaining("--message-bytes")]);
});
