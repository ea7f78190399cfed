import { setMaxListeners } from "node:events";
import { Rejection } from "../core/rejection.js";
import { databaseBusy } from "./unavailable.js";

/** Who wants a place. */
export interface Claim {
  /** Namespaces are served in rotation. */
  readonly namespace: string;
  /** Within a namespace, so are its tokens and jobs. Unset means one that holds no place yet. */
  readonly party?: string | undefined;
  /** The call that waits for it. Its signal is read only if the claim has to queue. */
  readonly call?: { readonly cancelled: boolean; readonly signal: AbortSignal } | undefined;
}

export interface LimiterOptions {
  readonly places: number;
  readonly perNamespace?: number;
  /** How long a claim may queue. */
  readonly waitMs: number;
  /** Sets a timer, and returns what cancels it. */
  readonly after?: (millis: number, callback: () => void) => () => void;
}

/** Gives a queued claim its place. */
type Waiter = () => void;

function setTimer(millis: number, callback: () => void): () => void {
  const timer = setTimeout(callback, millis);
  return () => clearTimeout(timer);
}

function cancelled(): Rejection {
  return new Rejection("CALL_CANCELLED", "the call was cancelled");
}

function toBack<Key, Value>(rotation: Map<Key, Value>, key: Key): void {
  const value = rotation.get(key);
  if (value && rotation.delete(key)) rotation.set(key, value);
}

/**
 * Bounds how much work runs at once, and shares that out. Running work cannot be stopped for a newcomer, so the last
 * place is kept for a namespace that has none, and the last but one for a party that has none.
 */
export class Limiter {
  #free: number;
  /** For each namespace, the party in each place that it holds. */
  readonly #held = new Map<string, Claim["party"][]>();
  /** By namespace and party, each in the order of its rotation. */
  readonly #waiting = new Map<string, Map<Claim["party"], Set<Waiter>>>();

  constructor(private readonly options: LimiterOptions) {
    this.#free = options.places;
  }

  async run<Result>(claim: Claim, work: () => Promise<Result>): Promise<Result> {
    if (this.#mayStart(claim.namespace, claim.party)) this.#take(claim);
    else await this.#queue(claim);
    try {
      return await work();
    } finally {
      this.#giveBack(claim);
    }
  }

  /** With no party, it also says whether any party of the namespace could. */
  #mayStart(namespace: string, party?: string): boolean {
    const held = this.#held.get(namespace);
    if (!held) return this.#free > 0;
    const kept = party !== undefined && held.includes(party) ? 2 : 1;
    return this.#free > kept && held.length < (this.options.perNamespace ?? Infinity);
  }

  #take({ namespace, party }: Claim): void {
    this.#free--;
    this.#held.set(namespace, [...(this.#held.get(namespace) ?? []), party]);
  }

  #giveBack({ namespace, party }: Claim): void {
    const held = this.#held.get(namespace) ?? [];
    held.splice(held.indexOf(party), 1);
    if (held.length === 0) this.#held.delete(namespace);
    this.#free++;
    for (let next = this.#next(); next; next = this.#next()) next();
  }

  /** It passes over none but those that hold a place, so its cost does not grow with the queue. */
  #next(): Waiter | undefined {
    if (this.#free === 0) return undefined;
    for (const [namespace, parties] of this.#waiting) {
      if (!this.#mayStart(namespace)) continue;
      for (const [party, [first]] of parties) if (this.#mayStart(namespace, party)) return first;
    }
    return undefined;
  }

  #queue(claim: Claim): Promise<void> {
    const { namespace, party, call } = claim;
    const { waitMs, after = setTimer } = this.options;
    return new Promise((resolve, reject) => {
      if (call?.cancelled) return reject(cancelled());
      const parties = this.#waiting.get(namespace) ?? new Map<Claim["party"], Set<Waiter>>();
      const line = parties.get(party) ?? new Set();
      const leave = (): void => {
        stopTimer();
        call?.signal.removeEventListener("abort", onAbort);
        line.delete(start);
        if (line.size === 0) parties.delete(party);
        if (parties.size === 0) this.#waiting.delete(namespace);
      };
      const start = (): void => {
        leave();
        toBack(parties, party);
        toBack(this.#waiting, namespace);
        this.#take(claim);
        resolve();
      };
      const giveUp = (why: Rejection): void => {
        leave();
        reject(why);
      };
      const onAbort = (): void => giveUp(cancelled());
      const stopTimer = after(waitMs, () =>
        giveUp(databaseBusy(`had no turn for this call within ${waitMs / 1_000}s`)),
      );
      // One call may make many reads at once.
      if (call) setMaxListeners(0, call.signal);
      call?.signal.addEventListener("abort", onAbort);
      this.#waiting.set(namespace, parties.set(party, line.add(start)));
    });
  }
}
