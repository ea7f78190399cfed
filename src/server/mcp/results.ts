// What a task's events and end are to an MCP client.
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { type CallToolResult, isCallToolResult, type Progress } from "@modelcontextprotocol/server";
import { type Task, TaskState } from "../../gen/caproute/v1/task_pb.js";

/** With any other key, an output only looks like a tool's result, as a model's reply does, and would lose that key. */
const RESULT_KEYS = ["content", "structuredContent", "isError", "resultType", "_meta"];

export function jsonResult(structuredContent: JsonObject): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
}

/** A refusal is a result and not a protocol error, so that the model reads it and can correct itself. */
export function errorResult(text: string): CallToolResult {
  return { content: [{ type: "text", text }], isError: true };
}

function asResult(value: JsonValue | undefined): CallToolResult | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const { resultType: _type, _meta, ...result } = value;
  const hasShape = Array.isArray(value.content) && Object.keys(value).every((key) => RESULT_KEYS.includes(key));
  return hasShape && isCallToolResult(result) ? result : undefined;
}

/** A failed task has only text, so a bridge emits a tool's error result first if there is more to it. */
export function errorResultIn(event: JsonObject): CallToolResult | undefined {
  const result = asResult(event.result);
  return result?.isError ? result : undefined;
}

export function taskResult(
  { taskId, state, error, routingReason, output = {} }: Task,
  emitted?: CallToolResult,
): CallToolResult {
  if (state === TaskState.SUCCEEDED) return asResult(output) ?? jsonResult(output);
  if (state === TaskState.FAILED) return emitted ?? errorResult(error);
  return errorResult(`${TaskState[state]}: ${error || routingReason} (task ${taskId})`);
}

/** MCP wants each notification's number above the last. Events that state none are counted. */
export function progressReader(): (event: JsonObject) => Progress {
  let last: number | undefined;
  let isStated = false;
  return (event) => {
    const stated = typeof event.progress === "number" ? event.progress : undefined;
    isStated ||= stated !== undefined;
    if (stated !== undefined && (last === undefined || stated > last)) last = stated;
    // A whole step could overtake the agent's next number.
    else last = (last ?? 0) + (isStated ? Math.max(1e-6, Math.abs(last ?? 0) * 1e-12) : 1);
    const words = [event.message, event.text].find((value) => typeof value === "string");
    const message = words ?? (stated === undefined ? JSON.stringify(event) : undefined);
    const { total } = event;
    return {
      progress: last,
      ...(typeof total === "number" && total >= last && { total }),
      ...(message !== undefined && { message }),
    };
  };
}
