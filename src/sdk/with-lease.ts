import { durationMs } from "@bufbuild/protobuf/wkt";
import { type LeaseResponse, LeaseState, Outcome, Result } from "../gen/caproute/v1/routing_pb.js";
import { onAbort } from "./abort.js";
import { type CaprouteError, cancelled, clientClosed, invalidOption, LeaseRefusedError } from "./error.js";
import type { LeaseCalls, LeaseOptions, Requirements } from "./lease-calls.js";
import type { Settings } from "./options.js";
import { keepRenewed, leaseLost, RENEW_AFTER, renewalTimeoutMs } from "./renewal.js";
import { statedTraceparent } from "./trace-headers.js";
import { type Annotate, activeTraceparent, inSpan, type SpanPlan } from "./tracing.js";
import { createUsage, type ReportUsed } from "./usage.js";
import { isFinal } from "./work-errors.js";

/** What work is handed while it holds a lease. */
export interface Holding {
  readonly lease: LeaseResponse;
  /** Aborts when the lease is lost or the caller's own signal aborts. */
  readonly signal: AbortSignal;
  readonly reportUsed: ReportUsed;
}

export type LeasedWork<Value> = (holding: Holding) => Value | Promise<Value>;

/**
 * Runs `work` under a lease that is renewed meanwhile, and released afterwards with whether the work returned or threw.
 * Rejects on a refusal or a loss.
 */
export type WithLease = <Value>(
  requirements: Requirements,
  work: LeasedWork<Value>,
  options?: LeaseOptions,
) => Promise<Value>;

const RELEASE_RETRY_MS = 5_000;
const RELEASE_TIMEOUT_MS = 2_000;

export function withLeaseOver(calls: LeaseCalls, settings: Settings, closing: AbortSignal): WithLease {
  async function hold<Value>(
    lease: LeaseResponse,
    ttlMs: number,
    asked: number,
    work: LeasedWork<Value>,
    options: LeaseOptions,
    reportUsed: ReportUsed,
    onResult: (result: Result) => void,
  ): Promise<Value> {
    const { leaseId } = lease;
    const { signal, namespace, headers } = options;
    let since = asked;
    let loss: CaprouteError | undefined;
    // Node makes the signal, which is the costly part, only when it is read.
    const controller = new AbortController();
    const onLost = (error: CaprouteError): void => {
      loss ??= error;
      controller.abort(error);
    };

    // After a wait, or with an id that may have been used before, only a renewal tells how long the lease has left.
    let certain = !options.requestId;
    const giveUp = performance.now() + ttlMs;
    while (!certain || performance.now() - since > ttlMs * RENEW_AFTER) {
      if (performance.now() > giveUp) throw leaseLost(leaseId, "it could not be renewed before the work began");
      since = performance.now();
      await calls
        .renew(leaseId, { signal, namespace, headers, ttlMs, timeoutMs: renewalTimeoutMs(ttlMs), retryMs: ttlMs })
        .catch((error: CaprouteError) => {
          throw signal?.aborted ? error : leaseLost(leaseId, error.message, error);
        });
      certain = true;
    }
    if (signal?.aborted) throw cancelled(signal);

    const renew = (timeoutMs: number): Promise<unknown> =>
      calls.renew(leaseId, { namespace, headers, ttlMs, timeoutMs, retryMs: 0 });
    const renewal = keepRenewed({ leaseId, ttlMs, since, renew, onLost });
    const unwatchCaller = onAbort(signal, () => controller.abort(signal?.reason));
    const unwatchClient = onAbort(closing, () => {
      renewal.stop();
      onLost(leaseLost(leaseId, "its client was closed", clientClosed()));
    });
    let value: Value;
    let result = Result.SUCCEEDED;
    try {
      value = await work({
        lease,
        reportUsed,
        get signal() {
          return controller.signal;
        },
      });
    } catch (error) {
      result = isFinal(error) ? Result.UNSPECIFIED : Result.FAILED;
      throw loss ?? error;
    } finally {
      renewal.stop();
      unwatchCaller();
      unwatchClient();
      // Work that was told to stop says nothing of the agent, however it ended.
      if (!loss && !signal?.aborted) onResult(result);
    }
    if (loss) throw loss;
    return value;
  }

  async function leaseAndHold<Value>(
    requirements: Requirements,
    work: LeasedWork<Value>,
    options: LeaseOptions,
    annotate?: Annotate,
  ): Promise<Value> {
    if (typeof work !== "function") throw invalidOption("work", "is not a function; the options come after it");
    const asked = performance.now();
    const lease = await calls.lease(requirements, options);
    if (lease.outcome !== Outcome.GRANTED) throw new LeaseRefusedError(lease);
    annotate?.({ "caproute.agent": lease.selectedAgent, "caproute.lease.id": lease.leaseId });
    const ttlMs = lease.ttl ? durationMs(lease.ttl) : 0;

    let result: Result | undefined;
    const usage = createUsage();
    // A lease that cannot be released expires, which is no reason to hide what became of the work.
    const release = () =>
      calls
        .release(lease.leaseId, {
          result,
          used: usage.total(),
          namespace: options.namespace,
          headers: options.headers,
          timeoutMs: RELEASE_TIMEOUT_MS,
          retryMs: Math.min(ttlMs, RELEASE_RETRY_MS),
        })
        .catch(() => undefined);

    try {
      const value = await hold(lease, ttlMs, asked, work, options, usage.report, (given) => {
        result = given;
      });
      if ((await release())?.state !== LeaseState.REVOKED) return value;
    } catch (error) {
      await release();
      throw error;
    }
    throw leaseLost(lease.leaseId, "it was revoked after its last renewal");
  }

  return (requirements, work, options = {}) => {
    const plan = (): SpanPlan | undefined => {
      const parent = options?.traceparent || statedTraceparent(options?.headers, settings.headers);
      // A delegation that names no trace stays in its parent's, which only the server knows.
      if (options?.parentLeaseId && !parent && !activeTraceparent()) return undefined;
      return { name: "with lease", kind: "INTERNAL", parent, attributes: {} };
    };
    return inSpan(plan, (annotate) => leaseAndHold(requirements, work, options, annotate));
  };
}
