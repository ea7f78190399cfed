import { randomUUID } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Duration, durationFromMs } from "@bufbuild/protobuf/wkt";
import { createClient, type Transport } from "@connectrpc/connect";
import {
  LeaseRequestSchema,
  type LeaseResponse,
  type ReleaseResponse,
  type RenewResponse,
  Result,
  RoutingService,
} from "../gen/caproute/v1/routing_pb.js";
import { invalidOption } from "./error.js";
import { checkFields, checkOptions, type Keys } from "./known-keys.js";
import { checkedMs, type Settings } from "./options.js";
import { retrying } from "./retry.js";
import { type CallOptions, shortCalls } from "./short-calls.js";
import { traceparentFor } from "./trace-headers.js";
import type { Amounts } from "./usage.js";

export interface RenewOptions extends CallOptions {
  /** How long the lease lives without a renewal, from 1 s to 24 h. Unset means 60 s, or in a renewal the lease's own. */
  readonly ttlMs?: number;
}

export interface ReleaseOptions extends CallOptions {
  /** How the work went. An agent that keeps failing where its peers do not is ejected. Unset says nothing. */
  readonly result?: Result;
  /** What the work really cost. It replaces the lease's `costs` in quotas with a window. */
  readonly used?: Amounts;
}

type LeaseFields = Exclude<MessageInitShape<typeof LeaseRequestSchema>, { $typeName: string }>;

export interface LeaseOptions
  extends RenewOptions,
    Omit<LeaseFields, "$typeName" | "namespace" | "requiredCapabilities" | "ttl" | "maxWait"> {
  /** How long to wait for a slot, over all attempts. Unset means not at all. */
  readonly maxWaitMs?: number;
}

const CALL_KEYS: Keys<CallOptions> = { signal: true, headers: true, namespace: true, timeoutMs: true, retryMs: true };
const RENEW_KEYS: Keys<RenewOptions> = { ...CALL_KEYS, ttlMs: true };
const RELEASE_KEYS: Keys<ReleaseOptions> = { ...CALL_KEYS, result: true, used: true };

/** What a lease and a task both take. */
export const WORK_KEYS: Keys<Omit<LeaseOptions, "namespace" | "parentLeaseId" | "timeoutMs" | "retryMs">> = {
  agent: true,
  preferredAgents: true,
  excludedAgents: true,
  executor: true,
  principal: true,
  ttlMs: true,
  maxWaitMs: true,
  waitForAgent: true,
  priority: true,
  requestId: true,
  delegationScope: true,
  labels: true,
  costs: true,
  affinityKey: true,
  traceparent: true,
  signal: true,
  headers: true,
};
const LEASE_KEYS: Keys<LeaseOptions> = { ...WORK_KEYS, ...CALL_KEYS, parentLeaseId: true };

export type Requirements = string | readonly string[];

/** The calls of a lease's life, each retried, and sent in one batch with others made at the same time. */
export interface LeaseCalls {
  /** A refusal is a response. Every attempt carries the same request id. */
  lease(requirements: Requirements, options?: LeaseOptions): Promise<LeaseResponse>;
  renew(leaseId: string, options?: RenewOptions): Promise<RenewResponse>;
  release(leaseId: string, options?: ReleaseOptions): Promise<ReleaseResponse>;
}

export function ttlOf(ttlMs: number | undefined): Duration | undefined {
  return ttlMs === undefined ? undefined : durationFromMs(checkedMs(ttlMs, "ttlMs", 1_000));
}

export function leaseCalls(replicas: Transport, settings: Settings, closing: AbortSignal): LeaseCalls {
  const routing = createClient(RoutingService, replicas);
  const { batchable, timeoutOf, retryOf } = shortCalls(settings, closing);
  const sendLease = batchable<LeaseFields, LeaseResponse>(routing.lease, routing.batchLease);
  const sendRenew = batchable<{ namespace: string; leaseId: string; ttl?: Duration }, RenewResponse>(
    routing.renew,
    routing.batchRenew,
  );
  const sendRelease = batchable<
    { namespace: string; leaseId: string; result?: Result; used?: Amounts },
    ReleaseResponse
  >(routing.release, routing.batchRelease);

  /** Cancels on the wire, which has the server withdraw the call and take back what only it was to hear of. */
  function leaseAlone(request: LeaseFields, maxWaitMs: number, options: CallOptions): Promise<LeaseResponse> {
    const { signal, headers } = options;
    const timeoutMs = timeoutOf(options);
    const retryMs = retryOf(options);
    const deadline = performance.now() + maxWaitMs;
    const attempt = (): Promise<LeaseResponse> => {
      const left = Math.max(0, Math.ceil(deadline - performance.now()));
      const maxWait = durationFromMs(Math.min(left, maxWaitMs));
      return routing.lease({ ...request, maxWait }, { signal, headers, timeoutMs: left + timeoutMs });
    };
    return retrying(attempt, retryMs && Math.max(retryMs, maxWaitMs), closing, signal);
  }

  const release: LeaseCalls["release"] = async (leaseId, options = {}) => {
    checkOptions(options, RELEASE_KEYS);
    const { result, used } = options;
    if (result !== undefined && !(typeof result === "number" && result in Result))
      throw invalidOption("result", `is ${String(result)}; give Result.SUCCEEDED or Result.FAILED`);
    return sendRelease({ namespace: options.namespace || settings.namespace, leaseId, result, used }, options);
  };

  return {
    release,
    async renew(leaseId, options = {}) {
      checkOptions(options, RENEW_KEYS);
      const namespace = options.namespace || settings.namespace;
      return sendRenew({ namespace, leaseId, ttl: ttlOf(options.ttlMs) }, options);
    },
    async lease(requirements, options = {}) {
      checkOptions(options, LEASE_KEYS);
      const { signal, headers, timeoutMs: _timeout, retryMs: _retry, ttlMs, maxWaitMs = 0, ...fields } = options;
      checkFields(LeaseRequestSchema, fields);
      const request: LeaseFields = fields;
      const namespace = options.namespace || settings.namespace;
      request.namespace = namespace;
      request.requiredCapabilities = typeof requirements === "string" ? [requirements] : [...requirements];
      request.requestId ||= randomUUID();
      request.ttl = ttlOf(ttlMs);
      request.traceparent = traceparentFor(options, settings.headers);
      // Another call may share an id of the caller's own, so only the server can tell that its grant is unwanted.
      if (checkedMs(maxWaitMs, "maxWaitMs", 0) > 0 || (signal && options.requestId))
        return leaseAlone(request, Math.round(maxWaitMs), options);
      return sendLease(request, options, ({ leaseId }) => {
        // Nobody is left to tell of a failure, and the lease then expires.
        if (leaseId) release(leaseId, { namespace, headers, retryMs: 5_000 }).catch(() => {});
      });
    },
  };
}
