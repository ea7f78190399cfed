import type { Fleet } from "../fleet/fleet.js";
import type { WaiterRow } from "../fleet/rows.js";
import { decide } from "./decide.js";
import { inquire } from "./inquiry.js";

/** Why a waiter waits now, in words for a reader who is `restricted` or not. */
export function waitReason(fleet: Fleet, { id, route, startTime, deadlock }: WaiterRow, restricted: boolean): string {
  const delay = startTime === null ? undefined : fleet.tasks.get(id)?.reason;
  return deadlock ?? delay ?? decide(inquire(fleet, { ...route, restricted: restricted || undefined })).reason;
}
