import { expect } from "vitest";
import { DecisionKind } from "../../src/gen/caproute/v1/audit_pb.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf, obstaclesOf, UNROUTABLE } from "../support/fleet.js";
import { deny, under } from "../support/rules.js";
import { scenario } from "./scenario.js";

const FLAWS: [string, string, (fleet: Fleet) => Promise<unknown>][] = [
  ["unavailable", "DISABLED", ({ agents }) => agents.setAgentState({ agentName: "b", disabled: true })],
  ["closed to the principal", "NOT_AUTHORIZED", (fleet) => deny(fleet, "no-b", ["tenant:shop"], ["tool:x"], ["b"])],
  ["closed to A", "NOT_AUTHORIZED", (fleet) => deny(fleet, "no-b", ["agent:a"], ["tool:x"], ["b"])],
];

for (const [flaw, obstacle, spoil] of FLAWS)
  scenario.concurrent(`A delegates a tool to C and never to B, which is ${flaw}`, async ({ server }) => {
    const fleet = fleetOf(await freshNamespace(server, { protocol: "grpc" }));
    await fleet.put("a", ["job:*"], { capacity: 2 });
    await fleet.put("b", ["tool:x"]);
    await spoil(fleet);
    const root = await fleet.grant("job:report", { principal: "tenant:shop" });
    const refusal = await fleet.lease("tool:x", under(root));
    expect(refusal).toMatchObject(UNROUTABLE);
    const explanation = await fleet.explain("tool:x", under(root));
    expect(obstaclesOf(explanation, "a")).toEqual(["NOT_DECLARED", "IN_DELEGATION_CHAIN"]);
    expect(obstaclesOf(explanation, "b")).toEqual([obstacle]);

    // B matches more exactly and is preferred, so only its flaw can make C win.
    await fleet.put("c", ["tool:*"]);
    const { leaseId, routingReason } = await fleet.grant("tool:x", { ...under(root), preferredAgents: ["b"] });
    expect(routingReason).toContain("c declares tool:*");
    const route = { principal: "tenant:shop", chain: [{ leaseId: root.leaseId, group: "a" }] };
    expect((await fleet.audit.listDecisions({ capability: "tool:x" })).decisions).toMatchObject([
      { kind: DecisionKind.GRANT, leaseId, selectedAgent: "c", matchedCapabilities: ["tool:*"], routingReason, route },
      { kind: DecisionKind.REFUSAL, ...UNROUTABLE, routingReason: refusal.routingReason, route },
    ]);
  });
