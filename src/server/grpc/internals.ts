// The places that reach into grpc-js, whose version is therefore pinned. A test fails if any stops working.
import type { Http2Server, ServerHttp2Stream } from "node:http2";
import { type Server, ServerCredentials, type ServerInterceptingCallInterface, status } from "@grpc/grpc-js";
import type { Live } from "../../core/live.js";
import { dropDistantDeadline } from "../shared/deadline.js";
import type { TlsIdentity } from "../shared/listener.js";
import type { Place } from "../shared/place.js";
import { type Body, INFLATERS } from "../shared/reception.js";

/** What a handler gets as its request. */
export interface Undecoded {
  /** The handler takes it out, so that a wait does not keep it. */
  body: Body | undefined;
  readonly place: Place;
  readonly stream: ServerHttp2Stream;
}

/**
 * grpc-js gathers a whole message before any public hook sees it, and its own limits hold for one connection. Only its
 * private stream shows a message arriving. 100 unfinished uploads of 3 MiB held 300 MiB without this, and 36 MiB with
 * it, under the default `--bytes-in-flight` of 32 MiB.
 */
export function streamOf(call: ServerInterceptingCallInterface): ServerHttp2Stream {
  return (call as unknown as { stream: ServerHttp2Stream }).stream;
}

/** The public way to a call's headers is a wrapper, and shows them only after the call has started. */
export function headersOf(call: ServerInterceptingCallInterface): {
  header(name: string): string | undefined;
  bytes: number;
} {
  const headers = (call as unknown as { metadata: { internalRepr: Map<string, (string | Buffer)[]> } }).metadata
    .internalRepr;
  let bytes = call.getHost()?.length ?? 0;
  for (const [name, values] of headers) for (const value of values) bytes += name.length + value.length;
  return { header: (name) => headers.get(name)?.[0]?.toString(), bytes };
}

/** grpc-js would inflate any number of requests at once, each to a thousand times the size that was counted. */
export function leaveUndecoded(call: ServerInterceptingCallInterface, place: Place): void {
  (call as unknown as { decompressMessage: unknown }).decompressMessage = (framed: Buffer, encoding: string) =>
    encoding === "identity" || INFLATERS.has(encoding)
      ? ({ body: { bytes: framed.subarray(5), encoding }, place, stream: streamOf(call) } satisfies Undecoded)
      : Promise.reject({ code: status.UNIMPLEMENTED, details: "the grpc-encoding is not supported; use gzip or none" });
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

/** Gives new connections the current certificate. grpc-js's own reloading would read the files a second time, unchecked. */
export class LiveCredentials extends ServerCredentials {
  constructor(tls: Live<TlsIdentity>) {
    const options = () => ({ ...tls.current, ciphers: process.env.GRPC_SSL_CIPHER_SUITES });
    super({}, options());
    tls.onChange?.(() => this.updateSecureContextOptions(options()));
  }

  override _equals(other: ServerCredentials): boolean {
    return this === other;
  }
}
