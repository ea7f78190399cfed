import type { JsonObject } from "@bufbuild/protobuf";
import { ask } from "../approvals/ask.js";
import { approvalReader } from "../approvals/waiting.js";
import type { Context } from "../context.js";
import type { Endpoint, Exchange } from "../endpoint.js";
import { namespaceOf } from "../namespace.js";
import type { Call } from "../service.js";
import { checkStorableJson } from "../storable.js";
import { payloadText } from "../tasks/payload.js";
import { toolsOf } from "./catalog.js";
import { approvalJson } from "./listings.js";
import type { Tool, ToolContext } from "./tool.js";

/** A tool, bound to one caller. */
export interface OfferedTool extends Pick<Tool, "name" | "description" | "schema" | "hints"> {
  call(values: JsonObject): Promise<JsonObject>;
}

/** Authenticates a request, and has `serve` answer it with its caller's tools. */
export type Toolbox = (exchange: Exchange, serve: (tools: OfferedTool[]) => Promise<object>) => Promise<object>;

async function callTool(context: ToolContext, tool: Tool, values: JsonObject, call: Call): Promise<JsonObject> {
  checkStorableJson(values);
  if (tool.permission === "allow") return tool.run(values, context, call);
  payloadText(values, "arguments", context.limits);
  const plan = await tool.plan(values, context, call);
  return approvalJson(await ask(context, { tool: tool.name, values, plan }, call));
}

export function createToolbox(base: Context, endpoints: readonly Endpoint[]): Toolbox {
  const context: ToolContext = { ...base, endpoints, readApproval: approvalReader(base) };
  return async (outer, serve) => {
    const pass = await context.callers.authenticate(outer.header("authorization"));
    const { caller } = pass;
    return pass.run(outer, (exchange) => {
      const call = { namespace: namespaceOf("", caller), caller, exchange };
      return serve(
        toolsOf(caller).map((tool) => ({ ...tool, call: (values) => callTool(context, tool, values, call) })),
      );
    });
  };
}
