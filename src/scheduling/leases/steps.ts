import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { enumFilter, idOf } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { release, renew } from "../../core/commands/hold-lease.js";
import { costsOf } from "../../core/fleet/costs.js";
import type { Draft } from "../../core/fleet/draft.js";
import { Rejection } from "../../core/rejection.js";
import {
  LeaseState,
  type ReleaseRequest,
  type ReleaseResponseSchema,
  type RenewRequest,
  type RenewResponseSchema,
  type Result,
  ResultSchema,
} from "../../gen/caproute/v1/routing_pb.js";
import { accessible, mayRenew, owns } from "./access.js";
import { decisionFields } from "./message.js";
import { ttlOf } from "./request.js";

/** One checked request about a lease, to run alone or in a batch. A rejection that it returns, not throws, keeps its changes. */
export type LeaseStep<Reply> = (draft: Draft) => Reply | Rejection;

export function releaseStep(
  request: ReleaseRequest,
  { caller }: Call,
): LeaseStep<MessageInitShape<typeof ReleaseResponseSchema>> {
  const leaseId = idOf(request.leaseId, "lease_id");
  const result = enumFilter<typeof Result>(ResultSchema, request.result, "result");
  const used = costsOf(request.used, "used");
  return (draft) => {
    const lease = release(draft, accessible(draft.lease(leaseId), leaseId, caller, owns), result, used);
    return { state: LeaseState[lease.state], ...decisionFields(lease) };
  };
}

export function renewStep(
  request: RenewRequest,
  { caller }: Call,
): LeaseStep<MessageInitShape<typeof RenewResponseSchema>> {
  const leaseId = idOf(request.leaseId, "lease_id");
  const ttl = ttlOf(request.ttl);
  return (draft) => {
    const lease = renew(draft, accessible(draft.lease(leaseId), leaseId, caller, mayRenew), ttl);
    if (lease instanceof Rejection) return lease;
    return { expireTime: timestampFromMs(lease.expireTime), ttl: durationFromMs(lease.ttl) };
  };
}
