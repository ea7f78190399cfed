import type { Context } from "../../api/context.js";
import { type Call, EVERYONE, implement, type Rpc, WORKERS } from "../../api/service.js";
import { Rejection } from "../../core/rejection.js";
import { RoutingService } from "../../gen/caproute/v1/routing_pb.js";
import { batchHandlers } from "../leases/batch.js";
import { findParent, needsParent } from "../leases/history.js";
import { createLeasing } from "../leases/leasing.js";
import { listingHandlers } from "../leases/listing.js";
import { leaseRequestOf } from "../leases/request.js";
import { type LeaseStep, releaseStep, renewStep } from "../leases/steps.js";
import { explain } from "./explain.js";

export function routingService(context: Context): Rpc[] {
  const leasing = createLeasing(context);

  async function runStep<Reply>(step: LeaseStep<Reply>, { namespace, caller }: Call): Promise<Reply> {
    const reply = await context.engine.submit(namespace, { caller, urgent: true, run: ({ draft }) => step(draft) });
    if (reply instanceof Rejection) throw reply;
    return reply;
  }

  return implement(RoutingService, {
    lease: {
      roles: WORKERS,
      async handle(request, call) {
        const parent = needsParent(request, call) ? await findParent(context, request, call) : undefined;
        return leasing.lease(leaseRequestOf(request, call, parent), call);
      },
    },
    release: { roles: WORKERS, handle: (request, call) => runStep(releaseStep(request, call), call) },
    renew: { roles: WORKERS, handle: (request, call) => runStep(renewStep(request, call), call) },
    explain: { roles: EVERYONE, handle: (request, call) => explain(context, request, call) },
    ...listingHandlers(context),
    ...batchHandlers(context, leasing),
  });
}
