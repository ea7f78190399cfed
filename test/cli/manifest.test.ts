import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Manifest, parseManifest, readManifest } from "../../src/sdk/manifest.js";
import { manifestSchema, type Schema, violationsOf } from "../../src/sdk/manifest-schema.js";
import { runCli } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

const parse = (text: string): Manifest => parseManifest({ file: "m", text, warnings: [] });

test("the schema is closed at every level", () => {
  const objects = (schema: Schema): Schema[] =>
    schema.type === "object" ? [schema, ...Object.values(schema.properties ?? {}).flatMap(objects)] : [];
  expect(objects(manifestSchema())).toMatchObject(Array(4).fill({ additionalProperties: false }));
});

test("the reader and a full validator find fault with the same places", () => {
  const validate = new Ajv({ allErrors: true, allowUnionTypes: true }).compile(manifestSchema());
  const texts = ["", " ", "a", "a*", "\0", "0", "500m", "2Gi", "😀".repeat(128), "a".repeat(129)];
  const leaf = fc.constantFrom<unknown>(null, true, [], {}, -1, 0, 0.5, 1, 100, 101, ...texts);
  const valuesOf = ({ type, properties = {} }: Schema): fc.Arbitrary<unknown> => {
    if (type !== "object") return leaf;
    const known = Object.entries(properties).map(([key, under]) => [key, valuesOf(under)]);
    const mapping = fc.record({ A_1: leaf, "1a": leaf, ...Object.fromEntries(known) }, { requiredKeys: [] });
    return fc.oneof(leaf, { arbitrary: mapping, weight: 5 });
  };
  fc.assert(
    fc.property(valuesOf(manifestSchema()), (value) => {
      validate(value);
      const expected = (validate.errors ?? []).map(({ instancePath, params }) =>
        [instancePath, params.additionalProperty ?? params.missingProperty].join(" "),
      );
      const found = violationsOf(value).map((violation) =>
        [["", ...violation.keys].join("/"), "key" in violation ? violation.key : ""].join(" "),
      );
      expect(new Set(found)).toEqual(new Set(expected));
    }),
    { numRuns: 1_000 },
  );
});

test("variables keep their text, in UTF-16 too", () => {
  const path = join(scratchDirectory(), "m.yaml");
  writeFileSync(path, "\ufeffname: a\r\nscaling:\r\nenvironment: {A: 1.10, B: 0080, C: True, D: 1e3}", "utf16le");
  const environment = { A: "1.10", B: "0080", C: "True", D: "1e3" };
  expect(readManifest(path)).toEqual({ name: "a", resources: {}, scaling: {}, environment });
});

test.each([
  ["512Mi", "500m"],
  ["1.5Gi", "0.5"],
  ["2 GB", "2"],
])("memory %s and cpu %s are read as written", (memory, cpu) => {
  expect(parse(`name: a\nresources: {memory: ${memory}, cpu: ${cpu}}`).resources).toEqual({ memory, cpu });
});

test("a name is any that a group may have, and cpu may have an exponent", () => {
  expect(parse('{"name": "café 2", "resources": {"cpu": 5E-01}}')).toMatchObject({
    name: "café 2",
    resources: { cpu: "0.5" },
  });
  expect(() => parse('name: "a*\\nb"')).toThrow(/^m:1: name must .* no \* .*$/);
});

test.each([
  ["version: 2", "register this in code"],
  ["resources: {memory: 512m}", "such as 512Mi"],
  ["resources: {cpu: 0}", "above zero"],
  ["memory: 1Gi", "move it under resources"],
  ["scaling: {minInstances: 1}", 'did you mean "min_instances"'],
  ["scaling: {max_instances: 1.000}", "a whole number"],
  ["scaling: {target_cpu_utilization: 0.7}", "such as 70"],
  ["environment: {A=B: c}", "no variable name"],
  ["environment: [A=B]", "NAME: value"],
  ["__proto__: {}", "unknown key"],
])("%s is refused with the remedy", (line, remedy) => {
  expect(() => parse(`name: a\n${line}`)).toThrow(new RegExp(`^m:2: .*${remedy}.*$`));
});

test("every error of every file is located", async () => {
  const input = '{\n"capabilities": [],\n"scaling": {\n"min_instances": 3,\n"max_instances": 2}}';
  const { code, stderr } = await runCli(["manifest", "validate", "absent.yaml", "-"], { input });
  expect(code).toBe(1);
  expect(stderr.trim().split("\n")).toEqual([
    "error: absent.yaml: no such file",
    expect.stringContaining("<stdin>:1: name is missing"),
    expect.stringMatching(/<stdin>:2: .*register this in code/),
    expect.stringMatching(/<stdin>:4: .*raise max_instances to 3/),
  ]);
});
