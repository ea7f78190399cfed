// A call's span, by OpenTelemetry's conventions for RPCs. It holds codes, and never a message: those can quote input.
import type { DescService } from "@bufbuild/protobuf";
import { type Attributes, type Span, SpanKind, SpanStatusCode, type Tracer } from "@opentelemetry/api";
import type { CallTrace } from "../../api/endpoint.js";
import { type Rejection, STATUS } from "../../core/rejection.js";
import { parentOf, traceUnder, type WorkTrace } from "../../telemetry/context.js";

/** What agents and clients send all day, whether or not anything happens. */
const QUIET = new Set([
  ...["Heartbeat", "Renew", "BatchRenew", "AppendTaskEvents", "BatchAppendTaskEvents"],
  ...["Watch", "WatchAssignments", "WatchResults", "A2aCard", "ping"],
]);
/** The other codes are the caller's fault, and so no error of a server's span. */
const FAULTS = new Set(["DEADLINE_EXCEEDED", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE"]);
const CODE_NAMES = new Map<number, string>(Object.entries(STATUS).map(([name, code]) => [code, name]));

export type RpcSystem = "grpc" | "connectrpc" | "jsonrpc";

export interface Subject {
  readonly method: { readonly name: string; readonly parent?: DescService };
  /** What a JSON-RPC request says in its body. */
  readonly message?: { readonly method: string | undefined; readonly traceparent?: string | undefined };
}

export function isQuiet({ method, message }: Subject): boolean {
  return QUIET.has(message?.method ?? method.name);
}

export class CallSpan implements CallTrace {
  readonly #span: Span;
  readonly #name: string;
  readonly #isBatch: boolean;
  readonly #items: Span[] = [];

  constructor(
    private readonly tracer: Tracer,
    { method, message }: Subject,
    private readonly system: RpcSystem,
    private readonly caller: string | undefined,
  ) {
    const known = method.parent ? `${method.parent.typeName}/${method.name}` : message?.method;
    const attributes: Attributes = { "rpc.system.name": system, "rpc.method": known ?? "_OTHER" };
    if (method.name === "Mcp") attributes["mcp.method.name"] = known;
    this.#name = known ?? system;
    this.#isBatch = method.name.startsWith("Batch");
    this.#span = tracer.startSpan(this.#name, { kind: SpanKind.SERVER, attributes }, parentOf(caller));
  }

  get ids(): CallTrace["ids"] {
    return this.#span.spanContext();
  }

  forWork(stated: string | undefined, isDelegated: boolean): WorkTrace {
    // The SDKs name a lone request's trace in the header too.
    if (stated === undefined || (stated === this.caller && !this.#isBatch)) {
      if (this.caller === undefined && isDelegated) return {};
      if (this.caller !== undefined || !this.#isBatch) return traceUnder(this.#span, this.caller);
    }
    // The requests of a batch have nothing to do with each other, so each is in a trace of its own.
    const links = [{ context: this.#span.spanContext() }];
    const item = this.tracer.startSpan(`${this.#name} item`, { kind: SpanKind.SERVER, links }, parentOf(stated));
    this.#items.push(item);
    return traceUnder(item, stated);
  }

  end(failure: Rejection | undefined): void {
    const span = this.#span;
    const code = CODE_NAMES.get(failure?.code ?? 0) ?? "OK";
    const said = this.system === "connectrpc" ? code.toLowerCase().replace("cancelled", "canceled") : code;
    // JSON-RPC has codes of its own, and Connect has none for a success.
    if (this.system === "grpc" || (failure && this.system === "connectrpc")) span.setAttribute("rpc.status_code", said);
    if (failure) span.setAttribute("caproute.error.reason", failure.reason);
    if (FAULTS.has(code)) span.setAttribute("error.type", said).setStatus({ code: SpanStatusCode.ERROR });
    for (const item of this.#items) item.end();
    span.end();
  }
}
