import { AsyncLocalStorage } from "node:async_hooks";
import { isJSONRPCRequest, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Target } from "./credentials.js";
import { fetchFor } from "./http.js";
import { MESSAGE_BYTES } from "./outside.js";

/** An MCP server on standard input and output. */
export interface Program {
  readonly command: readonly string[];
  /** Kept out of its environment. */
  readonly token?: string | undefined;
}

/** In the range that JSON-RPC leaves to implementations. */
export const STREAM_LOST = -32_099;
/** Time for a cancel to arrive before its request's stream closes, and for an answered one to close by itself. */
const LINGER_MS = 500;

const requestOver = new AsyncLocalStorage<AbortSignal>();

/**
 * The SDK leaves a request waiting when its stream breaks. Before the protocol of 2026 it also leaves the stream of a
 * cancelled one open, while closing it is the only cancel that a server without sessions hears.
 */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    const over = requestOver.getStore();
    if (!over || !isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: STREAM_LOST, message: "its stream ended without an answer" };
    return super.send(message, {
      ...options,
      requestSignal: options?.requestSignal ?? over,
      // After an answer, the SDK drops this one.
      onRequestStreamEnd: () => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error }),
    });
  }
}

/** Whatever becomes of a request that is made in here, it leaves no stream open. */
export function tidily<Result>(request: () => Promise<Result>): Promise<Result> {
  const over = new AbortController();
  return requestOver.run(over.signal, request).finally(() => setTimeout(() => over.abort(), LINGER_MS).unref());
}

/** The bridge's own, as any wrapper passes on, less all that is caproute's. */
function environmentFor({ token }: Program): Record<string, string> {
  const kept = Object.entries(process.env).flatMap(([name, value = ""]) =>
    /^CAPROUTE_/i.test(name) || (token && value.includes(token)) ? [] : [[name, value]],
  );
  return Object.fromEntries(kept);
}

export function transportTo(server: Target | Program): Transport {
  if ("url" in server) return new HttpTransport(server.url, { fetch: fetchFor(server) });
  const [command = "", ...args] = server.command;
  return new StdioClientTransport({ command, args, env: environmentFor(server), maxBufferSize: MESSAGE_BYTES });
}
