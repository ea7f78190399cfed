import { join } from "node:path";
import { expect, test } from "vitest";
import { createAgent, FinalError, type Handler, RetryLaterError } from "../../src/sdk/agent/agent.js";
import { ROOT } from "../support/process.js";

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

test("a trial shows a final error and a wait, also from another copy of the package", async () => {
  // The query makes it a module of its own, also when the tests import the build.
  const other = await import(`${join(ROOT, "dist/src/sdk/work-errors.js")}?copy`);
  expect(other.FinalError).not.toBe(FinalError);
  const resultOf = (error: Error) => agentWith(() => Promise.reject(error)).test("job:a");
  const failed = { error: "no", delegations: [], handOffs: [] };
  for (const copy of [{ FinalError, RetryLaterError }, other]) {
    expect(await resultOf(new (class extends copy.FinalError {})("no"))).toEqual({ ...failed, final: true });
    const later = new copy.RetryLaterError("no", { retryAfterMs: 1_500 });
    expect(await resultOf(later)).toEqual({ ...failed, retryAfterMs: 1_500 });
  }
  expect(await resultOf(Object.assign(new Error("no"), { name: "FinalError", retryAfterMs: 5 }))).toEqual(failed);
});

test("a trial sums what was used, also when the handler throws, and refuses what the server would", async () => {
  const resultOf = (last: object) =>
    agentWith(({ reportUsed }) => {
      reportUsed({ Tokens: 5, dollars: 0.1 });
      reportUsed(last as Record<string, number>);
      return {};
    }).test("job:a");
  expect(await resultOf({ tokens: 2, dollars: 0.2 })).toMatchObject({ output: {}, used: { tokens: 7, dollars: 0.3 } });
  for (const bad of [{ tokens: -1 }, { tokens: Number.NaN }, { tokens: "2" }, { tokens: undefined }, { "": 1 }, [1]])
    expect(await resultOf(bad)).toMatchObject({ error: expect.stringContaining("used"), used: { tokens: 5 } });
});

test("a trial's attempt is the last unless it is given more", async () => {
  const agent = agentWith(({ attempt, maxAttempts }) => ({ of: [attempt, maxAttempts] }));
  expect((await agent.test("job:a", {}, { attempt: 2 })).output).toEqual({ of: [2, 2] });
  expect((await agent.test("job:a", {}, { maxAttempts: 3 })).output).toEqual({ of: [1, 3] });
});

const circular: Record<string, unknown> = {};
circular.self = circular;

test.each([
  [undefined, "output is undefined"],
  [{ id: 2 ** 53 }, "output.id is a whole number too large to carry exactly; send it as text"],
  [{ id: 2n ** 60n }, "output.id is a whole number too large"],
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
