import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { DecisionKind } from "../../src/gen/caproute/v1/audit_pb.js";
import { Gate, Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { BUSY, type Fleet, obstaclesOf } from "../support/fleet.js";
import { agentNamed } from "../support/registration.js";
import { cancel, dispatch, fail, putWorker } from "../support/tasks.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

const TOOLS = ["tool:a", "tool:b"];
const SICK = { name: "sick", group: "pool", capabilities: TOOLS };
const LONG_LIVED = { heartbeatTtl: { seconds: 600n } };

async function ejectSick(fleet: Fleet): Promise<void> {
  await fleet.agents.registerAgent({ ...LONG_LIVED, agent: SICK, processId: "one" });
  await fleet.put("well", TOOLS, { group: "pool" });
  for (let n = 0; n < 12; n++) {
    const { leaseId, selectedAgent } = await fleet.grant("tool:a");
    await fleet.routing.release({ leaseId, result: selectedAgent === "sick" ? Result.FAILED : Result.SUCCEEDED });
  }
}

async function recorded(fleet: Fleet) {
  const { decisions } = await fleet.audit.listDecisions({ kind: DecisionKind.CHANGE, agent: "sick" });
  return decisions.flatMap(({ change }) => (change?.kind === "ejection" ? change : []));
}

scenario(
  "an agent that fails where its peer does not is ejected from that work only, and it shows",
  async ({ fleet }) => {
    await ejectSick(fleet);
    expect((await fleet.routing.listLeases({ agent: "sick" })).leases.map(({ result }) => result)).toEqual(
      Array(4).fill(Result.FAILED),
    );
    const explanation = await fleet.explain("tool:a");
    expect(obstaclesOf(explanation, "sick")).toEqual(["EJECTED"]);
    expect(explanation.candidates[1].obstacles[0]).toMatchObject({
      gate: Gate.AVAILABLE,
      detail: expect.stringMatching(/failed 4 of its last 4.*next trial is at \d{4}-/),
    });
    expect(obstaclesOf(await fleet.explain("tool:b"), "sick")).toEqual([]);
    const ejections = [{ agent: "sick", capabilities: ["tool:a"], caller: "anonymous" }];
    expect(await agentNamed(fleet, "sick")).toMatchObject({ online: true, ejections });
    expect(await fleet.audit.getDrift({})).toMatchObject({ ejections, brokenRoutes: [] });
    expect(await recorded(fleet)).toMatchObject([{ action: ChangeAction.CREATED, name: "sick" }]);
  },
);

scenario(
  "work waits for a healthy agent that is full, and takes an ejected one if there is no other",
  async ({ fleet }) => {
    await ejectSick(fleet);
    expect((await fleet.grant("tool:a")).selectedAgent).toBe("well");
    expect(await fleet.lease("tool:a")).toMatchObject(BUSY);
    const { leaseId } = await fleet.grant("tool:a", { excludedAgents: ["well"] });
    await fleet.routing.release({ leaseId, result: Result.SUCCEEDED });
    expect((await agentNamed(fleet, "sick"))?.ejections).toEqual([]);
  },
);

const ENDS: Record<string, (fleet: Fleet) => Promise<unknown>> = {
  "an operator readmitted it": async (fleet) =>
    expect(await fleet.agents.readmitAgent({ agentName: "pool" })).toMatchObject({ ejectionCount: 1 }),
  "it registered from a new process": (fleet) =>
    fleet.agents.registerAgent({ ...LONG_LIVED, agent: SICK, processId: "two" }),
  "it no longer declares the pattern": (fleet) =>
    fleet.agents.registerAgent({ ...LONG_LIVED, agent: { ...SICK, capabilities: ["tool:*"] }, processId: "one" }),
  "ejection was turned off": (fleet) => fleet.admin.applyFleet({ ejection: false }),
};

scenario.for(Object.entries(ENDS))("an ejection ends when %s", async ([reason, end], { fleet }) => {
  await ejectSick(fleet);
  await fleet.agents.registerAgent({ ...LONG_LIVED, agent: SICK, processId: "one" });
  expect(obstaclesOf(await fleet.explain("tool:a"), "sick")).toEqual(["EJECTED"]);
  await end(fleet);
  expect(obstaclesOf(await fleet.explain("tool:a"), "sick")).toEqual([]);
  expect((await recorded(fleet))[0]).toMatchObject({
    action: ChangeAction.DELETED,
    details: expect.arrayContaining([`ended: ${reason}`]),
  });
});

scenario("a namespace that turns ejection off keeps it off until it says otherwise", async ({ fleet }) => {
  expect((await fleet.admin.getNamespace({})).namespace?.ejection).toBe(true);
  await fleet.admin.putNamespace({ allowAll: true, ejection: false });
  expect((await fleet.admin.putNamespace({ allowAll: true })).namespace?.ejection).toBe(false);
  await ejectSick(fleet);
  expect(obstaclesOf(await fleet.explain("tool:a"), "sick")).toEqual([]);
});

scenario("final errors and cancels count against no agent, and errors do", async ({ fleet }) => {
  for (const name of ["sick", "well"]) await putWorker(fleet, name);
  const onSick = () => dispatch(fleet, { agent: "sick" });
  const obstacles = async () => obstaclesOf(await fleet.explain("job:a"), "sick");
  for (let n = 0; n < 5; n++) {
    const { leaseId } = await onSick();
    await fleet.tasks.completeTask({ leaseId, result: { case: "error", value: "no such order" }, final: true });
    await cancel(fleet, await onSick());
  }
  expect(await obstacles()).toEqual([]);
  for (let n = 0; n < 4; n++) await fail(fleet, await onSick());
  expect(await obstacles()).toEqual(["EJECTED"]);
});

scenario("a bad result is refused, and the lease is kept", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 2 });
  await expectInvalid(fleet.routing.release({ leaseId: (await fleet.grant("job:a")).leaseId, result: 7 }), "result");
  await expectInvalid(
    fleet.routing.release({ leaseId: (await dispatch(fleet)).leaseId, result: Result.FAILED }),
    "runs a task",
  );
  expect((await agentNamed(fleet, "w"))?.activeLeases).toBe(2);
  await expectFailure(fleet.agents.readmitAgent({ agentName: "nobody" }), Code.NotFound);
});
