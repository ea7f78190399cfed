// The tasks and Lease calls that wait, sorted into kinds so that each kind is tried once.
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Route } from "../../core/fleet/rows/request.js";
import type { WaiterRow } from "../../core/fleet/rows/work.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import { kindOf, type Work } from "./work.js";

/** None of these decides whether work has a route, and whoever reads a preview may see every group. */
const UNTOLD = { caller: undefined, avoided: undefined, restricted: undefined, affinityKey: undefined };

function plain(route: Route): Route {
  const { caller, avoided, restricted, affinityKey } = route;
  return caller || avoided || restricted || affinityKey ? Object.assign({}, route, UNTOLD) : route;
}

export function* queuedWork(waiters: Iterable<WaiterRow>): Sliced<Map<string, Work>> {
  const kinds = new Map<string, Work & { waiters: WaiterRow[] }>();
  yield* forEachOf(waiters, (waiter) => {
    if (waiter.deadlock !== null) return;
    const route = plain(waiter.route);
    const kind = kindOf(route);
    if (!kinds.get(kind)?.waiters.push(waiter)) kinds.set(kind, { route, waiters: [waiter], wasRoutable: false });
  });
  return kinds;
}

/** What waits, and the recent requests that are of no kind that waits. */
export function* queuedAndRecent(fleet: Fleet, recent: readonly Work[]): Sliced<[queued: Work[], recent: Work[]]> {
  const kinds = yield* queuedWork(fleet.queue.waiters.values());
  const others: Work[] = [];
  yield* forEachOf(recent, (request) => {
    // Without its executor a new request is refused, while one that waits may still be served.
    const queued = request.route.executor === undefined && kinds.get(kindOf(request.route));
    if (queued) kinds.set(kindOf(request.route), { ...queued, lastSeenTime: request.lastSeenTime });
    else others.push(request);
  });
  return [[...kinds.values()], others];
}
