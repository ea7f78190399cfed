import { readJson } from "../../files/json.js";
import { faultAt } from "../../files/place.js";
import type { TextFile } from "../../files/text.js";
import { childOf, mappingOf, type Tree, textOf } from "../../files/tree.js";
import { describedEntries, type Import } from "./agents.js";
import { toolCapability, toolPrefix } from "./capabilities.js";
import { capturedJson } from "./mcp-capture.js";

interface Page {
  readonly tools: readonly Tree[];
  readonly cursor?: Tree;
}

const NO_TOOLS = 'is not the result of an MCP tools/list: it has no "tools" list';

function isPage(tree: Tree): boolean {
  return ["tools", "result", "jsonrpc"].some((key) => childOf(tree, key));
}

function pagesOf(tree: Tree): Page[] {
  if (tree.kind === "list") return tree.items.some(isPage) ? tree.items.flatMap(pagesOf) : [{ tools: tree.items }];
  const error = childOf(tree, "error");
  if (error) {
    const message = textOf(childOf(error, "message") ?? error) ?? "no message";
    throw faultAt(error.place, `holds an error from the MCP server, not its tools: ${message}`);
  }
  const result = childOf(tree, "result") ?? tree;
  const tools = childOf(result, "tools");
  // A session also holds requests, notifications and other replies.
  if (!tools && childOf(tree, "jsonrpc")) return [];
  if (tools?.kind !== "list") throw faultAt(tree.place, NO_TOOLS);
  const cursor = childOf(result, "nextCursor");
  return [{ tools: tools.items, cursor: textOf(cursor) ? cursor : undefined }];
}

function pagesIn(source: TextFile): Page[] {
  const pages = readJson(source).flatMap(pagesOf);
  if (pages.length > 0) return pages;
  throw new Error(`${source.file}: ${NO_TOOLS}; capture the reply to tools/list, which follows that to initialize`);
}

/** A bare name stands for a tool of that name. */
function asTool(value: Tree): Tree {
  if (value.kind !== "scalar" || typeof value.value !== "string") return value;
  return mappingOf(value.place, [{ key: "name", place: value.place, value }]);
}

/** Reads the pages of a `tools/list` as one agent with `tool:PREFIX/NAME` for each tool. */
export function readMcpTools(sources: readonly TextFile[], options: { agent: string; prefix: string }): Import {
  const prefix = toolPrefix(options.prefix);
  const captures = sources.map(capturedJson);
  const warnings = captures.flatMap((capture) => capture.warnings);
  const pages = captures.flatMap(pagesIn);
  const cursor = pages.every((page) => page.cursor) ? pages.at(-1)?.cursor : undefined;
  if (cursor) {
    throw faultAt(
      cursor.place,
      "has a nextCursor, so the server has more tools, which this import would remove; give all its pages in one command",
    );
  }
  const tools = pages.flatMap((page) => page.tools).map(asTool);
  if (tools.length === 0) warnings.push(`no tools are listed, so ${options.agent} is left with none under ${prefix}`);
  const described = describedEntries(
    tools,
    { noun: "tool", key: "name" },
    (name, tool, warn) => toolCapability(prefix, { ...tool, name }, warn),
    warnings,
  );
  return { agents: [{ name: options.agent, prefix, ...described, fields: {} }], warnings };
}
