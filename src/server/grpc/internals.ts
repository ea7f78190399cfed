// The two places that reach into grpc-js, whose version is therefore pinned. A test fails if either stops working.
import type { Http2Server, ServerHttp2Stream } from "node:http2";
import type { Server, ServerCredentials, ServerInterceptingCallInterface } from "@grpc/grpc-js";
import { dropDistantDeadline } from "../shared/deadline.js";

/**
 * grpc-js gathers a whole message before any public hook sees it, and its own limits hold for one connection. Only its
 * private stream shows a message arriving. 100 unfinished uploads of 3 MiB held 300 MiB without this, and 36 MiB with
 * it, under the default `--bytes-in-flight` of 32 MiB.
 */
export function streamOf(call: ServerInterceptingCallInterface): ServerHttp2Stream {
  return (call as unknown as { stream: ServerHttp2Stream }).stream;
}

/**
 * grpc-js has set a call's timer before any public hook runs, so only its private server shows the deadline in time.
 * Without this, a call of 300 ms with a deadline of 30 days got DEADLINE_EXCEEDED after 50 ms.
 */
export function dropDistantDeadlines(server: Server): void {
  const inner = server as unknown as { createHttp2Server(credentials: ServerCredentials): Http2Server };
  const create = inner.createHttp2Server.bind(server);
  inner.createHttp2Server = (credentials) =>
    create(credentials).prependListener("stream", (_stream, headers) => dropDistantDeadline(headers));
}
