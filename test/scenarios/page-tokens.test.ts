import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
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

scenario.concurrent("a query narrows executors, bindings and triggers, and is text in any case", async ({ fleet }) => {
  const { catalog, tokens, triggers } = fleet;
  await triggers.createConnection({ connection: { name: "hub", provider: Provider.GITHUB, secret: "s".repeat(32) } });
  for (const name of NAMES) {
    const trigger = { name, description: `For ${name}%`, requiredCapabilities: ["job:a"] };
    await catalog.putExecutor({ executor: { name, remote: true, credentials: [`for ${name}%`] } });
    await triggers.createSchedule({ schedule: { ...trigger, cron: "0 0 1 1 *" } });
    await triggers.createSubscription({ subscription: { ...trigger, connection: "hub", eventType: "github.push" } });
    const terms = { role: Role.VIEWER, principal: "user:a", description: trigger.description };
    await tokens.putBinding({ binding: { name, issuer: "https://id.example", claims: { sub: name }, ...terms } });
  }
  const found = async (query: string) => [
    (await catalog.listExecutors({ query })).executors,
    (await tokens.listBindings({ query })).bindings,
    (await triggers.listSchedules({ query })).schedules,
    (await triggers.listSubscriptions({ query })).subscriptions,
  ];
  expect(await found(`FOR ${NAMES[1]}%`)).toMatchObject(Array(4).fill([{ name: NAMES[1] }]));
  expect(await found("for %")).toEqual(Array(4).fill([]));
});
