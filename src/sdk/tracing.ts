// The SDK's part in a trace, through OpenTelemetry's API alone. Each function is a no-op in a program without it.

import { createRequire } from "node:module";
import type * as OpenTelemetry from "@opentelemetry/api";
import { installHint } from "../files/optional.js";
import { CaprouteError } from "./error.js";

type Api = typeof OpenTelemetry;

/** Where all copies of the API keep what a program has registered. */
const REGISTERED = Symbol.for("opentelemetry.js.api.1");
/** The context key by which tracers and instrumentations are told to record and pass on nothing. */
const SUPPRESSED = Symbol.for("OpenTelemetry SDK Context Key SUPPRESS_TRACING");
export const TRACEPARENT = /^00-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})$/;

let loaded: Api | null | undefined;

function load(): Api | null {
  try {
    const require = createRequire(import.meta.url);
    return require("@opentelemetry/api");
  } catch (error) {
    const remedy = installHint(error, "@opentelemetry/api") ?? "leave this package out of the bundle";
    process.emitWarning(`caproute joins no trace, since it cannot load OpenTelemetry's API; ${remedy}`);
    return null;
  }
}

/** Loaded only once the program has set OpenTelemetry up, which may be after it has made its client. */
function apiInUse(): Api | null {
  if (!(REGISTERED in globalThis)) return null;
  if (loaded === undefined) loaded = load();
  return loaded;
}

export function activeTraceparent(): string | undefined {
  const api = apiInUse();
  const span = api?.trace.getSpanContext(api.context.active());
  if (!span || !api?.isSpanContextValid(span)) return undefined;
  return `00-${span.traceId}-${span.spanId}-${(span.traceFlags & 0xff).toString(16).padStart(2, "0")}`;
}

/** Runs what serves many callers, or goes on in the background, outside the trace of whoever set it off. */
export function untraced<Value>(work: () => Value): Value {
  const api = apiInUse();
  return api ? api.context.with(api.ROOT_CONTEXT.setValue(SUPPRESSED, true), work) : work();
}

export interface SpanPlan {
  readonly name: string;
  readonly kind: "INTERNAL" | "CLIENT" | "CONSUMER";
  /** A traceparent. One that is empty or not valid begins a trace. Unset means the active span. */
  readonly parent?: string;
  readonly attributes: Attributes;
}

type Attributes = Record<string, string | number | string[] | undefined>;

/** Adds to a span what was not known at its start. */
export type Annotate = (attributes: Attributes) => void;

function contextOf({ context, trace, ROOT_CONTEXT }: Api, { parent, kind }: SpanPlan): OpenTelemetry.Context {
  if (parent === undefined) return context.active();
  // Work that arrives has nothing in common with the loop that received it.
  const base = kind === "CONSUMER" ? ROOT_CONTEXT : trace.deleteSpan(context.active());
  const [, traceId, spanId, flags = ""] = TRACEPARENT.exec(parent) ?? [];
  if (!traceId || !spanId) return base;
  return trace.setSpanContext(base, { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true });
}

/** Never the message or the stack, which can quote a payload or a secret. */
function errorTypeOf(error: unknown): string {
  if (error instanceof CaprouteError) return error.reason;
  return error instanceof Error ? error.constructor.name : "_OTHER";
}

async function record<Value>(api: Api, plan: SpanPlan, work: (annotate: Annotate) => Value | Promise<Value>) {
  const { name, kind, attributes } = plan;
  const parent = contextOf(api, plan);
  const span = api.trace.getTracer("caproute").startSpan(name, { kind: api.SpanKind[kind], attributes }, parent);
  try {
    return await api.context.with(api.trace.setSpan(parent, span), () => work((more) => span.setAttributes(more)));
  } catch (error) {
    span.setAttribute("error.type", errorTypeOf(error)).setStatus({ code: api.SpanStatusCode.ERROR });
    throw error;
  } finally {
    span.end();
  }
}

/** Runs `work` with a new span as the active one. `plan` is called only in a program that traces, and may decline. */
export function inSpan<Result>(
  plan: () => SpanPlan | undefined,
  work: (annotate?: Annotate) => Result,
): Result | Promise<Awaited<Result>> {
  const api = apiInUse();
  const planned = api && plan();
  return planned ? (record(api, planned, work) as Promise<Awaited<Result>>) : work();
}
