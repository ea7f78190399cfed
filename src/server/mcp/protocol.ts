import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { type CallToolResult, createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import type { OfferedTool } from "../../control/tools/toolbox.js";
import { toFailure } from "../shared/failure.js";
import type { Pipeline } from "../shared/pipeline.js";

const IDENTITY = { name: "caproute", version: "1" };

export interface McpAnswer {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

/** A refusal is a result and not a protocol error, so that the model reads it and can correct itself. */
async function resultOf(tool: OfferedTool, values: JsonObject, pipeline: Pipeline): Promise<CallToolResult> {
  try {
    const structuredContent = await tool.call(values);
    return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
  } catch (error) {
    const { info, message } = toFailure(pipeline.reject(error, tool.name));
    // The RPCs nest the fields that tools take at the top.
    const text = `${info.reason}: ${message.replace(/^(schedule|subscription|connection)\.(?=[a-z])/, "")}`;
    return { content: [{ type: "text", text }], isError: true };
  }
}

function serverOf(tools: readonly OfferedTool[], pipeline: Pipeline): McpServer {
  const server = new McpServer(IDENTITY, { capabilities: { tools: { listChanged: false } } });
  for (const tool of tools) {
    const { name, description, schema: inputSchema, hints: annotations } = tool;
    server.registerTool(name, { description, inputSchema, annotations }, (values) =>
      resultOf(tool, values as JsonObject, pipeline),
    );
  }
  return server;
}

/** Answers one message with a server of its own, so that nothing is kept between requests or shared between callers. */
export async function answerMcp(
  request: Request,
  parsedBody: JsonValue,
  tools: readonly OfferedTool[],
  pipeline: Pipeline,
): Promise<McpAnswer> {
  // A token's tools never change, so a stream of notifications would only hold a place.
  const handler = createMcpHandler(() => serverOf(tools, pipeline), { maxSubscriptions: 0, keepAliveMs: 0 });
  try {
    const response = await handler.fetch(request, { parsedBody });
    const body = Buffer.from(await response.arrayBuffer());
    return { status: response.status, headers: Object.fromEntries(response.headers), body };
  } finally {
    await handler.close();
  }
}
