import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { idOf, ifSet, isWithin, periodOf } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import { type Call, EVERYONE, type Handlers } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { WaiterRow } from "../../core/fleet/rows/work.js";
import { Rejection } from "../../core/rejection.js";
import { waitReason } from "../../core/routing/wait-reason.js";
import { mapInSlices } from "../../core/slices.js";
import type { ListWaitersRequest, RoutingService } from "../../gen/caproute/v1/routing_pb.js";
import { accessible, mayRead, owns } from "./access.js";
import { asSeenBy, chainAsSeenBy } from "./assignee-view.js";
import { asksFor, workFilterOf } from "./filters.js";
import { findLease } from "./history.js";
import { leaseMessage, waiterMessage } from "./message.js";
import { leasePage } from "./page.js";
import { waitersHeldBy } from "./queued-demand.js";
import { requestHashOf } from "./request.js";
import { leaseKeyOf } from "./request-id.js";

function arrivalKey(waiter: WaiterRow): string {
  return String(waiter.arrival).padStart(16, "0");
}

function waiterFilterOf(request: ListWaitersRequest, call: Call): (waiter: WaiterRow, fleet: Fleet) => boolean {
  const { namespace, caller } = call;
  const { requestId } = request;
  const filter = workFilterOf(request, caller);
  const period = periodOf(request);
  const id = ifSet(request.waiterId, "waiter_id", idOf);
  const requestHash = requestHashOf(requestId, call);
  const cameWithId = (waiter: WaiterRow, fleet: Fleet): boolean =>
    waiter.terms.taskId === undefined
      ? waiter.id === leaseKeyOf(namespace, requestId, waiter)
      : fleet.tasks.get(waiter.id)?.requestHash === requestHash;
  return (waiter, fleet) =>
    (!isRestricted(caller) || owns(caller, waiter)) &&
    (!id || id === waiter.id) &&
    asksFor(waiter, filter) &&
    isWithin(period, waiter.createTime) &&
    (!requestId || cameWithId(waiter, fleet));
}

/** The RPCs that show leases and waiters. */
export function listingHandlers(context: Context) {
  const { engine } = context;
  return {
    getLease: {
      roles: EVERYONE,
      async handle(request, call) {
        const { namespace, caller } = call;
        const id = idOf(request.leaseId, "lease_id");
        const lease = accessible(await findLease(context, call, id), id, caller, mayRead);
        return { lease: leaseMessage(asSeenBy(caller, lease, engine.peek(namespace))) };
      },
    },
    listLeases: {
      roles: EVERYONE,
      async handle(request, call) {
        const { items, nextPageToken } = await leasePage(context, request, call);
        return {
          leases: items.map((lease) => leaseMessage(asSeenBy(call.caller, lease, engine.peek(call.namespace)))),
          nextPageToken,
        };
      },
    },
    listWaiters: {
      roles: EVERYONE,
      handle(request, call) {
        const { caller } = call;
        const pager = pagerOf(request, "waiters");
        const restricted = isRestricted(caller);
        const matches = waiterFilterOf(request, call);
        const quota = ifSet(request.quotaName, "quota_name", normaliseName);
        if (quota && restricted)
          throw new Rejection("ROLE_NOT_ALLOWED", "only an admin or a viewer may filter by quota_name; leave it out");
        return readInParts(context, call, function* (fleet, now) {
          const candidates = quota ? yield* waitersHeldBy(quota, fleet, now) : fleet.rows("waiter");
          const { items, ...page } = yield* pager.search(candidates, arrivalKey, (waiter) => matches(waiter, fleet));
          const waiters = yield* mapInSlices(items, (waiter) =>
            waiterMessage(waiter, chainAsSeenBy(caller, waiter.route, fleet), waitReason(fleet, waiter, restricted)),
          );
          return { waiters, ...page };
        });
      },
    },
  } satisfies Partial<Handlers<typeof RoutingService>>;
}
