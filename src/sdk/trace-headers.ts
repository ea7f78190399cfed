// Which trace a call names, and where it says so.
import { headersWith } from "./options.js";
import { activeTraceparent, TRACEPARENT } from "./tracing.js";

type CallHeaders = Parameters<typeof headersWith>[1];

/** The `traceparent` among a call's headers, or else among its client's. Either wins over the active span. */
export function statedTraceparent(own: Readonly<Record<string, string>> | undefined, shared: Headers) {
  for (const name in own) if (name.toLowerCase() === "traceparent") return own[name];
  return shared.get("traceparent") ?? undefined;
}

/** What a request for a lease or a task carries. In the request and not in a header, so that it can join a batch. */
export function traceparentFor(
  options: { readonly traceparent?: string; readonly headers?: Readonly<Record<string, string>> },
  shared: Headers,
): string | undefined {
  if (options.traceparent) return options.traceparent;
  const active = activeTraceparent();
  return active && statedTraceparent(options.headers, shared) === undefined ? active : undefined;
}

/** A call's headers, with the active span as its `traceparent` unless they or the client's state one. */
export function withActiveTrace(own: CallHeaders, shared: Headers): CallHeaders {
  const traceparent = activeTraceparent();
  return traceparent && !shared.has("traceparent") ? headersWith(new Headers({ traceparent }), own) : own;
}

/** A request that travels alone has its trace in the header too, where proxies and the server's span of the call find it. */
export function withTraceOf({ traceparent }: { traceparent?: string }, own: CallHeaders): CallHeaders {
  return traceparent && TRACEPARENT.test(traceparent) ? headersWith(new Headers({ traceparent }), own) : own;
}
