// What a request asks for. Its waiter, lease and task all hold it.
import type { Costs, Estimate } from "./policy.js";

/** One delegating agent above a request. A copy, so that the limits hold after that lease is gone. */
export interface Hop {
  readonly leaseId: string;
  readonly taskId?: string;
  /** That task's owner, who may see and cancel what is below it. */
  readonly taskOwner?: string;
  readonly group: string;
  readonly scope?: readonly string[];
  /** The work below this hop was handed off, and outlives its success. */
  readonly detached?: true;
}

/** All that a decision depends on. Empty parts are left out, which keeps stored leases small. See `ROUTE_FIELDS`. */
export interface Route {
  readonly requirements: readonly string[];
  readonly principal: string;
  /** The asking token's own principal, where that is another. */
  readonly caller?: string;
  readonly pin?: string;
  readonly preferred?: readonly string[];
  readonly excluded?: readonly string[];
  /** The agents of a task's earlier attempts. They come last, and such work is nobody's trial. */
  readonly avoided?: readonly string[];
  readonly executor?: string;
  readonly chain?: readonly Hop[];
  readonly forTask?: true;
  /** Asked by a caller or an agent, to whom groups that no rule opens are only a count. */
  readonly restricted?: true;
  readonly costs?: Costs;
  readonly affinityKey?: string;
}

export function askedBy(caller: string, principal: string): { principal: string; caller: string | undefined } {
  return { principal, caller: caller === principal ? undefined : caller };
}

export function callerOf({ caller, principal }: Route): string {
  return caller ?? principal;
}

/** What a request asks of its lease, beyond the route. */
export interface Terms {
  readonly owner: string;
  readonly priority?: number;
  readonly scope?: readonly string[];
  readonly labels?: Readonly<Record<string, string>>;
  readonly taskId?: string;
  readonly workloadId?: string;
  readonly workflow?: string;
  /** The schedule that made its task. Unlike the `trigger` label, no caller can state it and no child inherits it. */
  readonly scheduleId?: string;
  /** The token that asked, unless that was the admin token. */
  readonly tokenId?: string;
  /** Its token's weight in the queue's rotation. Unset means 1. */
  readonly share?: number;
  /** Only on a lease. */
  readonly estimates?: readonly Estimate[];
  /** The token that it counts against, if that has a `max_leases`. */
  readonly quota?: { readonly tokenId: string; readonly maxLeases: number };
  /** Which of its task's attempts the lease is, from 1. */
  readonly attempt?: number;
  /** How long the lease can live, however it is renewed. */
  readonly timeout?: number;
  /** The W3C trace context in which it was asked for. */
  readonly traceparent?: string;
  /** It has spans of its own in that trace. The sampler is asked once, so that every replica agrees. */
  readonly traced?: true;
}
