import type { LeaseResponse, LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";

/** A grant as its caller saw it. Times are this machine's, whose clock the database shares. */
export interface Holding {
  readonly grant: LeaseResponse;
  /** When its request id was first sent. */
  readonly asked: number;
  readonly granted: number;
  /** The last expiry that was acknowledged. */
  expires: number;
  /** When its first Release was sent. */
  letGo?: number;
  /** What that said was used. */
  used?: Record<string, number>;
  /** What Release answered. */
  ended?: LeaseState;
}

/** All that the callers were told. */
export interface History {
  /** No lease of this history is older, and none of an earlier one is live. */
  readonly start: number;
  /** The highest fencing token of the histories before it. */
  readonly tokenBefore: bigint;
  readonly holdings: Holding[];
  /** The names of the agents whose PutAgent was acknowledged. */
  readonly puts: string[];
  /** Errors that no fault excuses. */
  readonly errors: string[];
  renewals: number;
  releases: number;
  retries: number;
  /** How many refusals named a quota. */
  overQuota: number;
}

/** A turn's time can be this much before its call. */
const EARLY_MS = 1_000;

export function newHistory(tokenBefore = -1n): History {
  const start = Date.now() - EARLY_MS;
  return { start, tokenBefore, holdings: [], puts: [], errors: [], renewals: 0, releases: 0, retries: 0, overQuota: 0 };
}

/**
 * An operation is an acknowledged write that the checks hold the servers to: a grant, a renewal, a release or an
 * agent's put, alone or in a batch. Refusals, retries, reads and tasks do not count.
 */
export function operationsIn({ holdings, renewals, releases, puts }: History): number {
  return holdings.length + renewals + releases + puts.length;
}

export interface Violation {
  readonly kind:
    | "double lease"
    | "over capacity"
    | "over quota"
    | "token order"
    | "lost write"
    | "leaked slot"
    | "overlap"
    | "extra start"
    | "unended task"
    | "false result"
    | "false copy"
    | "error";
  readonly detail: string;
}

/** Longer than any run, so that expiry cannot hide a leaked slot. */
export const LONG_TTL = { seconds: 86_400n };
export const SHORT_TTL = { seconds: 1n };

/** The agents that the callers compete for, with their capacities, by capability. */
export const AGENTS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  "job:work": { one: 1, other: 1, two: 2, four: 4 },
  "job:batch": Object.fromEntries(Array.from({ length: 8 }, (_, at) => [`wide-${at}`, 64])),
};
export const CAPACITIES: Readonly<Record<string, number>> = Object.assign({}, ...Object.values(AGENTS));

function heldUntil({ expires, letGo = Infinity }: Holding): number {
  return Math.min(expires, letGo);
}

function* checkSlots(byGrant: readonly Holding[]): Generator<Violation> {
  const held = new Map<string, Holding[]>();
  for (const holding of byGrant) {
    // A grant that arrived after its expiry was never held.
    if (heldUntil(holding) <= holding.granted) continue;
    const { selectedAgent, slot, leaseId } = holding.grant;
    const others = (held.get(selectedAgent) ?? []).filter((other) => heldUntil(other) > holding.granted);
    for (const { grant } of others.filter(({ grant }) => grant.slot === slot))
      yield { kind: "double lease", detail: `${grant.leaseId} and ${leaseId} held ${selectedAgent}/${slot} at once` };
    if (others.length >= (CAPACITIES[selectedAgent] ?? 0))
      yield { kind: "over capacity", detail: `${leaseId} made ${others.length + 1} holders of ${selectedAgent}` };
    held.set(selectedAgent, [...others, holding]);
  }
}

function* checkTokens(byGrant: readonly Holding[], tokenBefore: bigint): Generator<Violation> {
  const seen = new Set<bigint>();
  const lastOfSlot = new Map<string, bigint>();
  let [next, highest] = [0, tokenBefore];
  for (const { asked, grant } of byGrant.toSorted((a, b) => a.asked - b.asked)) {
    for (let done = byGrant[next]; done && done.granted < asked; done = byGrant[++next])
      if (done.grant.fencingToken > highest) highest = done.grant.fencingToken;
    if (grant.fencingToken <= highest || seen.has(grant.fencingToken))
      yield { kind: "token order", detail: `${grant.leaseId} got token ${grant.fencingToken} after ${highest}` };
    seen.add(grant.fencingToken);
  }
  for (const { grant } of byGrant.filter((holding) => heldUntil(holding) > holding.granted)) {
    const slot = `${grant.selectedAgent}/${grant.slot}`;
    if (grant.fencingToken < (lastOfSlot.get(slot) ?? 0n))
      yield { kind: "token order", detail: `${grant.leaseId} holds ${slot} with a lower token than the holder before` };
    lastOfSlot.set(slot, grant.fencingToken);
  }
}

/** What the history alone shows to be wrong, without asking any server. */
export function checkHistory({ holdings, errors, tokenBefore }: History): Violation[] {
  const byGrant = holdings.toSorted((a, b) => a.granted - b.granted);
  return [
    ...checkSlots(byGrant),
    ...checkTokens(byGrant, tokenBefore),
    ...errors.map((detail): Violation => ({ kind: "error", detail })),
  ];
}
