import { describe, expect, test } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { requiresPostgres } from "../support/requires.js";
import { adminOf } from "./carry-on.js";
import { loadIntoPostgres, releases, serveDump } from "./release.js";

const dump = releases().find(({ version }) => version === "0.1.0")?.dump;
const serveWith = async (statements: string) =>
  adminOf(await serveDump(await loadIntoPostgres(`${dump};${statements}`)));

describe.runIf(requiresPostgres())("data of 0.1.0", () => {
  test("with flawed names and patterns opens, works, and is listed in drift", async () => {
    const admin = await serveWith(`
      update rule set principals = '["“guest:*”"]', groups = '["a, b"]' where name = 'no-secrets';
      update agent_capability set capability = E'tool:\\u200bx' where agent_id = 'released/coded-2';
      update workflow set name = '"open"' where name = 'open';
      update token set principal = E'app:\\u200bone' where principal = 'app:one'`);
    const listed = (await admin.audit.getDrift({})).flawedTexts.map(({ kind, message }) => `${kind} ${message}`);
    expect(listed).toEqual([
      expect.stringMatching(/^rule principals .*U\+201C/),
      expect.stringMatching(/^rule groups .*two entries/),
      expect.stringMatching(/^agent capabilities .*zero-width space/),
      expect.stringMatching(/^token principal .*zero-width space/),
      expect.stringMatching(/^workflow name .*U\+0022/),
    ]);
    await admin.agents.registerAgent({ agent: { name: "coded-3", group: "coded", capabilities: ["tool:\u200bx"] } });
    await admin.tokens.createToken({ role: Role.CALLER, principal: "app:\u200bone" });
    await admin.catalog.putWorkflow({ workflow: { name: '"open"', lockedAgent: "worker" } });
    await admin.policy.deleteRule({ ruleName: "no-secrets" });
    expect((await admin.audit.getDrift({})).flawedTexts.map(({ kind }) => kind)).not.toContain("rule");
  });

  test("exports its triggers under their ids, and applying them changes nothing", async () => {
    const { admin, triggers } = await serveWith("");
    const listed = async () => [(await triggers.listSchedules({})).schedules, await triggers.listSubscriptions({})];
    const etags = async () => JSON.stringify(await listed(), ["subscriptions", "etag", "creator"]);
    const before = await etags();
    const kinds = new Set<string>();
    for await (const { fleet } of admin.exportFleet({}))
      for (const { kind, action } of (await admin.applyFleet({ ...fleet, $typeName: undefined, prune: [] })).changes) {
        kinds.add(kind);
        expect([kind, action]).toEqual([kind, ChangeAction.UNCHANGED]);
      }
    expect([...kinds]).toEqual(expect.arrayContaining(["schedule", "subscription", "connection", "event_type"]));
    expect(await etags()).toBe(before);
  });

  test("has its blocked triggers paused, so that none revives beside its replacement", async () => {
    const admin = await serveWith("update token set revoke_time = create_time where principal = 'agent:worker'");
    await admin.tokens.createToken({ role: Role.AGENT, principal: "agent:worker", builder: true });
    const triggers = [
      ...(await admin.triggers.listSchedules({})).schedules,
      ...(await admin.triggers.listSubscriptions({})).subscriptions,
    ];
    const paused = { paused: true, blockedReason: "" };
    expect(triggers.filter(({ creator }) => creator === "agent:worker")).toMatchObject([
      { ...paused, nextTimes: [] },
      paused,
    ]);
    expect(triggers.filter(({ creator, paused }) => creator === "token:admin" && !paused)).toHaveLength(2);
  });
});
