import fc from "fast-check";
import { expect } from "vitest";
import type { ExplainResponse, LeaseResponse } from "../../src/gen/caproute/v1/routing_pb.js";
import { declarations, routes, SEED } from "../core/arbitraries.js";
import { freshNamespace } from "../support/clients.js";
import { sample } from "../support/sample.js";
import { MANY_CALLS, scenario } from "./scenario.js";

function answerOf(call: Promise<ExplainResponse | LeaseResponse>) {
  return call.then(
    ({ outcome, retryable, selectedAgent, matchedCapabilities, routingReason }) => ({
      answer: { outcome, retryable, selectedAgent, matchedCapabilities, routingReason },
    }),
    (error: Error) => ({ error: error.message }),
  );
}

scenario("Explain answers, word for word, as the Lease that follows it", MANY_CALLS, async ({ server }) => {
  const fleets = fc.uniqueArray(declarations, { selector: ({ name }) => name, maxLength: 12 });
  const property = fc.asyncProperty(
    fleets,
    fc.array(routes, { minLength: 15, maxLength: 15 }),
    async (agents, asked) => {
      const { admin, routing } = await freshNamespace(server);
      await admin.applyFleet({
        agents: agents.map((agent) => ({ ...agent, capabilities: [...agent.capabilities], credentials: [] })),
      });
      for (const { requirements, principal, pin, preferred = [], excluded = [] } of asked) {
        const request = {
          requiredCapabilities: [...requirements],
          principal,
          agent: pin,
          preferredAgents: [...preferred],
          excludedAgents: [...excluded],
        };
        const explained = await answerOf(routing.explain(request));
        expect(await answerOf(routing.lease(request))).toEqual(explained);
      }
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: sample(12) });
});
