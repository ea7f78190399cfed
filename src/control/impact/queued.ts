// The tasks and Lease calls that wait, sorted into kinds so that each kind is tried once.
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Route } from "../../core/fleet/rows/request.js";
import type { WaiterRow } from "../../core/fleet/rows/work.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import { kindOf, type Work, type WorkList } from "./work.js";

/** The namespace waits while each kind is tried, and a full queue of 100,000 kinds would take seconds. */
const MOST_KINDS = 5_000;

/** None of these decides whether work has a route, and whoever reads a preview may see every group. */
const UNTOLD = { caller: undefined, avoided: undefined, restricted: undefined, affinityKey: undefined };

function plain(route: Route): Route {
  const { caller, avoided, restricted, affinityKey } = route;
  return caller || avoided || restricted || affinityKey ? Object.assign({}, route, UNTOLD) : route;
}

/** It stops at the first waiter of one kind too many. */
export function* queuedWork(waiters: Iterable<WaiterRow>): Sliced<{ kinds: Map<string, Work>; truncated: boolean }> {
  const kinds = new Map<string, Work & { waiters: WaiterRow[] }>();
  let truncated = false;
  function* untilFull(): Iterable<WaiterRow> {
    for (const waiter of waiters) {
      if (truncated) return;
      if (waiter.deadlock === null) yield waiter;
    }
  }
  yield* forEachOf(untilFull(), (waiter) => {
    const route = plain(waiter.route);
    const kind = kindOf(route);
    if (kinds.get(kind)?.waiters.push(waiter)) return;
    truncated = kinds.size === MOST_KINDS;
    if (!truncated) kinds.set(kind, { route, waiters: [waiter], wasRoutable: false });
  });
  return { kinds, truncated };
}

/** What waits, and the recent requests that are of no kind that waits. */
export function* queuedAndRecent(fleet: Fleet, recent: readonly Work[]): Sliced<[queued: WorkList, recent: Work[]]> {
  const { kinds, truncated } = yield* queuedWork(fleet.queue.waiters.values());
  const others: Work[] = [];
  yield* forEachOf(recent, (request) => {
    // Without its executor a new request is refused, while one that waits may still be served.
    const queued = request.route.executor === undefined && kinds.get(kindOf(request.route));
    if (queued) kinds.set(kindOf(request.route), { ...queued, lastSeenTime: request.lastSeenTime });
    else others.push(request);
  });
  return [{ work: [...kinds.values()], truncated }, others];
}
