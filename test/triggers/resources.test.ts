import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import type { Clients } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { YEARLY } from "./firings.js";

const PRIVATE = "only-for-admins";
const hub = { name: "hub", provider: Provider.GITHUB, secret: PRIVATE };
const literal = { source: { case: "literal", value: { kind: { case: "stringValue", value: PRIVATE } } } } as const;

type Tagged = { readonly etag: string } | undefined;

interface Specimen {
  readonly kind: string;
  /** Resolves to its key, and to what the reply held. */
  create(triggers: Clients["triggers"]): Promise<[string, Tagged]>;
  get(triggers: Clients["triggers"], key: string): Promise<Tagged>;
  list(triggers: Clients["triggers"]): Promise<Tagged[]>;
  change(triggers: Clients["triggers"], key: string, etag?: string): Promise<Tagged>;
  delete(triggers: Clients["triggers"], key: string, etag?: string): Promise<unknown>;
}

const SPECIMENS: Specimen[] = [
  {
    kind: "connection",
    create: async (triggers) => [hub.name, (await triggers.createConnection({ connection: hub })).connection],
    get: async (triggers, connectionName) => (await triggers.getConnection({ connectionName })).connection,
    list: async (triggers) => (await triggers.listConnections({})).connections,
    change: async (triggers, name, etag) =>
      (await triggers.updateConnection({ connection: { name, secret: `${PRIVATE}-2`, etag } })).connection,
    delete: (triggers, connectionName, etag) => triggers.deleteConnection({ connectionName, etag }),
  },
  {
    kind: "schedule",
    async create(triggers) {
      const fields = {
        ...YEARLY,
        input: { key: PRIVATE },
        labels: { z: "1", a: "2" },
        endTime: { seconds: 9n ** 10n },
      };
      const { schedule } = await triggers.createSchedule({ schedule: fields });
      return [schedule?.scheduleId ?? "", schedule];
    },
    get: async (triggers, scheduleId) => (await triggers.getSchedule({ scheduleId })).schedule,
    list: async (triggers) => (await triggers.listSchedules({})).schedules,
    change: async (triggers, scheduleId, etag) =>
      (await triggers.setScheduleState({ scheduleId, paused: true, etag })).schedule,
    delete: (triggers, scheduleId, etag) => triggers.deleteSchedule({ scheduleId, etag }),
  },
  {
    kind: "subscription",
    async create(triggers) {
      await triggers.createConnection({ connection: hub });
      const source = { connection: "hub", eventType: "github.push", inputMapping: { literal } };
      const { subscription } = await triggers.createSubscription({
        subscription: { ...source, requiredCapabilities: ["job:a"] },
      });
      return [subscription?.subscriptionId ?? "", subscription];
    },
    get: async (triggers, subscriptionId) => (await triggers.getSubscription({ subscriptionId })).subscription,
    list: async (triggers) => (await triggers.listSubscriptions({})).subscriptions,
    change: async (triggers, subscriptionId, etag) =>
      (await triggers.setSubscriptionState({ subscriptionId, paused: true, etag })).subscription,
    delete: (triggers, subscriptionId, etag) => triggers.deleteSubscription({ subscriptionId, etag }),
  },
];

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

describe.each(SPECIMENS)("a $kind", (it) => {
  async function setUp() {
    const admin = await rootOf(server);
    const [key, made] = await it.create(admin.triggers);
    return { admin, triggers: admin.triggers, key, made };
  }

  test("is the same from Create, Get and List, and only admins get its etag", async () => {
    const { admin, triggers, key, made } = await setUp();
    expect(made?.etag).toMatch(/^[\w-]+$/);
    expect([await it.get(triggers, key), ...(await it.list(triggers))]).toEqual([made, made]);
    const viewer = await issue(server, admin, { role: Role.VIEWER });
    expect(await it.get(viewer.triggers, key)).toMatchObject({ etag: "" });
  });

  test("refuses a stale etag, also once it is deleted", async () => {
    const { triggers, key, made } = await setUp();
    const changed = await it.change(triggers, key, made?.etag);
    expect(await it.get(triggers, key)).toEqual(changed);
    for (const write of [it.change, it.delete])
      expect((await failureOf(write(triggers, key, made?.etag))).reason).toBe("ETAG_MISMATCH");
    await it.delete(triggers, key, changed?.etag);
    for (const write of [it.change, it.delete]) {
      expect((await failureOf(write(triggers, key, changed?.etag))).reason).toBe("ETAG_MISMATCH");
      expect((await failureOf(write(triggers, key))).reason).toMatch(/_NOT_FOUND$/);
    }
    expect((await failureOf(it.get(triggers, key))).reason).toMatch(/_NOT_FOUND$/);
  });

  test("is in the record, without its secret or input", async () => {
    const { admin, triggers, key } = await setUp();
    await it.change(triggers, key);
    await it.delete(triggers, key);
    const changes = (await admin.audit.listDecisions({})).decisions.flatMap(({ change }) => change ?? []);
    expect(changes.filter(({ kind }) => kind === it.kind)).toMatchObject([
      { name: key, action: ChangeAction.DELETED },
      {
        name: key,
        action: ChangeAction.UPDATED,
        details: [expect.stringMatching(/^(secret: changed|paused: false -> true)$/)],
      },
      { name: key, action: ChangeAction.CREATED },
    ]);
    expect(JSON.stringify(changes)).not.toContain(PRIVATE);
  });
});
