import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  type Client,
  ProtocolError,
  ProtocolErrorCode,
  type Tool,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { FinalError, isRetryLater } from "../../sdk/work-errors.js";
import { toolCapability } from "../imports/capabilities.js";
import type { Target } from "./credentials.js";
import { createSessions, type Sessions } from "./mcp-session.js";
import type { Program } from "./mcp-transport.js";
import { type Call, type Listener, MESSAGE_BYTES, type Outside, PROBE_MS, traced, within } from "./outside.js";

/** Looser than the SDK's, under which one odd tool would hide them all. */
const PAGE = z.object({ tools: z.array(z.looseObject({ name: z.string() })), nextCursor: z.string().nullish() });
type Listed = z.infer<typeof PAGE>["tools"][number];

const MOST_TOOLS = DEFAULT_LIMITS.patternsPerAgent;
const MOST_PAGES = 500;
/** How much progress may wait for the server to store it. */
const MOST_WAITING_BYTES = 256 * 1024;
const LIST_MS = 60_000;
/** What a task's error holds. */
const LONGEST_ERROR = 4_096;
/** The call's own signal bounds it. */
const NO_TIMEOUT = 2 ** 31 - 1;

async function listTools(client: Client): Promise<Listed[]> {
  if (!client.getServerCapabilities()?.tools) throw new Error("it offers no tools");
  const tools: Listed[] = [];
  const giveUp = performance.now() + LIST_MS;
  let cursor: string | undefined;
  for (let pages = 0, bytes = 0; pages < MOST_PAGES && performance.now() < giveUp; pages++) {
    const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } };
    const page = await within(PROBE_MS, (signal) => client.request(request, PAGE, { signal }));
    bytes += JSON.stringify(page).length;
    if (tools.length + page.tools.length > MOST_TOOLS) throw new Error(`it lists over ${MOST_TOOLS} tools`);
    if (bytes > 2 * MESSAGE_BYTES) throw new Error(`its list of tools is over ${2 * MESSAGE_BYTES} bytes`);
    tools.push(...page.tools);
    if (!page.nextCursor) return tools;
    cursor = page.nextCursor;
  }
  throw new Error(`its list of tools did not end within ${MOST_PAGES} pages and ${LIST_MS / 1_000}s`);
}

/** Final, since the arguments are the usual cause, and those must not count against the bridge. */
async function toolError(result: CallToolResult, call: Call): Promise<FinalError> {
  const texts = result.content.flatMap((part) => (part.type === "text" ? [part.text] : []));
  const text = texts.join("\n");
  const isWhole = text.length <= LONGEST_ERROR && texts.length === result.content.length && !result.structuredContent;
  if (!isWhole) await call.emit({ result });
  return new FinalError(text.trim() === "" ? "the tool reported an error, with no text" : text);
}

async function callTool(sessions: Sessions, { name, inputSchema }: Listed, call: Call): Promise<object> {
  const { input, signal, traceparent } = call;
  const progressToken = randomUUID();
  let waitingBytes = 0;
  sessions.progress.set(progressToken, async ({ progress, total, message }) => {
    // Nothing can slow one call of a shared connection, and later progress supersedes what is skipped.
    if (waitingBytes > MOST_WAITING_BYTES) return;
    const bytes = 100 + (message?.length ?? 0);
    waitingBytes += bytes;
    await call.emit({ progress, total, message });
    waitingBytes -= bytes;
  });
  const params = { name, arguments: input, _meta: { progressToken, traceparent } };
  // The SDK copies some arguments into headers, as the schema says.
  const toolDefinition = { name, inputSchema } as Tool;
  try {
    const result = await sessions.use((client) =>
      client.callTool(params, { signal, toolDefinition, timeout: NO_TIMEOUT }),
    );
    if (result.isError) throw await toolError(result, call);
    return result;
  } catch (error) {
    const isCallers = error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams;
    throw isCallers ? new FinalError(error.message) : error;
  } finally {
    sessions.progress.delete(progressToken);
  }
}

/** As OpenTelemetry's conventions for MCP have it. */
function spanOf({ name }: Listed) {
  return { name: `tools/call ${name}`, attributes: { "mcp.method.name": "tools/call", "gen_ai.tool.name": name } };
}

/** `prefix` is from `toolPrefix`. */
export function mcpServer(server: Target | Program, prefix: string, { onChange }: Listener): Outside {
  const sessions = createSessions(server, onChange);
  return {
    noun: "the MCP server",
    close: sessions.close,
    async list() {
      const tools = await sessions.use(listTools).catch(async (error: unknown) => {
        if (!isRetryLater(error)) await sessions.dropIfIdle();
        throw error;
      });
      return {
        offers: tools.map((tool) => ({
          describe: (warn) => toolCapability(prefix, tool, warn),
          run: (call) => traced(spanOf(tool), call, (sent) => callTool(sessions, tool, sent)),
        })),
      };
    },
  };
}

/** All its tools, for an import. */
export async function fetchTools(target: Target): Promise<object> {
  const sessions = createSessions(target, () => {});
  return { tools: await sessions.use(listTools).finally(sessions.close) };
}
