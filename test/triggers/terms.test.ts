import { afterAll, beforeAll, expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { DeliveryOutcome } from "../../src/gen/caproute/v1/trigger_pb.js";
import { issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { connectGithub, openBuilder } from "../mcp/session.js";
import type { Clients } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatch, putWorker } from "../support/tasks.js";
import { createSchedule, fire, YEARLY } from "./firings.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

const withPostgres = test.runIf(requiresPostgres());
const ISSUES = { connection: "hub", eventType: "github.issues.opened", requiredCapabilities: ["job:a"] };
const TERMS = {
  timeout: { seconds: 90n },
  maxAttempts: 3,
  initialBackoff: { seconds: 2n },
  maxBackoff: { seconds: 7n },
  ttl: { seconds: 45n },
  maxWait: { seconds: 0n },
  waitForAgent: true,
  priority: 4,
  labels: { team: "a" },
  delegationScope: { capabilities: [] },
  preferredAgents: ["w"],
  excludedAgents: ["other"],
  executor: "cloud",
  workflow: "locked",
  costs: { tokens: 2.5 },
  affinityKey: "Chat 1",
};

async function setUp() {
  const fleet = await rootOf(server);
  await putWorker(fleet, "w", { capacity: 9 });
  await putWorker(fleet, "other");
  await fleet.admin.applyFleet({ executors: [{ name: "cloud" }], workflows: [{ name: "locked", lockedAgent: "w" }] });
  return { fleet, send: await connectGithub(server, fleet, "hub", ["*"]) };
}

/** Creates each kind of trigger, under its name in the paths of fields. */
function creations({ triggers }: Clients, requestId = "") {
  return Object.entries({
    schedule: (fields: object): Promise<object> =>
      triggers.createSchedule({ requestId: requestId && "s", schedule: { ...YEARLY, ...fields } }),
    subscription: (fields: object): Promise<object> =>
      triggers.createSubscription({ requestId, subscription: { ...ISSUES, ...fields } }),
  });
}

withPostgres("both kinds list their terms, and make the task that a Dispatch with them makes", async () => {
  const { fleet, send } = await setUp();
  for (const [, create] of creations(fleet)) await create(TERMS);
  const { schedules } = await fleet.triggers.listSchedules({});
  const { subscriptions } = await fleet.triggers.listSubscriptions({});
  expect([...schedules, ...subscriptions]).toMatchObject([TERMS, TERMS]);
  await dispatch(fleet, TERMS);
  await fire(server, fleet, schedules[0]?.scheduleId);
  await send({ action: "opened" });
  const [direct, ...fired] = await query(
    server.databaseUrl ?? "",
    `select state, route, ttl, max_wait, wait_for_agent, max_attempts, backoff, terms->'labels' as labels,
      terms - 'labels' - 'taskId' - 'scheduleId' as terms from task where namespace = $1 order by id`,
    [fleet.namespace],
  );
  const ids = [schedules[0]?.scheduleId, subscriptions[0]?.subscriptionId];
  expect(direct).toMatchObject({ state: "RUNNING", route: { pin: "w" }, terms: { timeout: 90_000 } });
  expect(fired).toEqual(ids.map((trigger) => ({ ...direct, labels: { team: "a", trigger } })));
});

withPostgres("a trigger's tasks have its creator's share, and a retry keeps their costs and key", async () => {
  const { fleet } = await setUp();
  const heavy = await issue(server, fleet, { role: Role.ADMIN, share: 3 });
  const stated = { costs: TERMS.costs, affinityKey: TERMS.affinityKey };
  const { schedule } = await heavy.triggers.createSchedule({ schedule: { ...YEARLY, ...stated } });
  const { taskId } = await fire(server, fleet, schedule?.scheduleId);
  const shares = await query(server.databaseUrl ?? "", "select terms->'share' as share from task where id = $1", [
    taskId,
  ]);
  expect(shares).toEqual([{ share: 3 }]);
  await fleet.tasks.cancelTask({ taskId });
  expect((await fleet.tasks.retryTask({ taskId })).task?.route).toMatchObject(stated);
});

test("a bad term is refused with its path", async () => {
  const { fleet } = await setUp();
  const limited = await issue(server, fleet, { role: Role.ADMIN, maxPriority: 3 });
  const bad: [string, object][] = [
    ["timeout", { timeout: { seconds: 0n } }],
    ["max_attempts", { maxAttempts: 101 }],
    ["max_backoff", { initialBackoff: { seconds: 9n }, maxBackoff: { seconds: 1n } }],
    ["ttl", { ttl: { seconds: 0n } }],
    ["max_wait", { maxWait: { seconds: -1n } }],
    ["priority", { priority: 4 }],
    ["labels", { labels: { trigger: "mine" } }],
    ["labels", { labels: Object.fromEntries(Array.from({ length: 32 }, (_, at) => [at, ""])) }],
    ['labels["a"]', { labels: { a: "x".repeat(256) } }],
    ["delegation_scope.capabilities[0]", { delegationScope: { capabilities: [""] } }],
    ["preferred_agents[0]", { preferredAgents: ["*"] }],
    ["excluded_agents[0]", { excludedAgents: [""] }],
    ['costs["tokens"]', { costs: { tokens: -1 } }],
    ["affinity_key", { affinityKey: "k".repeat(256) }],
    ["executor", { executor: "nowhere" }],
    ["workflow", { workflow: "none" }],
    ["workflow", { workflow: "locked", agent: "other" }],
  ];
  for (const [kind, create] of creations(limited))
    for (const [path, fields] of bad) expect((await failureOf(create(fields))).message).toContain(`${kind}.${path} `);
});

test("a repeated request_id must state the same terms", async () => {
  const { fleet } = await setUp();
  for (const [kind, create] of creations(fleet, "once")) {
    const first = Reflect.get(await create(TERMS), kind);
    expect(await create({ ...TERMS, executor: "CLOUD" })).toMatchObject({ [kind]: first });
    for (const term of Object.keys(TERMS)) {
      const { reason, message } = await failureOf(create({ ...TERMS, [term]: undefined }));
      expect(reason).toBe("REQUEST_ID_REUSED");
      expect(message.replaceAll("_", "")).toContain(`value of ${term.toLowerCase()};`);
    }
  }
});

withPostgres("the creator's max_priority is checked at each firing", async () => {
  const { fleet } = await setUp();
  const creator = await issue(server, fleet, { role: Role.ADMIN, maxPriority: 4 });
  const scheduleId = await createSchedule(creator, { priority: 4 });
  await query(server.databaseUrl ?? "", "update token set max_priority = 1 where id = $1", [creator.tokenId]);
  const refused = { outcome: DeliveryOutcome.FAILED, error: expect.stringContaining("at most 1") };
  expect(await fire(server, fleet, scheduleId)).toMatchObject(refused);
});

test("previews and drift follow a trigger's exclusions and its workflow's lock", async () => {
  const { fleet } = await setUp();
  await createSchedule(fleet);
  const lost = [
    { work: { triggerId: await createSchedule(fleet, { excludedAgents: ["other"] }) } },
    { work: { triggerId: await createSchedule(fleet, { workflow: "locked" }), route: { agent: "w" } } },
  ];
  expect((await fleet.audit.previewChange({ deleteAgents: ["w"] })).lostRoutes).toMatchObject(lost);
  await fleet.agents.deleteAgent({ agentName: "w" });
  expect((await fleet.audit.getDrift({})).brokenRoutes).toMatchObject(lost);
});

withPostgres("an agent's terms are shown for approval, and take its work nowhere else", async () => {
  const { fleet } = await setUp();
  const builder = await openBuilder(server, fleet, "w");
  const yearly = { cron: YEARLY.cron, required_capabilities: ["job:a"] };
  for (const [values, cause] of [
    [{ priority: 1 }, "PRIORITY_NOT_ALLOWED"],
    [{ executor: "cloud" }, "executor"],
    [{ workflow: "locked" }, "workflow"],
    [{ timeout: "5m" }, 'such as "90s"'],
  ] as const)
    await expect(builder.ask("create_schedule", { ...yearly, ...values })).rejects.toThrow(cause);
  const { summary } = await builder.approved("create_schedule", {
    ...{ ...yearly, timeout: "90s", max_attempts: 3, max_backoff: "7s", ttl: "45s", max_wait: "5s", priority: -1 },
    ...{ labels: { team: "a" }, delegation_scope: { capabilities: ["tool:*"] }, preferred_agents: ["other"] },
  });
  for (const shown of [
    "3 attempts of at most 90 s",
    "1 s to 7 s",
    "45 s",
    "for 5 s",
    "priority -1",
    '{"team":"a"}',
    "tool:*",
    '"other"',
  ])
    expect(summary.join("\n")).toContain(shown);
  const { taskId } = await fire(server, fleet, (await fleet.triggers.listSchedules({})).schedules[0]?.scheduleId);
  expect((await fleet.tasks.getTask({ taskId })).task).toMatchObject({
    selectedAgent: "w",
    maxAttempts: 3,
    priority: -1,
  });
});
