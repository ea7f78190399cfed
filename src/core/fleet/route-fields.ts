import type { Route } from "./rows/request.js";

interface RouteField {
  /** Its name in a request and in the contract's `Route`. Null if the server sets it. */
  readonly stated: string | null;
  /** What of it bears on which agents fit, or on a refusal's words. Null if it only ranks, or only quotas read it. */
  readonly signature: ((route: Route) => unknown) | null;
  /** Whether a repeated request id asks for another value than was resolved at first. Null if a repeat may. */
  readonly differs: ((asked: Route, first: Route, parentLeaseId: string | undefined) => boolean) | null;
}

export function valuesDiffer(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) !== JSON.stringify(b);
}

/** Hashes of signatures are stored, so the order of these is kept, and a new field goes last. */
export const ROUTE_FIELDS = {
  requirements: {
    stated: "requiredCapabilities",
    signature: (route) => route.requirements,
    differs: (asked, first) => valuesDiffer(asked.requirements, first.requirements),
  },
  principal: { stated: "principal", signature: (route) => route.principal, differs: null },
  pin: { stated: "agent", signature: (route) => route.pin, differs: (asked, first) => asked.pin !== first.pin },
  preferred: {
    stated: "preferredAgents",
    signature: null,
    differs: (asked, first) => valuesDiffer(asked.preferred, first.preferred),
  },
  excluded: {
    stated: "excludedAgents",
    signature: (route) => route.excluded,
    differs: (asked, first) => valuesDiffer(asked.excluded, first.excluded),
  },
  executor: {
    stated: "executor",
    signature: (route) => route.executor,
    // A child that states none has inherited its parent's.
    differs: (asked, first, parentLeaseId) =>
      asked.executor !== first.executor && (asked.executor !== undefined || parentLeaseId === undefined),
  },
  chain: {
    stated: "parentLeaseId",
    signature: (route) => route.chain?.map(({ group, scope }) => [group, scope]),
    differs: (_, first, parentLeaseId) => parentLeaseId !== first.chain?.at(-1)?.leaseId,
  },
  forTask: { stated: null, signature: (route) => route.forTask, differs: null },
  restricted: { stated: null, signature: (route) => route.restricted, differs: null },
  caller: { stated: null, signature: (route) => route.caller, differs: null },
  // Which agents are avoided only ranks, but work that avoids any is nobody's trial.
  avoided: { stated: null, signature: (route) => route.avoided && true, differs: null },
  // What quotas make of it is in `profileOf`, since most requests state another amount.
  costs: { stated: "costs", signature: null, differs: null },
  affinityKey: {
    stated: "affinityKey",
    signature: null,
    differs: (asked, first) => asked.affinityKey !== first.affinityKey,
  },
} as const satisfies Record<keyof Route, RouteField>;

/** The routing fields that a caller can state, by their names in a request. */
export type StatedField = NonNullable<(typeof ROUTE_FIELDS)[keyof Route]["stated"]>;

export const STATED_FIELDS: readonly StatedField[] = Object.values(ROUTE_FIELDS).flatMap(({ stated }) => stated ?? []);

/** A route that is built from a request must name these. The other two come from a parent or a task's attempts. */
export type EveryRouteField = Record<Exclude<keyof Route, "chain" | "avoided">, unknown>;
