import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { toBinary, toJson } from "@bufbuild/protobuf";
import fc from "fast-check";
import iconv from "iconv-lite";
import { parse, stringify } from "yaml";
import { readA2aCards } from "../../src/cli/imports/a2a.js";
import { legacyPatterns } from "../../src/cli/imports/legacy-capabilities.js";
import { readLegacyAgents, readLegacyWorkloads } from "../../src/cli/imports/legacy-rows.js";
import { readMcpTools } from "../../src/cli/imports/mcp.js";
import { readFleet } from "../../src/cli/input/fleet.js";
import { readCsv } from "../../src/files/csv.js";
import { readJson } from "../../src/files/json.js";
import { decodeText, type TextFile } from "../../src/files/text.js";
import type { Tree } from "../../src/files/tree.js";
import { readYaml } from "../../src/files/yaml.js";
import { ApplyFleetRequestSchema } from "../../src/gen/caproute/v1/admin_pb.js";
import { parseManifest } from "../../src/sdk/manifest.js";
import { legacyAgentsCsv } from "../support/legacy-csv.js";
import { fuzz } from "./harness.js";
import { around, json, mutated, mutatedBytes, oddText, piece } from "./inputs.js";

const FILE = "some-file";
const source = (text: string): TextFile => ({ file: FILE, text, warnings: [] });
const example = (name: string): string => readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8");
/** An error about a file begins with the file's name, which no library's does. */
const refusal = ({ message }: Error): boolean => message.startsWith(`${FILE}:`);

function plain(tree: Tree): unknown {
  if (tree.kind === "scalar") return tree.value;
  if (tree.kind === "list") return tree.items.map(plain);
  return Object.fromEntries([...tree.entries].map(([key, { value }]) => [key, plain(value)]));
}

const FLEET = example("fleet.yaml");
const MANIFEST = example("team/triage.yaml");
const ANCHORS = "x-a: &a {capacity: 2, capabilities: &b [a:b]}\nagents:\n- <<: *a\n  name: a\n  credentials: *b\n";
const TOOLS = '{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a"},"b"]}}';
const CSV = [
  legacyAgentsCsv(3),
  'Title\nsep=;\nName;Capabilities;Owner\na;{x,"y z"};me\nb;[\'x\', "y"];\n(2 rows)',
  "| name | capabilities | slug |\n|---|---|---|\n| a | x | s |\n| b | job:y | t |",
];
const prose = fc.string({ unit: fc.constantFrom(...'aZ0 ,"\néüß€字😀'), minLength: 1, size: "medium" });

fuzz({
  name: "any bytes as text",
  runs: 60,
  inputs: mutatedBytes(
    fc.tuple(prose, fc.constantFrom("utf8", "utf16", "win1252")).map(([t, e]) => iconv.encode(t, e)),
  ),
  check: (bytes) => assert.doesNotMatch(decodeText(FILE, bytes).text, /[\0\r]/),
  refusal,
});

fuzz({
  name: "text in UTF-8, or with a byte-order mark, reads back",
  runs: 60,
  inputs: fc.tuple(prose, fc.constantFrom("utf8", "utf16le", "utf16be"), fc.boolean()),
  check([text, encoding, marked]) {
    const bytes = iconv.encode(text, encoding, { addBOM: marked || encoding !== "utf8" });
    assert.equal(decodeText(FILE, bytes).text, text);
  },
});

fuzz({
  name: "any text as JSON, which agrees with JSON.parse",
  runs: 400,
  inputs: mutated(json.map((value) => JSON.stringify(value, null, 1))),
  check(text) {
    const values = readJson(source(text)).map(plain);
    let expected: unknown;
    try {
      expected = JSON.parse(text);
    } catch {
      return;
    }
    assert.deepEqual(values, [expected]);
  },
  refusal,
});

fuzz({
  name: "any text as YAML",
  runs: 150,
  inputs: around(FLEET, ANCHORS, "a: |\n  b\n? c\n: !!str [d, {e: 'f'}]\n---\n- >-\n  g\n"),
  check: (text) => readYaml(source(text)),
  refusal,
});

fuzz({
  name: "JSON and YAML read back",
  runs: 100,
  inputs: json.filter((value) => !/"(<<"|\u00a0)/.test(JSON.stringify(value))).map((a) => ({ a })),
  check(value) {
    assert.deepEqual(readJson(source(JSON.stringify(value))).map(plain), [value]);
    const yaml = stringify(value);
    assert.deepEqual(readYaml(source(yaml)).map(plain), [parse(yaml)]);
  },
});

fuzz({
  name: "any text as a fleet file, which can then be sent",
  runs: 150,
  inputs: around(FLEET, ANCHORS, JSON.stringify(parse(FLEET))),
  check(text) {
    const { request } = readFleet(source(text));
    toBinary(ApplyFleetRequestSchema, request);
    toJson(ApplyFleetRequestSchema, request);
  },
  refusal,
});

fuzz({
  name: "any text as a manifest",
  runs: 100,
  inputs: around(MANIFEST, JSON.stringify(parse(MANIFEST))),
  check: (text) => assert.notEqual(parseManifest(source(text)).name, ""),
  refusal,
});

fuzz({
  name: "any text as a legacy table",
  runs: 200,
  inputs: fc.tuple(around(...CSV), fc.boolean()),
  check: ([text, agents]) =>
    agents ? readLegacyAgents([source(text)], []) : readLegacyWorkloads([source(text)], "action", []),
  refusal,
});

fuzz({
  name: "any text as a legacy list of capabilities",
  runs: 400,
  inputs: around("a,job:b*, c (d)", '{a,"b \\"c\\u00e9",NULL}', "['a', \"b\"]"),
  check: (cell) => assert.ok(!legacyPatterns(cell, { file: FILE, line: 1 }, []).includes("action:")),
  refusal,
});

const cell = fc.string({ unit: piece.filter((text) => text !== "\ud800") }).map((text) => `x${text}x`);
fuzz({
  name: "quoted cells read back",
  runs: 100,
  inputs: fc.tuple(fc.array(fc.tuple(cell, cell)), fc.constantFrom(",", ";", "\t", "|")),
  check([rows, delimiter]) {
    const lines = [["a", "b"], ...rows].map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`));
    const text = lines.map((line) => line.join(delimiter)).join("\n");
    const table = readCsv(source(text), { required: ["a", "b"], optional: [], remedy: "" });
    assert.deepEqual(
      table.rows.map(({ cells }) => [...cells.values()]),
      rows,
    );
  },
});

fuzz({
  name: "any text as an MCP capture",
  runs: 200,
  inputs: around(
    example("mcp-tools.json"),
    `HTTP/1.1 200 OK\nA: b\n\nevent: message\ndata: ${TOOLS}\n`,
    `log\n${TOOLS}`,
  ),
  check: (text) => readMcpTools([source(text)], { agent: "a", prefix: "p" }),
  refusal,
});

fuzz({
  name: "any text as an A2A card",
  runs: 200,
  inputs: fc.oneof(
    around(example("a2a-card.json")),
    fc
      .record({ name: oddText, skills: fc.array(fc.record({ id: json })), url: json })
      .map((card) => JSON.stringify(card)),
  ),
  check: (text) => readA2aCards([source(text)], {}),
  refusal,
});
