import { expect } from "vitest";
import type { Address } from "../support/clients.js";
import { BUSY } from "../support/fleet.js";
import { expectInvalid, scenario } from "./scenario.js";

async function post({ url }: Address, rpc: string, body: object): Promise<{ code?: string; message?: string }> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`${url}/caproute.v1.${rpc}`, { method: "POST", headers, body: JSON.stringify(body) });
  return (await response.json()) as { code?: string; message?: string };
}

const AWKWARD = [
  "o'clock''",
  'say "hi"',
  "back\\slash\\",
  "\\'; select 1; --",
  "\\u0000",
  "$$ $' $1 $&",
  "? ?? \\? :name",
  "{a,b} null",
  "<b>&amp;%_",
  "日本語🙂",
  "constructor",
];

scenario.for(AWKWARD)("%j stays text, in memory and in the database", async (text, { fleet }) => {
  const fields = { description: `${text}\n\t${text}`, version: text, endpoint: text, credentials: [text] };
  const { agent } = await fleet.put(text, [`tool:${text}`], fields);
  expect(agent).toMatchObject({ ...fields, name: text, capabilities: [`tool:${text}`] });
  const labels = { [text]: text };
  await fleet.release(await fleet.grant(`tool:${text}`, { agent: text, principal: text, labels }));
  const { leases } = await fleet.routing.listLeases({ agent: text, principal: text, labels });
  expect(leases).toMatchObject([
    { selectedAgent: text, agentEndpoint: text, matchedCapabilities: [`tool:${text}`], route: { principal: text } },
  ]);
  expect(Object.entries(leases[0]?.labels ?? {})).toEqual([[text, text]]);
});

scenario.for(["a\u0000b", "a\ud800b", "a\udc00"])("%j is refused in any field", async (text, { fleet, server }) => {
  const { namespace } = fleet;
  const agentFields = [
    ...["name", "group", "description", "version", "endpoint"].map((field) => ({ [field]: text })),
    { capabilities: [text] },
    { credentials: [text] },
  ];
  const leaseFields = [
    ...["namespace", "agent", "executor", "principal", "requestId"].map((field) => ({ [field]: text })),
    ...["requiredCapabilities", "preferredAgents", "excludedAgents"].map((field) => ({ [field]: [text] })),
    { labels: { key: text } },
    { labels: { [text]: "value" } },
    { delegationScope: { capabilities: [text] } },
  ];
  const calls = [
    ...agentFields.map((fields) => ["AgentService/PutAgent", { agent: { name: "bad", ...fields } }] as const),
    ...leaseFields.map((fields) => ["RoutingService/Lease", { requiredCapabilities: ["job:a"], ...fields }] as const),
    ["RoutingService/Release", { leaseId: text }],
    ["RoutingService/ListLeases", { principal: text }],
    ["RoutingService/ListLeases", { labels: { key: text } }],
    ["AdminService/PutNamespace", { allowAll: true, defaultAgent: text }],
  ] as const;
  await fleet.put("solo", ["*"]);
  const refusals = calls.map(async ([rpc, body]) => {
    const { code } = await post(server, rpc, { namespace, ...body });
    expect(code, `${rpc} ${JSON.stringify(body)}`).toBe("invalid_argument");
  });
  await Promise.all([...refusals, fleet.grant("job:neighbour")]);
  expect(await fleet.lease("job:a")).toMatchObject(BUSY);
});

scenario("a misspelt JSON field cannot widen a request", async ({ fleet, server }) => {
  const { namespace } = fleet;
  await fleet.put("solo", ["*"]);
  const lease = { namespace, requiredCapabilities: ["job:a"], excludeAgents: ["solo"] };
  const refusal = await post(server, "RoutingService/Lease", lease);
  expect(refusal).toMatchObject({ code: "invalid_argument", message: expect.stringContaining("excludeAgents") });
  const put = await post(server, "AgentService/PutAgent", { namespace, agent: { name: "solo", slots: 2 } });
  expect(put).toMatchObject({ code: "invalid_argument", message: expect.stringContaining("slots") });
  expect((await fleet.lease("job:a")).selectedAgent).toBe("solo");
});

scenario("a huge value is refused with a short message", async ({ fleet }) => {
  const huge = "x".repeat(100_000);
  for (const call of [() => fleet.lease(huge), () => fleet.lease("job:a", { principal: huge })]) {
    await expectInvalid(call());
    await expect(call()).rejects.toSatisfy((error: Error) => error.message.length < 1000);
  }
});
