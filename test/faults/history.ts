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
  readonly holdings: Holding[];
  /** The names of the agents whose PutAgent was acknowledged. */
  readonly puts: string[];
  /** Errors that no fault excuses. */
  readonly errors: string[];
  retries: number;
  /** How many refusals named a quota. */
  overQuota: number;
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

/** The agents that the callers compete for, with their capacities. */
export const CAPACITIES: Readonly<Record<string, number>> = { one: 1, other: 1, two: 2, four: 4 };

function heldUntil({ expires, letGo = Infinity }: Holding): number {
  return Math.min(expires, letGo);
}

function* checkSlots(byGrant: readonly Holding[]): Generator<Violation> {
  let held: Holding[] = [];
  for (const holding of byGrant) {
    // A grant that arrived after its expiry was never held.
    if (heldUntil(holding) <= holding.granted) continue;
    const { selectedAgent, slot, leaseId } = holding.grant;
    held = held.filter((other) => heldUntil(other) > holding.granted);
    const others = held.filter(({ grant }) => grant.selectedAgent === selectedAgent);
    for (const { grant } of others.filter(({ grant }) => grant.slot === slot))
      yield { kind: "double lease", detail: `${grant.leaseId} and ${leaseId} held ${selectedAgent}/${slot} at once` };
    if (others.length >= (CAPACITIES[selectedAgent] ?? 0))
      yield { kind: "over capacity", detail: `${leaseId} made ${others.length + 1} holders of ${selectedAgent}` };
    held.push(holding);
  }
}

function* checkTokens(byGrant: readonly Holding[]): Generator<Violation> {
  const seen = new Set<bigint>();
  const lastOfSlot = new Map<string, bigint>();
  let [next, highest] = [0, -1n];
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
export function checkHistory({ holdings, errors }: History): Violation[] {
  const byGrant = holdings.toSorted((a, b) => a.granted - b.granted);
  return [
    ...checkSlots(byGrant),
    ...checkTokens(byGrant),
    ...errors.map((detail): Violation => ({ kind: "error", detail })),
  ];
}
