import type { StandardSchemaV1 } from "@standard-schema/spec";
import { expect, expectTypeOf, test } from "vitest";
import { z } from "zod";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { detailOf } from "../../src/sdk/agent/details.js";

const inputSchema = z.object({ title: z.string(), tags: z.array(z.string()).default([]) });

test("a handler gets the parsed input, and a bad one is final and names its paths", async () => {
  const agent = createAgent({ group: "typed" }).capability(
    "tool:find",
    ({ input }) => {
      expectTypeOf(input).toEqualTypeOf<{ title: string; tags: string[] }>();
      return input;
    },
    { inputSchema },
  );
  expect((await agent.test("tool:find", { title: "a" })).output).toEqual({ title: "a", tags: [] });
  expect(await agent.test("tool:find", { tags: ["a", 1] })).toMatchObject({
    final: true,
    error: expect.stringMatching(/^the input is not valid: input\.title: .*; input\.tags\[1\]: /),
  });
});

test("any Standard Schema will do: a function, one that answers later, and one without JSON Schema", async () => {
  const issues = Array.from({ length: 12 }, (_, key) => ({ message: "no", path: [{ key: "a b" }, { key }] }));
  const standard = { version: 1, vendor: "test", validate: async () => ({ issues }) } as const;
  const schema: StandardSchemaV1<unknown, { n: number }> = Object.assign(() => {}, { "~standard": standard });
  const agent = createAgent({ group: "typed" }).capability("job:a", ({ input }) => ({ n: input.n }), {
    inputSchema: schema,
  });
  expect((await agent.test("job:a")).error).toMatch(/input\["a b"\]\[9\]: no; and 2 more$/);
  expect(detailOf("job:a", "job:a", { inputSchema: schema }, () => {})?.inputSchema).toEqual({ type: "object" });
});

test("a schema describes what a caller sends, or else any object", () => {
  const logged: string[] = [];
  const describe = (schema: object) =>
    detailOf("tool:a/findpage", "tool:a/findPage", { inputSchema: schema }, (line) => logged.push(line));
  expect(describe(inputSchema)).toMatchObject({ originalName: "findPage", inputSchema: { required: ["title"] } });
  expect(describe({ properties: { id: { minimum: 0, maximum: 2 ** 63 } } })?.inputSchema).toEqual({
    properties: { id: { minimum: 0 } },
  });
  expect(describe(z.object({ at: z.date() }))?.inputSchema).toEqual({ type: "object" });
  expect(logged).toEqual([expect.stringContaining("has no JSON Schema")]);
  expect(() => describe(z.string())).toThrow("inputSchema is not that of an object");
});
