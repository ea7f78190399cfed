import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { enumFilter, idOf, timestampOf } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { type Call, EVERYONE, type Handlers } from "../../api/service.js";
import { storedPage } from "../../api/stored-page.js";
import type { WaiterRow } from "../../core/fleet/rows.js";
import { waitReason } from "../../core/routing/wait-reason.js";
import {
  type LeaseState,
  LeaseStateSchema,
  type ListLeasesRequest,
  type RoutingService,
} from "../../gen/caproute/v1/routing_pb.js";
import { LeaseEntity } from "../../store/entities/fleet.js";
import { accessible, mayRead, owns } from "./access.js";
import { asSeenBy, chainAsSeenBy } from "./assignee-view.js";
import { workFilters } from "./filters.js";
import { findLease } from "./history.js";
import { leaseMessage, routeMessage } from "./message.js";

function filtersOf(request: ListLeasesRequest, call: Call): object[] {
  const filters = workFilters(request, call);
  const state = enumFilter<typeof LeaseState>(LeaseStateSchema, request.state, "state");
  if (state) filters.push(state === "ACTIVE" ? { activeAgent: { $ne: null } } : { state });
  return filters;
}

function arrivalKey(waiter: WaiterRow): string {
  return String(waiter.arrival).padStart(16, "0");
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
        const listing = {
          asker: call,
          pager: pagerOf(request, "leases"),
          filters: filtersOf(request, call),
        };
        const { items, nextPageToken } = await storedPage(context, LeaseEntity, { ...listing, first: "newest" });
        return {
          leases: items.map((lease) => leaseMessage(asSeenBy(call.caller, lease, engine.peek(call.namespace)))),
          nextPageToken,
        };
      },
    },
    listWaiters: {
      roles: EVERYONE,
      handle(request, { namespace, caller }) {
        const pager = pagerOf(request, "waiters");
        const restricted = isRestricted(caller);
        return engine.read(namespace, (fleet) => {
          const visible = [...fleet.rows("waiter")].filter((waiter) => !restricted || owns(caller, waiter));
          const { items, nextPageToken } = pager.pick(visible, arrivalKey);
          const waiters = items.map((waiter) => ({
            waiterId: waiter.id,
            route: routeMessage(chainAsSeenBy(caller, waiter.route, fleet)),
            priority: waiter.terms.priority,
            createTime: timestampOf(waiter.createTime),
            readyTime: timestampOf(waiter.startTime),
            expireTime: timestampOf(waiter.expireTime),
            routingReason: waitReason(fleet, waiter, restricted),
            taskId: waiter.terms.taskId,
          }));
          return { waiters, nextPageToken, totalSize: visible.length };
        });
      },
    },
  } satisfies Partial<Handlers<typeof RoutingService>>;
}
