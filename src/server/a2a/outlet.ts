import type { IncomingMessage, ServerResponse } from "node:http";
import { formatSSEErrorEvent, formatSSEEvent } from "@a2a-js/sdk";
import { Rejection } from "../../core/rejection.js";
import type { Place } from "../shared/place.js";
import type { Fault } from "./errors.js";

/** Proxies and clients drop a stream that is silent for long. */
const KEEPALIVE_MS = 10_000;
const STREAM_HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

/** Where one call's answer goes. What its client has yet to read counts against the caller's share. */
export class Outlet {
  /** The request's, once that is known. */
  id: string | number | null = null;

  constructor(
    private readonly incoming: IncomingMessage,
    private readonly outgoing: ServerResponse,
    private readonly place: Place | undefined,
  ) {}

  #count(text: string, mayRefuse: boolean): string {
    const size = Buffer.byteLength(text);
    const refusal = mayRefuse ? this.place?.refusalToSend(size) : undefined;
    if (refusal) throw refusal;
    this.place?.sending(size);
    return text;
  }

  /** The answer to a read is refused if there is no room for it. */
  send(body: object, { status = 200, isRead = false } = {}): void {
    const text = this.#count(JSON.stringify(body), isRead);
    if (status === 401) this.outgoing.setHeader("www-authenticate", "Bearer");
    this.outgoing.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" }).end(text);
  }

  fail({ status, error }: Fault): void {
    const body = { jsonrpc: "2.0", id: this.id, error };
    if (this.outgoing.headersSent) this.outgoing.end(formatSSEErrorEvent(body));
    else this.send(body, { status });
  }

  /** Takes the next message only when the last has left. A failure before the first is still a plain answer. */
  async stream(messages: AsyncIterable<object>): Promise<void> {
    const { outgoing } = this;
    const keepalive = setInterval(() => {
      if (outgoing.headersSent && outgoing.writableLength === 0) outgoing.write(": alive\n\n");
    }, KEEPALIVE_MS);
    try {
      for await (const message of messages) {
        const text = this.#count(formatSSEEvent(message), true);
        if (!outgoing.headersSent) outgoing.writeHead(200, STREAM_HEADERS);
        if (!outgoing.write(text)) await this.#drained();
        this.place?.sending(0);
      }
      outgoing.end();
    } finally {
      clearInterval(keepalive);
    }
  }

  /** It watches the socket, since a response that is queued behind another on its connection never closes by itself. */
  async #drained(): Promise<void> {
    const { socket } = this.incoming;
    if (!socket.destroyed)
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          socket.off("close", wake);
          this.outgoing.off("drain", wake);
          resolve();
        };
        socket.on("close", wake);
        this.outgoing.on("drain", wake);
      });
    if (socket.destroyed) throw new Rejection("CALL_CANCELLED", "the call was cancelled");
  }
}
