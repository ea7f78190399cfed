import { Heap } from "../heap.js";
import type { Turn } from "./rotation.js";
import type { Route } from "./rows/request.js";
import type { WaiterRow } from "./rows/work.js";

function oldestFirst(a: WaiterRow, b: WaiterRow): number {
  return a.arrival - b.arrival;
}

/** Waiters of one caller, principal and priority that the same agents fit, oldest first. */
export class Bucket implements Turn {
  readonly waiters = new Heap(oldestFirst);

  constructor(
    readonly key: string,
    readonly route: Route,
    readonly caller: Turn,
    readonly principal: Turn,
  ) {}

  get priority(): number {
    return this.caller.priority;
  }

  get at(): number {
    return this.waiters.first?.arrival ?? 0;
  }
}

/** Below zero if `a` is served first. */
export function compareBuckets(a: Bucket, b: Bucket): number {
  return b.priority - a.priority || a.caller.at - b.caller.at || a.principal.at - b.principal.at || a.at - b.at;
}
