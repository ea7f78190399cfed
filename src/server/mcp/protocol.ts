import { randomUUID } from "node:crypto";
import type { JsonObject } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import {
  type CallToolRequest,
  type CallToolResult,
  createMcpHandler,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import type { Offer } from "../../control/tools/toolbox.js";
import { STATUS } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { toFailure } from "../shared/failure.js";
import { abandonTask, dispatchToFollow, followTask } from "../shared/follow-task.js";
import type { LocalCalls } from "../shared/local-calls.js";
import type { Pipeline } from "../shared/pipeline.js";
import { cancelCall, labelsOfCall, SESSION_HEADER } from "./cancellation.js";
import { capabilityTools } from "./capability-tools.js";
import type { Outlet } from "./outlet.js";
import { errorResult, errorResultIn, jsonResult, progressReader, taskResult } from "./results.js";

const IDENTITY = { name: "caproute", version: "1" };

/** One request's caller, and what it is answered with. */
interface Asking {
  readonly offer: Offer;
  readonly calls: LocalCalls;
  readonly pipeline: Pipeline;
  readonly outlet: Outlet;
  /** How long a tool's task may be queued. */
  readonly maxWaitMs: number;
}

function refusalText({ pipeline, calls }: Asking, error: unknown): string {
  const { info, message } = toFailure(pipeline.reject(error, "Mcp", calls.exchange));
  // The RPCs nest the fields that tools take at the top.
  return `${info.reason}: ${message.replace(/^(schedule|subscription|connection)\.(?=[a-z])/, "")}`;
}

function capabilitiesOf({ offer, calls }: Asking) {
  const reserved = offer.tools.map(({ name }) => name);
  return offer.withCapabilities ? capabilityTools(calls, offer.call.namespace, reserved) : undefined;
}

async function listTools(asking: Asking, cursor = ""): Promise<ListToolsResult> {
  const own = (cursor === "" ? asking.offer.tools : []).map(({ name, description, schema, hints }) => {
    const inputSchema = schema["~standard"].jsonSchema.input({ target: "draft-2020-12" }) as Tool["inputSchema"];
    return { name, description, inputSchema, annotations: hints };
  });
  try {
    const page = await capabilitiesOf(asking)?.page(cursor);
    return { ...page, tools: [...own, ...(page?.tools ?? [])] };
  } catch (error) {
    const rejection = asking.pipeline.reject(error, "Mcp", asking.calls.exchange);
    if (rejection.code !== STATUS.INVALID_ARGUMENT)
      throw new ProtocolError(ProtocolErrorCode.InternalError, refusalText(asking, rejection));
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      "cursor is not from this list; send the last page's nextCursor",
    );
  }
}

async function runTask(
  asking: Asking,
  capability: string,
  input: JsonObject,
  { mcpReq }: ServerContext,
): Promise<CallToolResult> {
  const { calls, outlet } = asking;
  const { namespace } = asking.offer.call;
  let task = await dispatchToFollow(calls, {
    namespace,
    requiredCapabilities: [capability],
    input,
    labels: labelsOfCall(calls, mcpReq.id),
    maxWait: durationFromMs(asking.maxWaitMs),
  });
  const address = { namespace, taskId: task.taskId };
  const progressToken = mcpReq._meta?.progressToken;
  const progressOf = progressReader();
  let emitted: CallToolResult | undefined;
  try {
    for await (const update of followTask(calls, address)) {
      task = update.task ?? task;
      if (!update.event) continue;
      emitted = errorResultIn(update.event);
      if (emitted || progressToken === undefined) continue;
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, ...progressOf(update.event) } });
      await outlet.drained(calls.exchange.signal);
    }
    return taskResult(task, emitted);
  } catch (error) {
    // A call cannot be resumed, so nobody would get the result.
    const fate = (await abandonTask(calls, address)) ? "has ended or was cancelled" : "may still run";
    return errorResult(`${refusalText(asking, error)} (task ${task.taskId} ${fate})`);
  }
}

async function callTool(asking: Asking, { params }: CallToolRequest, context: ServerContext): Promise<CallToolResult> {
  const values = (params.arguments ?? {}) as JsonObject;
  try {
    const own = asking.offer.tools.find(({ name }) => name === params.name);
    if (own) return jsonResult(await own.call(values));
    const capability = await capabilitiesOf(asking)?.find(params.name);
    if (capability !== undefined) return await runTask(asking, capability, values, context);
  } catch (error) {
    return errorResult(refusalText(asking, error));
  }
  throw new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    `Tool ${quote(params.name)} not found among those that you may use`,
  );
}

/** Answers one message with a server of its own, so that nothing is kept between requests or shared between callers. */
export async function answerMcp(request: Request, message: JsonObject, asking: Asking): Promise<void> {
  let calling: Promise<unknown> | undefined;
  function serverOf(): Server {
    const server = new Server(IDENTITY, { capabilities: { tools: { listChanged: false } } });
    server.setRequestHandler("tools/list", ({ params }) => listTools(asking, params?.cursor));
    server.setRequestHandler("tools/call", async (call, context) => {
      const result = callTool(asking, call, context);
      calling = result.catch(() => {});
      return server.projectCallToolResult(await result, undefined);
    });
    return server;
  }

  if (message.method === "notifications/cancelled" && asking.offer.withCapabilities)
    await cancelCall(asking.calls, asking.offer.call.namespace, (message.params as JsonObject | null)?.requestId);
  // A call is a stream from its start, so that keepalives hold it open through proxies.
  const responseMode = message.method === "tools/call" ? "sse" : "auto";
  const handler = createMcpHandler(serverOf, { maxSubscriptions: 0, responseMode });
  try {
    const response = await handler.fetch(request, { parsedBody: message });
    if (message.method === "initialize" && response.ok) response.headers.set(SESSION_HEADER, randomUUID());
    await asking.outlet.send(response);
  } finally {
    // The call keeps its place until it has cancelled its task.
    await calling;
    await handler.close();
  }
}
