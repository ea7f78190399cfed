import { expect, test } from "vitest";
import { readLegacyAgents, readLegacyWorkloads } from "../../src/cli/imports/legacy-rows.js";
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
  ["Python lists", `${HEADER}zoë,"['a', 'b']",True\nbo,[],False`],
  ["JSON escapes", `${HEADER}zoë,"[""\\u0061"", ""b""]",t\nbo,[],f`],
  ["Markdown's rules", "| name | capabilities | enabled |\n|:--|---|:-:|\n| zoë | a, b | t |\n| bo | | f |"],
  ["psql's rules", " name | capabilities | enabled\n------+------+---\n zoë | {a,b} | t\n bo | | f"],
  [
    "mysql's rules",
    "+--+--+\n| name | capabilities | enabled |\n+--+--+\n| zoë | a,b | 1 |\n| bo | NULL | 0 |\n+--+--+",
  ],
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
  ["x,auto-tag git-label", /a.csv:4: .*looks like a list/],
  [`x,"('a', 'b')"`, /a.csv:4: .*another kind of list/],
  ["x,['a' 'b']", /a.csv:4: .*capabilit/],
  ["x,\"ARRAY['a','b']\"", /a.csv:4: .*another kind of list/],
  ["x,a<br>b", /a.csv:4: .*holds </],
  ["x,a，b", /a.csv:4: .*holds ，/],
  ["x,`a`", /a.csv:4: .*wrapped in quotes or Markdown/],
  ["**x**,a", /a.csv:4: name .*Markdown/],
  ["x,- a", /a.csv:4: .*bullet/],
  ["x,#REF!", /a.csv:4: .*spreadsheet's error/],
  ["x,N/A", /a.csv:4: .*missing value/],
  ["x,-", /a.csv:4: .*no letter or digit/],
  ["-,a", /a.csv:4: name "-" has no letter/],
  ['x,"a,auto-t..."', /a.csv:4: .*cut short/],
  ["Total,2,,", /a.csv:4: "Total" looks like a total/],
  ["(1 row)", /a.csv:4: .*a count of rows/],
  [",a", /a.csv:4: has no name/],
  ["OK,a", /a.csv:4: .*also at a.csv:2/],
])("the bad row %j names its line", (row, message) => {
  expect(() => read(`${HEADER}ok,a,t,"two\nlines"\n${row}\n`)).toThrow(message);
});

test("a flow prefix and a name with a space are warned of", () => {
  const warnings: string[] = [];
  expect(read("name,capabilities\nx,Job:a\ny,Bob's mail (EU)", warnings)).toEqual([
    ["x", ["job:a"], undefined],
    ["y", ["action:bob's mail (eu)"], undefined],
  ]);
  expect(warnings).toEqual([expect.stringContaining("flow prefix"), expect.stringContaining("one capability")]);
});

test.each(["x,a,auto-tag", "x,deploy,review", "x,a,b,\ny,c,d,", 'x,a,B\ny,"b,c",Text'])(
  "the spilled list in %j stops the import",
  (rows) => {
    expect(() => read(`name,capabilities,description\n${rows}`)).toThrow(/a.csv:2: .*spilled from the left/);
  },
);

test.each(["x,a,Tagger,", 'x,a,"auto-tag",', 'x,"a",auto-tag,', "x,a,ops-eu,t", 'x,a,tags,\ny,"b,c",,'])(
  "the description in %j is no spill",
  (rows) => {
    expect(read(`name,capabilities,description,enabled\n${rows}`)[0]).toContainEqual(["action:a"]);
  },
);

const reports = (rows: string) =>
  readLegacyWorkloads([decodeText("r.csv", Buffer.from(`name,description\n${rows}`))], "report", []);

test.each([
  "(2 rows)",
  "(2 rows affected)",
  "2 rows in set (0.00 sec)",
  "2 rows selected.",
  "COPY 2",
  "Total: 2",
  "Grand Total,2",
  "Generated on 2030-01-31",
  "Page 1 of 3",
  "# old ones",
])("the footer %j is no workload", (footer) => {
  expect(() => reports(`Daily\nWeekly\n${footer}`)).toThrow(/r.csv:4: .*and not a row; remove the line/);
});

test("names that only resemble a footer are workloads", () => {
  const names = ["Total Sales", "Top 10 rows", "2030", "[EU] Bob's report", "Total"];
  expect(reports(`${names.join("\n")},All of it`).map(({ name }) => name)).toEqual(names);
});
