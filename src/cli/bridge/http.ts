// The `fetch` that both protocols' SDKs are given. Node's own gives up on a reply that is silent for five minutes, whatever
// the bridge's settings, and would follow a redirect with the credentials.
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { RetryLaterError } from "../../sdk/work-errors.js";
import type { Target } from "./credentials.js";
import { MESSAGE_BYTES, Unauthorized, Unreachable, Unsent } from "./outside.js";

type Fetch = (address: string | URL | Request, init?: RequestInit) => Promise<Response>;

const MOST_REDIRECTS = 5;
/** An idle connection is closed before most servers would, so that no request races their closing of it. */
const POOL = { keepAlive: true, timeout: 2_000 };
const AGENTS = { http: new http.Agent(POOL), https: new https.Agent(POOL) };

/** `Retry-After` holds seconds or a date. */
export function retryLater(message: string, retryAfter = ""): RetryLaterError {
  const millis = /^\d+(\.\d+)?$/.test(retryAfter) ? Number(retryAfter) * 1_000 : Date.parse(retryAfter) - Date.now();
  return new RetryLaterError(message, { retryAfterMs: Number.isNaN(millis) ? undefined : Math.max(millis, 0) });
}

function broken(error: unknown, signal: RequestInit["signal"]): unknown {
  if (signal?.aborted) return signal.reason;
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "ECONNREFUSED") return new Unsent("the connection was refused");
  return new Unreachable(
    code === "ECONNRESET" ? "the connection was lost" : `the connection failed (${code ?? message})`,
  );
}

function send(url: URL, { method, body, signal }: RequestInit, headers: Record<string, string>) {
  const [module, agent] = url.protocol === "https:" ? [https, AGENTS.https] : [http, AGENTS.http];
  return new Promise<IncomingMessage>((resolve, reject) => {
    signal?.throwIfAborted();
    const request = module.request(url, { method, headers, agent }, resolve);
    // Not the `signal` option, which would also end the connection when it serves a later request.
    const abort = (): void => void request.destroy(new Error("aborted"));
    signal?.addEventListener("abort", abort);
    request.on("close", () => signal?.removeEventListener("abort", abort));
    request.on("error", (error) => reject(broken(error, signal))).end(body ?? undefined);
  });
}

/** It reads only as fast as its reader does. An event stream may be endless, but none of its events. */
function bodyOf(reply: IncomingMessage, signal: RequestInit["signal"]): ReadableStream<Uint8Array> {
  const isStream = reply.statusCode === 200 && reply.headers["content-type"]?.startsWith("text/event-stream");
  const chunks: AsyncIterator<Buffer> = reply[Symbol.asyncIterator]();
  let bytes = 0;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next().catch((error: unknown) => Promise.reject(broken(error, signal)));
      if (done) return controller.close();
      bytes = isStream && (value.includes("\n\n") || value.includes("\n\r\n")) ? 0 : bytes + value.length;
      if (bytes <= MESSAGE_BYTES) return controller.enqueue(value);
      reply.destroy();
      throw new Error(`it sent a message of over ${MESSAGE_BYTES} bytes`);
    },
    cancel: () => void reply.destroy(),
  });
}

/** The statuses that mean the same in every protocol. */
function refusalOf({ statusCode = 0, headers }: IncomingMessage, withheld: URL | undefined): Error | undefined {
  const status = `HTTP ${statusCode} ${http.STATUS_CODES[statusCode] ?? ""}`.trim();
  if (statusCode === 429) return retryLater(`it answered ${status}`, headers["retry-after"]);
  if ([502, 503, 504].includes(statusCode)) return new Unreachable(`it answered ${status}`);
  if (statusCode < 200 || statusCode > 599) return new Error(`it answered ${status}`);
  if (statusCode !== 401 && statusCode !== 403) return undefined;
  const remedy = withheld
    ? `${withheld.origin} gets the bridge's headers only with --trust-origin`
    : "check the bridge's --bearer-env or --header-env";
  // A 403 may be about this one request, so it does not show that the bridge is locked out.
  return new (statusCode === 401 ? Unauthorized : Error)(`it answered ${status}; ${remedy}`);
}

export function fetchFor(target: Target): Fetch {
  return async (address, init = {}) => {
    let url = new URL(String(address));
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const given = Object.fromEntries(new Headers(init.headers));
      const reply = await send(url, init, { "user-agent": "caproute", ...target.headersFor(url), ...given });
      const { statusCode: status = 0, headers } = reply;
      const refusal = refusalOf(reply, target.hasHeaders && !target.trusts(url) ? url : undefined);
      const location = status >= 300 && status < 400 ? headers.location : undefined;
      if (!refusal && location === undefined) {
        const isEmpty = [204, 205, 304].includes(status);
        if (isEmpty) reply.resume();
        const named = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
        return new Response(isEmpty ? null : bodyOf(reply, init.signal), { status, headers: named });
      }
      reply.destroy();
      if (refusal) throw refusal;
      const next = new URL(location ?? "", url);
      if (next.origin !== url.origin && !target.trusts(next))
        throw new Error(`it redirects to another origin, ${next.origin}; if that is right, give that address instead`);
      if ((init.method ?? "GET") !== "GET" && status !== 307 && status !== 308)
        throw new Error(
          `it redirects with HTTP ${status}, which a request's body does not follow; give the new address`,
        );
      url = next;
    }
    throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
  };
}
