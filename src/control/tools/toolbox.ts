import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import type { Endpoint, Exchange } from "../../api/endpoint.js";
import { namespaceOf } from "../../api/namespace.js";
import { longestList } from "../../api/page-bytes.js";
import { replyBytesOf, replyTooLarge } from "../../api/reply-size.js";
import type { Call } from "../../api/service.js";
import { checkStorableJson } from "../../api/storable.js";
import { payloadText } from "../../scheduling/tasks/payload.js";
import { ask } from "../approvals/ask.js";
import { approvalReader } from "../approvals/waiting.js";
import { toolsOf } from "./catalog.js";
import { approvalJson } from "./listings.js";
import type { Tool, ToolContext } from "./tool.js";

const ENVELOPE_BYTES = 1_024;

/** A tool, bound to one caller. */
export interface OfferedTool extends Pick<Tool, "name" | "description" | "schema" | "hints"> {
  call(values: JsonObject): Promise<JsonObject>;
}

/** What one caller is offered. */
export interface Offer {
  readonly call: Call;
  readonly tools: readonly OfferedTool[];
  /** Whether the capabilities that it may use are tools too. An agent's would have no place for its lease. */
  readonly withCapabilities: boolean;
}

/** Authenticates a request in the namespace that it states, if any, and has `serve` answer it. */
export type Toolbox = (
  exchange: Exchange,
  namespace: string,
  serve: (offer: Offer) => Promise<object>,
) => Promise<object>;

async function callTool(context: ToolContext, tool: Tool, values: JsonObject, call: Call): Promise<JsonObject> {
  checkStorableJson(values);
  if (tool.permission === "allow") return tool.run(values, context, call);
  payloadText(values, "arguments", context.limits);
  const plan = await tool.plan(values, context, call);
  return approvalJson(await ask(context, { tool: tool.name, values, plan }, call));
}

/** An answer holds the result twice: as JSON, and as text with that JSON in it. */
function answerBytes(result: JsonObject): number {
  const json = JSON.stringify(result);
  return Buffer.byteLength(json) + Buffer.byteLength(JSON.stringify(json)) + ENVELOPE_BYTES;
}

/** A listing is read again with a smaller page until it fits. */
async function fittingResult(context: ToolContext, tool: Tool, values: JsonObject, call: Call): Promise<JsonObject> {
  const result = await callTool(context, tool, values, call);
  const most = replyBytesOf(context.limits);
  const share = most / answerBytes(result);
  if (share >= 1) return result;
  const held = "page_size" in tool.schema.shape ? longestList(result) : 0;
  if (held <= 1) throw replyTooLarge(most, "read it through the RPCs");
  return fittingResult(context, tool, { ...values, page_size: Math.ceil(held * Math.min(0.5, share)) }, call);
}

export function createToolbox(base: Context, endpoints: readonly Endpoint[]): Toolbox {
  const context: ToolContext = { ...base, endpoints, readApproval: approvalReader(base) };
  return async (outer, namespace, serve) => {
    const pass = await context.callers.authenticate(outer.header("authorization"), namespace);
    const { caller } = pass;
    return pass.run(outer, (exchange) => {
      const call = { namespace: namespaceOf(namespace, caller), caller, exchange };
      const tools = toolsOf(caller).map(
        (tool): OfferedTool => ({ ...tool, call: (values) => fittingResult(context, tool, values, call) }),
      );
      return serve({ call, tools, withCapabilities: caller.role === "CALLER" || caller.role === "ADMIN" });
    });
  };
}
