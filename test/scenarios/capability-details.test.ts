import { toBinary } from "@bufbuild/protobuf";
import { expect } from "vitest";
import { ListAgentsResponseSchema } from "../../src/gen/caproute/v1/agent_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { type Fleet, pagesOf } from "../support/fleet.js";
import { expectInvalid, numbered, scenario } from "./scenario.js";

const SCHEMA = { type: "object", properties: { title: { type: "string" }, id: { type: "integer" } } };
const GET = {
  capability: "tool:getIssue",
  description: "Reads an issue",
  inputSchema: SCHEMA,
  originalName: "getIssue",
};
const LIST = { capability: "tool:list", description: "Lists issues" };
const BOTH = [GET.capability, LIST.capability];

const detailsOf = async ({ agents }: Fleet, agentName = "a") =>
  (await agents.getAgent({ agentName })).agent?.capabilityDetails;

function describing(fleet: Fleet, name: string, capability: string, description: string, acceptsTasks = true) {
  return fleet.put(name, [capability], { acceptsTasks, capabilityDetails: [{ capability, description }] });
}

async function listed({ agents }: Fleet, request = {}): Promise<string[]> {
  const { capabilities } = await agents.listCapabilities(request);
  return capabilities.map(({ capability, description }) => `${capability} ${description}`);
}

scenario(
  "a client that does not know of details erases none, but for the patterns that it removes",
  async ({ fleet }) => {
    const { agent } = await fleet.put("a", BOTH, { capabilityDetails: [LIST, GET] });
    expect(await detailsOf(fleet)).toMatchObject([{ ...GET, capability: "tool:getissue" }, LIST]);
    expect((await fleet.put("a", BOTH)).agent?.etag).toBe(agent?.etag);
    await fleet.admin.applyFleet({ agents: [{ name: "a", capabilities: [LIST.capability] }] });
    expect(await detailsOf(fleet)).toMatchObject([LIST]);
    const { warnings } = await fleet.put("a", [GET.capability], { capabilityDetails: [LIST, GET] });
    expect(warnings).toEqual([expect.stringContaining('"tool:list" is not among the capabilities')]);
    await fleet.put("a", BOTH, { capabilityDetails: [{ capability: LIST.capability }] });
    expect(await detailsOf(fleet)).toEqual([]);
  },
);

scenario("a registration states all its details", async ({ fleet }) => {
  const agent = { name: "a", capabilities: BOTH };
  await fleet.agents.registerAgent({ agent: { ...agent, capabilityDetails: [LIST] } });
  expect(await detailsOf(fleet)).toMatchObject([LIST]);
  await fleet.agents.registerAgent({ agent });
  expect(await detailsOf(fleet)).toEqual([]);
});

scenario(
  "the record names the details that changed, and the order of a schema's keys is no change",
  async ({ fleet }) => {
    const put = async (...capabilityDetails: (typeof LIST & { inputSchema?: typeof SCHEMA })[]) =>
      (await fleet.put("a", BOTH, { capabilityDetails })).agent?.etag;
    const first = await put(GET, LIST);
    expect(await put(LIST, { ...GET, inputSchema: { properties: SCHEMA.properties, type: "object" } })).toBe(first);
    expect(await put({ ...GET, description: "Reads one" })).not.toBe(first);
    const record = JSON.stringify((await fleet.audit.listDecisions({})).decisions, (_, value) =>
      typeof value === "bigint" ? 0 : value,
    );
    expect(record.match(/capability_details: [^"]*/g)).toEqual([
      "capability_details: ~tool:getissue -tool:list",
      "capability_details: +tool:getissue +tool:list",
    ]);
    expect(record).not.toContain("Reads");
  },
);

scenario("bad details are refused by their field", async ({ fleet }) => {
  const put = (...capabilityDetails: object[]) => fleet.put("a", BOTH, { capabilityDetails });
  await expectInvalid(put(GET, { capability: "TOOL:GETISSUE" }), "capability_details[1].capability", "entry 0");
  await expectInvalid(put({ ...GET, inputSchema: { type: "string" } }), "capability_details[0].input_schema.type");
  await expectInvalid(put({ ...GET, description: "é".repeat(2 ** 19) }), "--detail-bytes-per-agent");
  await expectInvalid(put({ ...GET, description: "\x01".repeat(2 ** 18) }), "--detail-bytes-per-agent");
  await expectInvalid(put({ ...GET, description: "\0" }), "capability_details[0].description");
});

scenario(
  "only agents that the principal may give a task speak, online ones first and then by name",
  async ({ fleet }) => {
    await describing(fleet, "c", "tool:x", "from c");
    await describing(fleet, "b", "tool:x", "from b");
    await describing(fleet, "leased", "tool:y", "takes no tasks", false);
    await describing(fleet, "wide", "tool:*", "a pattern");
    const capabilityDetails = [{ capability: "tool:x", description: "from a" }];
    const agent = { name: "a", capabilities: ["tool:x"], acceptsTasks: true, capabilityDetails };
    const { registrationId } = await fleet.agents.registerAgent({ agent });
    expect(await listed(fleet)).toEqual(["tool:x from a"]);
    await fleet.agents.deregisterAgent({ agentName: "a", registrationId });
    expect(await listed(fleet, { pattern: "Tool:X" })).toEqual(["tool:x from b"]);
    const rule = {
      name: "no",
      effect: Effect.DENY,
      principals: ["user:u"],
      capabilities: ["tool:x"],
      groups: ["a", "b"],
    };
    await fleet.policy.putRule({ rule });
    expect(await listed(fleet, { principal: "user:u" })).toEqual(["tool:x from c"]);
    await fleet.agents.setAgentState({ agentName: "c", disabled: true });
    expect(await listed(fleet, { principal: "user:u" })).toEqual([]);
    expect(await listed(fleet, { pattern: "skill:*" })).toEqual([]);
  },
);

scenario("pages of large details are cut short, and lose nothing", async ({ fleet }) => {
  const names = numbered("big", 9);
  for (const name of names) await describing(fleet, name, `tool:${name}`, "x".repeat(490_000));
  const { agents } = fleet;
  expect((await agents.listAgents({})).agents.map(({ capabilityDetails }) => capabilityDetails)).toEqual(
    names.map(() => []),
  );
  const pages = await pagesOf((pageToken) => agents.listAgents({ includeDetails: true, pageToken }));
  for (const page of pages) expect(toBinary(ListAgentsResponseSchema, page).length).toBeLessThan(2 ** 22);
  const patterns = names.map((name) => `tool:${name}`);
  expect(pages.flatMap((page) => page.agents.map((agent) => agent.capabilityDetails[0]?.capability))).toEqual(patterns);
  const lists = await pagesOf((pageToken) => agents.listCapabilities({ pageToken }));
  expect(lists.flatMap((page) => page.capabilities.map(({ capability }) => capability))).toEqual(patterns);
});
