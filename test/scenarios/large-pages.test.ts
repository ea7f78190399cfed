import { toBinary } from "@bufbuild/protobuf";
import { expect } from "vitest";
import { ListAgentsResponseSchema, SetAgentStateResponseSchema } from "../../src/gen/caproute/v1/agent_pb.js";
import { pagesOf } from "../support/fleet.js";
import { scenario } from "./scenario.js";

const STOCK_LIMIT = 4 * 1024 * 1024;

scenario("no page is too large for a stock gRPC client, and the pages still hold everything", async ({ fleet }) => {
  const capabilities = Array.from({ length: 600 }, (_, at) => `tool:${at}`.padEnd(250, "字"));
  const names = Array.from({ length: 10 }, (_, at) => `big-${at}`);
  for (const name of names) await fleet.put(name, capabilities, { group: "big" });

  const pages = await pagesOf((pageToken) => fleet.agents.listAgents({ pageToken }));
  expect(pages.length).toBeGreaterThan(1);
  for (const page of pages) expect(toBinary(ListAgentsResponseSchema, page).length).toBeLessThan(STOCK_LIMIT);
  expect(pages.flatMap(({ agents }) => agents.map(({ name }) => name))).toEqual(names);

  const switched = await fleet.agents.setAgentState({ agentName: "big", draining: true });
  expect(switched).toMatchObject({ agentCount: 10, agents: { 0: { name: "big-0", draining: true } } });
  expect(toBinary(SetAgentStateResponseSchema, switched).length).toBeLessThan(STOCK_LIMIT);
});

scenario("compatible agents come in pages, each with the whole answer", async ({ fleet }) => {
  for (const name of ["c", "a", "b"]) await fleet.put(name, ["job:*"]);
  const pages = await pagesOf((pageToken) => fleet.catalog.resolveAgent({ currentAgent: "c", pageSize: 2, pageToken }));
  expect(pages).toMatchObject([
    { selectedAgent: "c", compatibleAgents: ["a", "b"] },
    { selectedAgent: "c", compatibleAgents: ["c"] },
  ]);
});

scenario("a fleet's warnings are cut at 1,000, and the rest are counted", async ({ fleet }) => {
  const capabilities = Array.from({ length: 1_005 }, (_, at) => `no-flow-${at}`);
  const { warnings } = await fleet.admin.applyFleet({ agents: [{ name: "odd", capabilities }], validateOnly: true });
  expect(warnings.slice(1_000)).toEqual(["and 5 more warnings"]);
});
