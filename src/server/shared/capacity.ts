import { getHeapStatistics } from "node:v8";
import type { Logger } from "pino";
import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";
import { type Shortage, shortageOf, Tally } from "../../core/shares.js";
import { Rotation } from "./rotation.js";

/** A request or a reply up to this size is not counted in bytes, so that a flood of large ones cannot keep it out. */
export const SMALL_BYTES = 4_096;
const LOG_INTERVAL_MS = 10_000;

/** Whose share a call counts against. */
export interface Holder {
  readonly namespace: string;
  /** The id of a token or of a webhook's connection. The namespace again for the admin, and a socket for anyone unknown. */
  readonly token: string | object;
}

interface Bound {
  readonly limit: number;
  readonly unit: string;
  /** What to raise. */
  readonly setting: string;
}

type Refuse = (bound: Bound, shortage: Shortage, holder: Holder) => Rejection;

/** One limit, and who holds how much of it. */
export class Allowance {
  readonly #namespaces = new Tally<Holder["namespace"]>();
  readonly #tokens = new Tally<Holder["token"]>();

  constructor(
    readonly bound: Bound,
    private readonly refuse: Refuse,
  ) {}

  get held(): number {
    return this.#tokens.total;
  }

  refusal(holder: Holder, amount: number): Rejection | undefined {
    const { held: all, bound } = this;
    if (all + amount <= bound.limit) return undefined;
    const held = { all, namespace: this.#namespaces.of(holder.namespace), token: this.#tokens.of(holder.token) };
    const shortage = shortageOf(held, amount, bound.limit);
    return shortage && this.refuse(bound, shortage, holder);
  }

  add({ namespace, token }: Holder, amount: number): void {
    this.#namespaces.add(namespace, amount);
    this.#tokens.add(token, amount);
  }
}

/** What one kind of call counts against. */
export interface Lane extends Readonly<Record<"requests" | "bytes" | "waits" | "waitBytes" | "unread", Allowance>> {
  readonly decoding: Rotation;
}

/** What a replica takes on at once. */
export interface Capacity {
  readonly ordinary: Lane;
  /** Calls that keep or end work. They are counted apart, so that no other kind can keep them out. */
  readonly urgent: Lane;
  /** Health and reflection, which need no token. */
  readonly open: Lane;
}

function whoIsShort(shortage: Shortage, { namespace, token }: Holder): string {
  if (shortage === "all") return "nobody has any left";
  if (typeof token !== "string")
    return `${shortage === "token" ? "this connection has" : "calls that are still arriving have"} used up a share`;
  return `this ${token === namespace ? "namespace" : shortage} has used up its share`;
}

export function createCapacity(limits: Limits, log: Logger): Capacity {
  let [shed, lastLogged] = [0, -Infinity];

  const refuse: Refuse = ({ limit, unit, setting }, shortage, holder) => {
    shed++;
    if (performance.now() - lastLogged >= LOG_INTERVAL_MS) {
      const { namespace, token } = holder;
      const tokenId = typeof token === "string" && token !== namespace ? token : undefined;
      log.warn({ setting, limit, shed, namespace, tokenId }, "shedding load");
      [shed, lastLogged] = [0, performance.now()];
    }
    const message = `${whoIsShort(shortage, holder)} of this replica's ${limit} ${unit}; retry after a pause, or raise ${setting}`;
    return new Rejection("OVERLOADED", message, { limit: String(limit) });
  };
  const allowance = (limit: number, unit: string, setting: string) => new Allowance({ limit, unit, setting }, refuse);

  // The largest message must fit when it is alone: once as it arrives, and once decoded.
  const mostBytes = Math.max(limits.bytesInFlight, 2 * limits.messageBytes + SMALL_BYTES);
  const waits = allowance(limits.waitingCalls, "waits and streams", "--waiting-calls");
  const heapForWaits = Math.floor(getHeapStatistics().heap_size_limit / 4);
  const waitBytes = allowance(heapForWaits, "bytes for waits and streams", "Node's --max-old-space-size");
  const unread = allowance(mostBytes, "bytes of unread replies", "--bytes-in-flight");
  const lane = (): Lane => ({
    requests: allowance(limits.requestsInFlight, "requests in flight", "--requests-in-flight"),
    bytes: allowance(mostBytes, "bytes in flight", "--bytes-in-flight"),
    waits,
    waitBytes,
    unread,
    decoding: new Rotation(),
  });
  return {
    ordinary: lane(),
    urgent: { ...lane(), unread: new Allowance(unread.bound, refuse) },
    open: {
      ...lane(),
      requests: allowance(5_000, "health and reflection calls", "the number of replicas"),
      bytes: allowance(2 ** 20, "bytes of health and reflection calls", "the number of replicas"),
    },
  };
}
