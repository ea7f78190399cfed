import { expect, test } from "vitest";
import { createAgent, type Handler } from "../../src/sdk/agent.js";

const agentWith = (handler: Handler) => createAgent({ group: "trial" }).capability("job:*", handler);

test("a trial runs the best handler and records its children", async () => {
  const agent = agentWith(() => ({})).capability("job:a", async ({ input, delegate, handOff }) => {
    await handOff("job:later", { at: new Date(0) });
    return delegate("Tool:Search", input);
  });
  expect(await agent.test("JOB:A", { q: 1 }, { delegates: { "tool:*": (input) => ({ input }) } })).toEqual({
    output: { input: { q: 1 } },
    delegations: [{ requirements: ["tool:search"], input: { q: 1 } }],
    handOffs: [{ requirements: ["job:later"], input: { at: "1970-01-01T00:00:00.000Z" } }],
  });
  expect((await agent.test("job:a")).error).toContain("tool:search ended as UNROUTABLE");
  await expect(agent.test(["job:a", "tool:x"])).rejects.toThrow("tool:x, which no capability");
});

const circular: Record<string, unknown> = {};
circular.self = circular;

test.each([
  [undefined, "output is undefined"],
  [{ a: [Number.NaN] }, "output.a[0] is NaN"],
  [{ a: 1n }, "output.a is of type bigint"],
  [{ a: new Map() }, "output.a is of type Map"],
  [{ "\ud800": 1 }, "lone surrogate"],
  [{ a: "x".repeat(300_000) }, "over the limit of 262144"],
  [circular, "is circular"],
])("bad output %# fails the task with its cause", async (output, cause) => {
  expect((await agentWith(() => output as object).test("job:a")).error).toContain(cause);
});

test("bad options and patterns throw at once", () => {
  expect(() => createAgent({})).toThrow("group is missing");
  expect(() => createAgent({ group: "a", url: "nowhere" })).toThrow("not an HTTP address");
  expect(() => createAgent({ group: "a" }).capability(" ", () => ({}))).toThrow("pattern is empty");
});

test("an unknown option is refused with a hint", async () => {
  const loose = (options: object): never => options as never;
  const agent = agentWith(() => ({}));
  expect(() => createAgent(loose({ group: "a", capcity: 2 }))).toThrow(
    'capcity is not an option; did you mean "capacity"?',
  );
  expect(() => createAgent(loose({ group: "a", credentials: "key" }))).toThrow("credentials is not an array");
  expect(() => agent.capability("job:a", () => ({}), loose({ prob: () => false }))).toThrow('did you mean "probe"?');
  await expect(agent.test("job:a", {}, loose({ delegate: {} }))).rejects.toThrow('did you mean "delegates"?');
  const delegating = agentWith(({ delegate }) => delegate("job:b", {}, loose({ excludeAgents: [] })));
  expect((await delegating.test("job:a")).error).toContain('did you mean "excludedAgents"?');
  const handing = agentWith(async ({ handOff }) => ({ id: await handOff("job:b", {}, loose({ detach: false })) }));
  expect(await handing.test("job:a")).toMatchObject({ error: expect.stringContaining("detach is not"), handOffs: [] });
});
