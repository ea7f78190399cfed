import { idsIn } from "../telemetry/context.js";
import type { Exchange } from "./endpoint.js";
import { traceparentOf } from "./traceparent.js";

/** What a line of the log says of its call's trace, under the names that OpenTelemetry gives these fields. */
export function traceFields(exchange: Exchange | undefined): { trace_id?: string; span_id?: string } {
  const traceparent = traceparentOf(exchange?.header("traceparent"));
  const ids = exchange?.trace?.ids ?? (traceparent && idsIn(traceparent));
  return ids ? { trace_id: ids.traceId, span_id: ids.spanId } : {};
}
