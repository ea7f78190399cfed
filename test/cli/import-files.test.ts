import { expect, test } from "vitest";
import { readA2aCards } from "../../src/cli/imports/a2a.js";
import { readMcpTools } from "../../src/cli/imports/mcp.js";
import type { TextFile } from "../../src/files/text.js";

function files(...contents: unknown[]): TextFile[] {
  return contents.map((content, index) => ({
    file: `${index + 1}.json`,
    text: typeof content === "string" ? content : JSON.stringify(content),
    warnings: [],
  }));
}

const OPTIONS = { agent: "a", prefix: "Wiki" };
const [FIND, EDIT] = [{ name: "Find" }, { name: "edit" }];
const PAGES = [{ tools: [FIND], nextCursor: "2" }, { tools: [EDIT] }];
const rpc = (fields: object) => JSON.stringify({ jsonrpc: "2.0", ...fields });
const LISTED = rpc({ id: 2, result: { tools: [FIND, EDIT] } });
const HELLO = rpc({ id: 1, result: { capabilities: { tools: {} } } });

test.each([
  ["bare names", [["Find", "edit"]]],
  ["an event stream", [`: ping\n\nevent: message\nid: 1\ndata: ${HELLO}\n\nevent: message\ndata:${LISTED}\n\n`]],
  ["an event of several lines", [`data: ${JSON.stringify(JSON.parse(LISTED), null, 1).replaceAll("\n", "\ndata: ")}`]],
  ["the older transport", [`event: endpoint\ndata: /messages?id=1\n\ndata: ${LISTED}\n`]],
  ["curl -i", [`HTTP/1.1 307 Moved\nlocation: /mcp\n\nHTTP/2 200\ncontent-type: application/json\n\n${LISTED}`]],
  ["a stdio session", [[HELLO, rpc({ method: "notifications/initialized" }), LISTED].join("\n")]],
  ["a result", [{ tools: [FIND, EDIT] }]],
  ["an envelope", [{ jsonrpc: "2.0", id: 1, result: { tools: [FIND, EDIT], nextCursor: null } }]],
  ["a bare array", [[FIND, EDIT]]],
  ["a file a page", PAGES],
  ["an array of pages", [PAGES]],
  ["a page a line", [PAGES.map((page) => JSON.stringify(page)).join("\n")]],
])("MCP tools are read from %s", (_name, contents) => {
  const { agents, warnings } = readMcpTools(files(...contents), OPTIONS);
  expect(agents.flatMap(({ patterns }) => [...patterns.keys()])).toEqual(["tool:wiki/find", "tool:wiki/edit"]);
  expect(warnings).toEqual([]);
});

test("a server's log between its messages is skipped, but never a line with tools", () => {
  expect(readMcpTools(files(`Listening on stdio\n${LISTED}`), OPTIONS)).toMatchObject({
    agents: [{ patterns: { size: 2 } }],
    warnings: [expect.stringContaining("1.json:1: is not JSON")],
  });
  expect(() => readMcpTools(files(`${LISTED}\n<-- ${LISTED}`), OPTIONS)).toThrow("1.json:2: is not valid JSON");
});

test("a capture without a whole list of tools is refused", () => {
  expect(() => readMcpTools(files(`data: ${HELLO}`), OPTIONS)).toThrow("capture the reply to tools/list");
  expect(() => readMcpTools(files(`event: message\ndata: ${LISTED.slice(0, -9)}`), OPTIONS)).toThrow("1.json:2:");
});

test("a missing last page stops the import", () => {
  expect(() => readMcpTools(files(PAGES[0]), OPTIONS)).toThrow(/^1\.json:1:.* has a nextCursor/);
});

test("an import never makes a wildcard", () => {
  expect(() => readMcpTools(files([{ name: "get_*" }]), OPTIONS)).toThrow('1.json:1: tool "get_*" holds *');
  expect(() => readMcpTools(files([FIND]), { agent: "a", prefix: "*" })).toThrow("without *");
  expect(() => readA2aCards(files({ name: "A", skills: [{ id: "*" }] }), {})).toThrow('skill "*" holds *');
});

test("a file of the wrong kind is named as such", () => {
  expect(() => readMcpTools(files({ error: { message: "log in" } }), OPTIONS)).toThrow(/error from the MCP.*log in/);
  expect(() => readMcpTools(files({ name: "A", skills: [] }), OPTIONS)).toThrow('no "tools" list');
  expect(() => readA2aCards(files({ tools: [] }), {})).toThrow("is not an A2A agent card");
});

test("cards of both versions give their endpoint", () => {
  const cards = files(
    { name: "Old One", url: "http://old.example", skills: [{ id: "a" }] },
    { name: "New One", supportedInterfaces: [{ url: "http://new.example" }], skills: [{ id: "b" }] },
  );
  expect(readA2aCards(cards, {}).agents.map(({ name, fields }) => [name, fields.endpoint])).toEqual([
    ["old-one", "http://old.example"],
    ["new-one", "http://new.example"],
  ]);
});

test("a card whose name leaves no slug asks for a name", () => {
  const cards = files({ name: "翻訳", skills: [] });
  expect(() => readA2aCards(cards, {})).toThrow("--agent NAME");
  expect(readA2aCards(cards, { agent: "translator" }).agents[0]?.name).toBe("translator");
});

test("a tool keeps its spelling, and one that differs only in case is left out by name", () => {
  const getIssue = { name: "getIssue", description: "Reads one", inputSchema: { type: "object", required: ["id"] } };
  const { agents, warnings } = readMcpTools(
    files([getIssue, { name: "GetIssue" }, { name: "odd", inputSchema: "no" }]),
    OPTIONS,
  );
  expect(agents[0]?.details).toEqual([
    {
      capability: "tool:wiki/getissue",
      originalName: "getIssue",
      description: "Reads one",
      inputSchema: getIssue.inputSchema,
    },
    { capability: "tool:wiki/odd", originalName: "odd", description: "" },
  ]);
  expect(warnings).toEqual([
    expect.stringContaining('stands for "getIssue", so "GetIssue" cannot be called'),
    expect.stringContaining('tool "odd" is described without its schema'),
  ]);
});
