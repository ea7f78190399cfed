// Between OpenTelemetry's contexts and the W3C `traceparent` text that rows keep. Each text here is in version 00.
import { type Context, ROOT_CONTEXT, type Span, trace } from "@opentelemetry/api";

/** What a lease or a task keeps of its trace. */
export interface WorkTrace {
  readonly traceparent?: string;
  readonly traced?: true;
}

export function idsIn(traceparent: string): { traceId: string; spanId: string } {
  return { traceId: traceparent.slice(3, 35), spanId: traceparent.slice(36, 52) };
}

/** The context in which to start a child of this span, or without one a root. */
export function parentOf(traceparent: string | undefined): Context {
  if (traceparent === undefined) return ROOT_CONTEXT;
  const traceFlags = Number.parseInt(traceparent.slice(53), 16);
  return trace.setSpanContext(ROOT_CONTEXT, { traceFlags, isRemote: true, ...idsIn(traceparent) });
}

/** The trace of work that is asked for in `span`. If the sampler has dropped that, its caller's context is passed on. */
export function traceUnder(span: Span, caller?: string): WorkTrace {
  const { traceId, spanId, traceFlags } = span.spanContext();
  const sampled = traceFlags & 1;
  const traceparent = `00-${traceId}-${spanId}-0${sampled}`;
  return sampled ? { traceparent, traced: true } : { traceparent: caller ?? traceparent };
}
