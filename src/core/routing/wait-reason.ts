import type { Fleet } from "../fleet/fleet.js";
import type { WaiterRow } from "../fleet/rows/work.js";
import { standpointOf } from "../fleet/standpoint.js";
import { decide } from "./decide.js";
import { inquire } from "./inquiry.js";

/** Why a waiter waits now, in words for a reader who is `restricted` or not. */
export function waitReason(fleet: Fleet, waiter: WaiterRow, restricted: boolean): string {
  const { id, route, startTime, deadlock } = waiter;
  const delay = startTime === null ? undefined : fleet.tasks.get(id)?.reason;
  return (
    deadlock ??
    delay ??
    decide(inquire(fleet, { ...route, restricted: restricted || undefined }, standpointOf(waiter, fleet.queue.now)))
      .reason
  );
}
