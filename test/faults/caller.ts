import { setTimeout as sleep } from "node:timers/promises";
import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import type { Fleet } from "../support/fleet.js";
import type { Replica } from "./cluster.js";
import type { History } from "./history.js";
import type { Random } from "./random.js";

const ATTEMPT_MS = 1_500;
const LONGEST_ATTEMPT_MS = 12_000;
const PASSING = [Code.Unavailable, Code.DeadlineExceeded, Code.Aborted, Code.Canceled];

export interface Caller {
  readonly replicas: readonly Replica[];
  readonly random: Random;
  readonly history: History;
  /** The replica that all callers use until it fails one of them. Unset, each call picks its own. */
  readonly home?: { at: number };
  /** Ends its retries. */
  readonly signal: AbortSignal;
}

/**
 * Repeats a call, each time on the next replica, until it is answered. After a timeout it waits longer, or on a
 * busy machine the retries alone would keep every call from being answered in time.
 */
export async function insist<Answer>(
  { replicas, random, history, signal, home }: Caller,
  call: (fleet: Fleet, options: CallOptions) => Promise<Answer>,
): Promise<Answer> {
  let timeoutMs = ATTEMPT_MS;
  for (let at = home?.at ?? random(replicas.length); ; at++) {
    signal.throwIfAborted();
    try {
      return await call((replicas[at % replicas.length] as Replica).fleet, { timeoutMs });
    } catch (error) {
      if (!(error instanceof ConnectError)) throw error;
      // Only an error of the connection itself has a cause.
      const passing = PASSING.includes(error.code) || error.cause !== undefined;
      if (!passing && error.code !== Code.Internal) throw error;
      if (!passing) history.errors.push(error.message);
      if (error.code === Code.DeadlineExceeded) timeoutMs = Math.min(2 * timeoutMs, LONGEST_ATTEMPT_MS);
      history.retries++;
      if (home?.at === at) home.at++;
      await sleep(50);
    }
  }
}
