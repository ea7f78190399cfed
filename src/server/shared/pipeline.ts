import { randomUUID } from "node:crypto";
import type { Message } from "@bufbuild/protobuf";
import type { Tracer } from "@opentelemetry/api";
import type { Logger } from "pino";
import type { Callers } from "../../api/callers.js";
import type { Endpoint } from "../../api/endpoint.js";
import { type Traceable, traceFields } from "../../api/trace-fields.js";
import { traceparentOf } from "../../api/traceparent.js";
import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";
import type { Monitor } from "../../operations/metrics/monitor.js";
import { asRejection } from "../../store/unavailable.js";
import { CallSpan, isQuiet, type Subject } from "./call-span.js";
import { type Capacity, createCapacity } from "./capacity.js";
import type { Decoded } from "./decode.js";
import type { CallExchange } from "./exchange.js";
import { createReception, type Reception, shareName } from "./reception.js";

/** An RPC, or a route that is counted like one. */
type Operation = Pick<Endpoint, "invoke"> & Subject;

/** What every call passes through, whatever its protocol. It fails only with rejections. */
export interface Pipeline {
  unary(endpoint: Operation, request: Decoded, exchange: CallExchange): Promise<object>;
  stream(endpoint: Endpoint, request: Decoded, exchange: CallExchange): AsyncIterable<object>;
  /** Runs work that is no RPC, which a shutdown waits for. */
  occupy<Result>(work: () => Promise<Result>): Promise<Result>;
  /** The one error mapping. An unexpected error is logged, and the caller learns only where to look. */
  reject(error: unknown, operation: string, exchange: Traceable | undefined): Rejection;
  /** Counts a call that an adapter has refused. */
  turnedAway(method: string, rejection: Rejection): Rejection;
  readonly capacity: Capacity;
  readonly reception: Reception;
  /** The open calls that are parked. */
  readonly waiting: number;
  readonly draining: boolean;
  /** Refuses new calls, and resolves when those in flight have been answered. */
  drain(): Promise<void>;
}

/** A call that was let in. */
interface Admission {
  readonly request: Message;
  leave(failure: Rejection | undefined): void;
}

function shuttingDown(): Rejection {
  return new Rejection("SHUTTING_DOWN", "this replica is shutting down; retry, on another if you can");
}

export function createPipeline(
  limits: Limits,
  log: Logger,
  {
    monitor,
    callers,
    tracer,
  }: { tracer?: Tracer | undefined; monitor?: Monitor; callers?: Pick<Callers, "authenticate"> },
): Pipeline {
  const capacity = createCapacity(limits, log);
  let [running, waiting] = [0, 0];
  let onDrained: (() => void) | undefined;
  const logsCalls = log.isLevelEnabled("debug");

  function turnedAway(method: string, rejection: Rejection): Rejection {
    monitor?.answered(method, rejection.code);
    return rejection;
  }

  function park(): void {
    waiting++;
  }

  function leave(): void {
    if (--running === 0) onDrained?.();
  }

  function report(operation: Operation, exchange: CallExchange, failure: Rejection | undefined): void {
    exchange.trace?.end(failure);
    if (logsCalls && !isQuiet(operation))
      log.debug(
        { operation: operation.method.name, reason: failure?.reason, ...traceFields(exchange) },
        "a call ended",
      );
  }

  function refuse(operation: Operation, exchange: CallExchange, refusal: Rejection): Rejection {
    report(operation, exchange, refusal);
    return turnedAway(operation.method.name, refusal);
  }

  function admit(operation: Operation, request: Decoded, exchange: CallExchange): Admission {
    const { name } = operation.method;
    if (tracer && !isQuiet(operation)) {
      const caller = operation.message?.traceparent ?? traceparentOf(exchange.header("traceparent"));
      exchange.trace = new CallSpan(tracer, operation, exchange.system, caller);
    }
    if (onDrained) throw refuse(operation, exchange, shuttingDown());
    if (request instanceof Rejection) throw refuse(operation, exchange, request);
    const refusal = exchange.place?.assign(shareName((request as { namespace?: unknown }).namespace));
    if (refusal) throw refuse(operation, exchange, refusal);
    running++;
    const started = performance.now();
    exchange.onPark = park;
    return {
      request,
      leave(failure) {
        exchange.settle();
        if (exchange.parked) waiting--;
        monitor?.answered(name, failure?.code ?? 0, (performance.now() - started) / 1000, exchange.parked);
        report(operation, exchange, failure);
        leave();
      },
    };
  }

  function reject(error: unknown, operation: string, exchange: Traceable | undefined): Rejection {
    const rejection = asRejection(error);
    if (rejection) return rejection;
    const errorId = randomUUID();
    log.error({ err: error, errorId, operation, ...traceFields(exchange) }, "a call failed unexpectedly");
    return new Rejection("INTERNAL", `internal error; the server's log has it under ${errorId}`, { errorId });
  }

  function rejectCall(error: unknown, endpoint: Operation, exchange: CallExchange): Rejection {
    const aborted = exchange.cancelled && error instanceof Error && error.name === "AbortError";
    return aborted
      ? new Rejection("CALL_CANCELLED", "the call was cancelled")
      : reject(error, endpoint.method.name, exchange);
  }

  async function* respond(endpoint: Endpoint, request: Decoded, exchange: CallExchange): AsyncGenerator<object, void> {
    const admission = admit(endpoint, request, exchange);
    let failure: Rejection | undefined;
    try {
      for await (const response of (await endpoint.invoke(admission.request, exchange)) as AsyncIterable<object>) {
        if (exchange.cancelled) return;
        yield response;
      }
    } catch (error) {
      failure = rejectCall(error, endpoint, exchange);
      throw failure;
    } finally {
      admission.leave(failure);
    }
  }

  return {
    reject,
    turnedAway,
    capacity,
    reception: createReception({ limits, capacity, callers, reject }),
    get waiting() {
      return waiting;
    },
    async occupy(work) {
      if (onDrained) throw shuttingDown();
      running++;
      return work().finally(leave);
    },
    async unary(endpoint, request, exchange) {
      const admission = admit(endpoint, request, exchange);
      let failure: Rejection | undefined;
      try {
        return await endpoint.invoke(admission.request, exchange);
      } catch (error) {
        failure = rejectCall(error, endpoint, exchange);
        throw failure;
      } finally {
        admission.leave(failure);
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
        if (running === 0) resolve();
      }),
  };
}
