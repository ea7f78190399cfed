import { idsIn } from "../telemetry/context.js";
import type { Exchange } from "./endpoint.js";
import { traceparentOf } from "./traceparent.js";

/** A call, or a request that has not become one yet. */
export type Traceable = Pick<Exchange, "header" | "trace">;

/** What a line of the log says of its call's trace, under the names that OpenTelemetry gives these fields. */
export function traceFields(exchange: Traceable | undefined): { trace_id?: string; span_id?: string } {
  const traceparent = traceparentOf(exchange?.header("traceparent"));
  const ids = exchange?.trace?.ids ?? (traceparent && idsIn(traceparent));
  return ids ? { trace_id: ids.traceId, span_id: ids.spanId } : {};
}
