import type { DescMethod, Message } from "@bufbuild/protobuf";
import { MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import type { WorkTrace } from "../telemetry/context.js";

/** What a watcher of a task holds beyond an ordinary wait, if its client does not read. It measured 95 kB in all over Connect. */
export const WATCHER_BYTES = 70_000;

/** A call's span. */
export interface CallTrace {
  readonly ids: { readonly traceId: string; readonly spanId: string };
  /** The trace of a lease or task that the call asks for. A delegation that came with none gets none, and so inherits. */
  forWork(stated: string | undefined, isDelegated: boolean): WorkTrace;
}

/** What an adapter knows of one call, whatever the protocol. */
export interface Exchange {
  /** A request header, by its lower-case name. */
  header(name: string): string | undefined;
  /** Unset while tracing is off. */
  readonly trace?: CallTrace | undefined;
  /** Whether the caller has gone, its deadline has passed or its token has stopped being good. Cheap to read. */
  readonly cancelled: boolean;
  /** Aborts when `cancelled` turns true. Only waits and streams read it, so an adapter can make it lazily. */
  readonly signal: AbortSignal;
  /**
   * Counts the rest of the call against `waitingCalls`, before it does anything, with the heap that it may hold beyond an
   * ordinary wait's. Throws if its share is used up. Only the first time counts.
   */
  reserveWait(extraBytes?: number): void;
  /**
   * Says that the call now waits on others, so that it stops counting as in flight: waiters must not keep out the
   * calls that would free them. It comes after `reserveWait`. A shutdown still waits.
   */
  park(): void;
  /** Drops an RPC's stream with no status, which a client that does not read could not be sent. It is then cancelled. */
  cutOff?(): void;
}

export type Reply = Promise<object> | AsyncIterable<object>;

/** One RPC, ready for any adapter. Responses are init shapes: pass them through `create(method.output, …)`. */
export interface Endpoint {
  readonly method: DescMethod;
  /** A promise for a unary method; for a server stream, an async iterable or a promise of one. It may throw rejections. */
  invoke(request: Message, exchange: Exchange): Reply;
}

export function isRead({ method }: Pick<Endpoint, "method">): boolean {
  return method.idempotency === MethodOptions_IdempotencyLevel.NO_SIDE_EFFECTS;
}
