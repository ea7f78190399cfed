import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { freshNamespace } from "../support/clients.js";
import { expectInvalid, numbered, scenario } from "./scenario.js";

const NAMES = numbered("item-", 3);

scenario.concurrent("a page token goes on with its own query, at any page size", async ({ fleet }) => {
  await fleet.admin.applyFleet({ agents: NAMES.map((name) => ({ name })) });
  const { nextPageToken: pageToken } = await fleet.agents.listAgents({ query: "item", pageSize: 1 });
  const rest = await fleet.agents.listAgents({ query: "item", pageSize: 5, pageToken });
  expect(rest).toMatchObject({ agents: NAMES.slice(1).map((name) => ({ name })), nextPageToken: "" });
});

scenario.concurrent("a page token is refused by another filter, list or namespace", async ({ server, fleet }) => {
  const { catalog } = fleet;
  await fleet.admin.applyFleet({ workloads: NAMES.map((name) => ({ flow: Flow.JOB, name })) });
  const query = { flow: Flow.JOB, query: "item", pageSize: 1 };
  const { nextPageToken: pageToken } = await catalog.listWorkloads(query);
  const other = await freshNamespace(server);
  for (const call of [
    () => catalog.listWorkloads({ ...query, pageToken, query: "0" }),
    () => catalog.listWorkloads({ ...query, pageToken, flow: Flow.UNSPECIFIED }),
    () => catalog.listWorkloads({ ...query, pageToken: pageToken.slice(0, 16) }),
    () => catalog.listWorkflows({ pageToken }),
    () => other.catalog.listWorkloads({ ...query, pageToken }),
  ])
    await expectInvalid(call(), "page_token");
});
