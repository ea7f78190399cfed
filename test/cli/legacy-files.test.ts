import { expect, test } from "vitest";
import { readLegacyAgents } from "../../src/cli/imports/legacy-rows.js";
import { decodeText } from "../../src/files/text.js";

function read(content: string | Buffer, warnings: string[] = []): unknown[] {
  const agents = readLegacyAgents([decodeText("a.csv", Buffer.from(content))], warnings);
  return agents.map(({ name, patterns, enabled }) => [name, patterns, enabled]);
}

const HEADER = "name,capabilities,enabled,description\n";
const CLEAN = `${HEADER}zoë,"a,b",t,\nbo,,f,\n`;

test.each<[string, string | Buffer]>([
  ["clean", CLEAN],
  ["semicolons", "sep=;\r\nName ; CAPABILITIES;Enabled\r\nZoë;A, b,,a;TRUE\r\n;;\r\nbo;NULL;no\r\n"],
  ["tabs", "name\tcapabilities\tenabled\nzoë\ta,b\t1\nbo\t\\N\t0"],
  ["an empty cell between tabs", "name\tcapabilities\tenabled\nzoë\ta,b\t1\nbo\t\t0"],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["Windows-1252", Buffer.from(CLEAN, "latin1")],
  ["a title", `\ufeffOur "agents\n\n${CLEAN}`],
  ["arrays", 'id,name,capabilities,enabled\n1,zoë,"{a,NULL,""b""}",yes\n2,bo,{},f'],
])("agents are read from a file with %s", (_name, content) => {
  expect(read(content)).toEqual([
    ["zoë", ["action:a", "action:b"], true],
    ["bo", [], false],
  ]);
});

test.each([
  ["x,a,b,t,text", /a.csv:4: "text" is in column 5/],
  ["x,a,b,t,", /a.csv:4: has 5 cells/],
  ["x,a,b", /a.csv:4: enabled is "b"/],
  ["x,{a,t", /a.csv:4: .*not a whole/],
  ['x,"a,t\ny,"b",t', /a.csv:4: has a stray/],
  ["x,a;b", /a.csv:4: .*holds ;/],
  ["x,a*", /a.csv:4: .*wildcard/],
  ["```", /a.csv:4: is a Markdown fence/],
  [",a", /a.csv:4: has no name/],
  ["OK,a", /a.csv:4: .*also at a.csv:2/],
])("the bad row %j names its line", (row, message) => {
  expect(() => read(`${HEADER}ok,a,t,"two\nlines"\n${row}\n`)).toThrow(message);
});

test("a flow prefix and a possible spill are warned of", () => {
  const warnings: string[] = [];
  expect(read("name,capabilities,description\nx,Job:a,auto-tag\ny,*,Does it all", warnings)).toEqual([
    ["x", ["job:a"], undefined],
    ["y", ["*"], undefined],
  ]);
  expect(warnings).toEqual([expect.stringContaining("flow prefix"), expect.stringContaining("read as description")]);
});
