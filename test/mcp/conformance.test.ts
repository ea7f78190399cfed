import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createAgent, type Handler } from "../../src/sdk/agent/agent.js";
import { startChild } from "../support/child.js";
import { ROOT } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer } from "../support/server.js";

const SUITE = join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

const APPLY = [
  ...[
    "server-initialize",
    "ping",
    "tools-list",
    "json-schema-2020-12",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
  ],
  ...["simple-text", "image", "audio", "embedded-resource", "mixed-content", "error", "with-progress"].map(
    (kind) => `tools-call-${kind}`,
  ),
];

/** A scenario that is in neither list fails the test. */
const DO_NOT_APPLY: Record<string, RegExp> = {
  "the server offers only tools": /^(resources-|prompts-|completion-)/,
  "a log level needs a session, and events are progress": /^(logging-set-level|tools-call-with-logging)$/,
  "an agent cannot put a question to its caller": /^(tools-call-sampling|tools-call-elicitation|elicitation-.*)$/,
  "a dropped call cancels its task, so no stream is resumed": /^server-sse-polling$/,
};

const text = { type: "text", text: "This is a simple text response for testing." };
const image = { type: "image", mimeType: "image/png", data: "AAAA" };
const resource = { type: "resource", resource: { uri: "test://embedded", mimeType: "text/plain", text: "Embedded" } };

const TOOLS: Record<string, Handler> = {
  test_simple_text: () => ({ content: [text] }),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: "audio", mimeType: "audio/wav", data: "AAAA" }] }),
  test_embedded_resource: () => ({ content: [resource] }),
  test_multiple_content_types: () => ({ content: [text, image, resource] }),
  test_error_handling: () => Promise.reject(new Error("This tool intentionally returns an error for testing")),
  async test_tool_with_progress({ emit }) {
    for (const progress of [0, 50, 100]) await emit({ progress, total: 100 });
    return { content: [text] };
  },
  json_schema_2020_12_tool: () => ({}),
};

const inputSchema = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: { type: "object", properties: { city: { type: "string" } } } },
  properties: { name: { type: "string" }, address: { $ref: "#/$defs/address" } },
  additionalProperties: false,
};

test("the MCP conformance suite passes, with an agent's capabilities as its tools", { timeout: 120_000 }, async () => {
  const server = await startTestServer();
  onTestFinished(server.close);
  const agent = createAgent({ url: server.url, name: "conformance", handleSignals: false, log() {} });
  onTestFinished(agent.stop);
  for (const [name, handler] of Object.entries(TOOLS))
    agent.capability(`tool:${name}`, handler, { description: name, inputSchema });
  await agent.start();

  const command = [SUITE, "server", "--url", `${server.url}/mcp`, "--suite", "all"];
  const { stdout } = await startChild(process.execPath, command, { cwd: scratchDirectory() }).exited;
  const results = [...stdout.matchAll(/^. ([\w-]+): (\d+) passed, (\d+) failed$/gm)]
    .filter(([, name = ""]) => !Object.values(DO_NOT_APPLY).some((names) => names.test(name)))
    .map(([, name, passed, failed]) => [name, Number(passed) > 0 && failed === "0"]);
  expect(Object.fromEntries(results), stdout).toEqual(Object.fromEntries(APPLY.map((name) => [name, true])));
});
