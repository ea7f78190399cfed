import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { type Decision, DecisionKind } from "../../src/gen/caproute/v1/audit_pb.js";
import { Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { type Fleet, pagesOf } from "../support/fleet.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

const { GRANT, REFUSAL, CHANGE } = DecisionKind;

async function listed({ audit }: Fleet, filter: Parameters<Fleet["audit"]["listDecisions"]>[0]): Promise<Decision[]> {
  return (await audit.listDecisions(filter)).decisions;
}

scenario("grants, refusals and changes are one list, and repeats of a refusal share an entry", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const { leaseId, routingReason } = await fleet.grant("job:a", { principal: "ann" });
  await Promise.all([1, 2, 3].map(() => fleet.lease("job:a")));
  await fleet.lease("tool:b");
  expect(await listed(fleet, {})).toMatchObject([
    { kind: REFUSAL, outcome: Outcome.UNROUTABLE, count: 1, route: { requiredCapabilities: ["tool:b"] } },
    { kind: REFUSAL, outcome: Outcome.BUSY, count: 3, retryable: true },
    { kind: GRANT, leaseId, routingReason, selectedAgent: "solo", actor: "anonymous", route: { principal: "ann" } },
    { kind: CHANGE, actor: "anonymous", change: { kind: "agent", name: "solo", action: ChangeAction.CREATED } },
    { kind: CHANGE, change: { kind: "rule", name: "allow-all" } },
  ]);
  const { intervals, truncated } = await fleet.audit.countDecisions({ intervalCount: 2 });
  expect(truncated).toBe(false);
  expect(intervals).toMatchObject([
    { grantedCount: 0, busyCount: 0, unroutableCount: 0 },
    { grantedCount: 1, busyCount: 3, unroutableCount: 1 },
  ]);
});

scenario("pages of any size, and any two times, cut the same list", async ({ fleet }) => {
  await fleet.put("wide", ["job:*"], { capacity: 9 });
  for (const [at, flow] of ["job", "job", "tool", "job", "tool", "tool", "job"].entries())
    await fleet.lease(`${flow}:${at}`);
  const all = await listed(fleet, {});
  expect(all).toHaveLength(9);
  for (const pageSize of [1, 2, 9]) {
    const pages = await pagesOf((pageToken) => fleet.audit.listDecisions({ pageSize, pageToken }));
    expect(pages.flatMap((page) => page.decisions)).toEqual(all);
    expect(pages).toHaveLength(Math.ceil(9 / pageSize));
  }
  const timeOf = ({ createTime }: Decision): number => (createTime ? timestampMs(createTime) : 0);
  for (const time of [-1e18, 0, ...all.map(timeOf), Date.now() + 1e9, 1e18]) {
    expect(await listed(fleet, { startTime: timestampFromMs(time) })).toEqual(all.filter((one) => timeOf(one) >= time));
    expect(await listed(fleet, { endTime: timestampFromMs(time) })).toEqual(all.filter((one) => timeOf(one) < time));
  }
});

scenario("a start time keeps an earlier refusal that was repeated after it", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"], { capacity: 2 });
  await fleet.lease("tool:again");
  await fleet.lease("tool:once");
  await fleet.grant("job:a");
  const millisOf = ({ lastTime }: Decision): number => (lastTime ? timestampMs(lastTime) : 0);
  const latest = async (): Promise<number> => Math.max(...(await listed(fleet, {})).map(millisOf));
  const before = await latest();
  // Two turns can have one time.
  do await fleet.lease("tool:again");
  while ((await latest()) === before);
  await fleet.grant("job:b");
  const startTime = timestampFromMs(before + 1);
  const pages = await pagesOf((pageToken) => fleet.audit.listDecisions({ startTime, pageSize: 1, pageToken }));
  expect(pages.flatMap((page) => page.decisions)).toMatchObject([
    { kind: GRANT, route: { requiredCapabilities: ["job:b"] } },
    { kind: REFUSAL, route: { requiredCapabilities: ["tool:again"] } },
  ]);
});

scenario("a filter is only text, whatever it holds", async ({ fleet }) => {
  const odd = `o'b"r?\\$1%`;
  await fleet.put("plain", ["job:plain"]);
  await fleet.grant("job:plain");
  await fleet.put(`${odd}-1`, [`job:${odd}`], { group: odd });
  await fleet.grant(`job:${odd}`, { principal: odd });
  await fleet.lease(`job:${odd}`, { principal: odd });
  for (const [filter, kinds] of [
    [{ principal: odd.toUpperCase() }, [REFUSAL, GRANT]],
    [{ principal: "anonymous" }, [CHANGE, GRANT, CHANGE, CHANGE]],
    [{ capability: `job:${odd}` }, [REFUSAL, GRANT]],
    [{ agent: odd }, [GRANT, CHANGE]],
    [{ agent: `${odd}-1`, kind: CHANGE }, [CHANGE]],
    [{ agent: "allow-all" }, []],
    [{ outcome: Outcome.BUSY }, [REFUSAL]],
    [{ outcome: Outcome.GRANTED }, [GRANT, GRANT]],
    [{ outcome: Outcome.BUSY, kind: GRANT }, []],
  ] as const)
    expect(
      (await listed(fleet, filter)).map(({ kind }) => kind),
      JSON.stringify(filter),
    ).toEqual(kinds);
});

scenario("a command that fails, changes nothing or is a dry run records nothing", async ({ fleet }) => {
  await fleet.put("solo", ["job:*"]);
  const before = await listed(fleet, {});
  const agents = [{ name: "other", capabilities: ["job:*"] }];
  await expectFailure(fleet.admin.applyFleet({ agents, agentStates: [{ agentName: "nobody" }] }), Code.NotFound);
  await fleet.admin.applyFleet({ agents, validateOnly: true });
  await fleet.audit.previewChange({ fleet: { agents }, deleteAgents: ["solo"] });
  await fleet.put("solo", ["job:*"]);
  await fleet.explain("tool:x");
  expect(await listed(fleet, {})).toEqual(before);
});

scenario("a bad request for evidence names its field", async ({ fleet: { audit } }) => {
  const damaged = Buffer.from("decisions:x'").toString("base64url");
  for (const pageToken of ["x", damaged]) await expectInvalid(audit.listDecisions({ pageToken }), "page_token");
  await expectInvalid(audit.listDecisions({ startTime: { seconds: 2n }, endTime: { seconds: 1n } }), "end_time");
  await expectInvalid(audit.countDecisions({ window: { seconds: 1n } }), "window");
  await expectInvalid(audit.countDecisions({ intervalCount: 501 }), "interval_count");
  await expectInvalid(audit.getDrift({ pageSize: -1 }), "page_size");
  await expectInvalid(audit.previewChange({ fleet: { namespace: "other" } }), "fleet.namespace");
  for (const call of [audit.listDecisions, audit.countDecisions, audit.getDrift, audit.previewChange])
    await expectFailure(call({ namespace: "never-made" }), Code.NotFound);
});
