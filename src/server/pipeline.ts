import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import { Rejection } from "../core/rejection.js";
import { asRejection } from "../db/unavailable.js";
import type { Endpoint } from "../features/endpoint.js";
import type { Decoded } from "./decode.js";
import type { CallExchange } from "./exchange.js";

/** What every call passes through, whatever its protocol. It fails only with rejections. */
export interface Pipeline {
  unary(endpoint: Endpoint, request: Decoded, exchange: CallExchange): Promise<object>;
  stream(endpoint: Endpoint, request: Decoded, exchange: CallExchange): AsyncIterable<object>;
  /** The one error mapping. An unexpected error is logged, and the caller learns only where to look. */
  reject(error: unknown, operation: string): Rejection;
  readonly draining: boolean;
  /** Refuses new calls, and resolves when those in flight have been answered. */
  drain(): Promise<void>;
}

export function createPipeline(maxInFlight: number, log: Logger): Pipeline {
  let inFlight = 0;
  let onDrained: (() => void) | undefined;

  function admit(request: Decoded): asserts request is Exclude<Decoded, Rejection> {
    if (onDrained) throw new Rejection("SHUTTING_DOWN", "this replica is shutting down; retry, on another if you can");
    if (request instanceof Rejection) throw request;
    if (inFlight >= maxInFlight) {
      throw new Rejection(
        "OVERLOADED",
        `this replica already has ${maxInFlight} requests in flight; retry after a pause, or raise --requests-in-flight`,
        { limit: String(maxInFlight) },
      );
    }
    inFlight++;
  }

  function leave(exchange: CallExchange): void {
    exchange.settle();
    if (--inFlight === 0) onDrained?.();
  }

  function reject(error: unknown, operation: string): Rejection {
    const rejection = asRejection(error);
    if (rejection) return rejection;
    const errorId = randomUUID();
    log.error({ err: error, errorId, operation }, "a call failed unexpectedly");
    return new Rejection("INTERNAL", `internal error; the server's log has it under ${errorId}`, { errorId });
  }

  function rejectCall(error: unknown, endpoint: Endpoint, exchange: CallExchange): Rejection {
    const aborted = exchange.cancelled && error instanceof Error && error.name === "AbortError";
    return aborted ? new Rejection("CALL_CANCELLED", "the call was cancelled") : reject(error, endpoint.method.name);
  }

  async function* respond(endpoint: Endpoint, request: Decoded, exchange: CallExchange): AsyncGenerator<object, void> {
    admit(request);
    try {
      for await (const response of (await endpoint.invoke(request, exchange)) as AsyncIterable<object>) {
        if (exchange.cancelled) return;
        yield response;
      }
    } catch (error) {
      throw rejectCall(error, endpoint, exchange);
    } finally {
      leave(exchange);
    }
  }

  return {
    reject,
    async unary(endpoint, request, exchange) {
      admit(request);
      try {
        return await endpoint.invoke(request, exchange);
      } catch (error) {
        throw rejectCall(error, endpoint, exchange);
      } finally {
        leave(exchange);
      }
    },
    stream(endpoint, request, exchange) {
      const responses = respond(endpoint, request, exchange);
      // connect-node abandons a stream whose reader has left, which would keep its place and skip its clean-up.
      // The reader is gone, and `respond` has logged any error that was unexpected.
      exchange.signal.addEventListener("abort", () => void responses.return().catch(() => undefined));
      return responses;
    },
    get draining() {
      return onDrained !== undefined;
    },
    drain: () =>
      new Promise((resolve) => {
        onDrained = resolve;
        if (inFlight === 0) resolve();
      }),
  };
}
