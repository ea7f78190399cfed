import { Code } from "@connectrpc/connect";
import { CaprouteError, isFault } from "./error.js";
import { backoffMs } from "./retry.js";
import { untraced } from "./tracing.js";

interface RenewalOptions {
  readonly leaseId: string;
  readonly ttlMs: number;
  /** A `performance.now()` that is no later than the grant or the last renewal: when its request was first sent. */
  readonly since: number;
  /** How long to go on past the expiry while the server is silent, since it gives grace after an outage. Unset means 0. */
  readonly graceMs?: number;
  /** Makes one attempt to extend the lease by `ttlMs`, taking no longer than `timeoutMs`. */
  renew(timeoutMs: number): Promise<unknown>;
  /** Called after each renewal, with when it was sent. */
  onRenewed?(sent: number): void;
  /** Called at most once, and never after `stop`. */
  onLost(error: CaprouteError): void;
}

interface Renewal {
  /** Renews now, unless a renewal is already under way. */
  hurry(): void;
  /** Ends the renewals. If the lease has run out unnoticed, as behind a blocked event loop, `onLost` is called first. */
  stop(): void;
}

/** The part of its TTL after which a lease is renewed. */
export const RENEW_AFTER = 1 / 3;

/** Leaves time to try another replica after a silent one. */
export function renewalTimeoutMs(ttlMs: number): number {
  return Math.min(Math.ceil(ttlMs / 4), 5_000);
}

export function leaseLost(leaseId: string, why: string, cause?: unknown): CaprouteError {
  return new CaprouteError(Code.Aborted, "LEASE_LOST", `lease ${leaseId} is lost: ${why}`, { leaseId }, { cause });
}

/**
 * Renews a lease until it is stopped or lost. Its life is counted on the monotonic clock from when a request was sent,
 * so without `graceMs` the holder gives up no later than the server does, whatever either wall clock says.
 */
export function keepRenewed(options: RenewalOptions): Renewal {
  const { leaseId, ttlMs, since, graceMs = 0, renew, onRenewed, onLost } = options;
  let expiry = since + ttlMs + graceMs;
  let over = false;
  let underWay = false;
  let failures = 0;
  let lastFailure: unknown;
  let timer: NodeJS.Timeout | undefined;

  function at(time: number, step: () => void): void {
    clearTimeout(timer);
    // Whole milliseconds, because Node keeps a list of timers for each distinct delay.
    timer = setTimeout(step, Math.max(0, Math.floor(time - performance.now())));
  }

  function end(loss?: CaprouteError): void {
    if (over) return;
    over = true;
    clearTimeout(timer);
    if (loss) onLost(loss);
  }

  function expire(): void {
    end(leaseLost(leaseId, "it could not be renewed before its expiry", lastFailure));
  }

  async function attempt(): Promise<void> {
    const sent = performance.now();
    if (sent >= expiry) return expire();
    underWay = true;
    at(expiry, expire);
    try {
      await untraced(() => renew(renewalTimeoutMs(ttlMs)));
      [expiry, failures, lastFailure, underWay] = [sent + ttlMs + graceMs, 0, undefined, false];
      if (over) return;
      at(sent + ttlMs * RENEW_AFTER, attempt);
      onRenewed?.(sent);
    } catch (error) {
      if (error instanceof CaprouteError && !isFault(error)) return end(leaseLost(leaseId, error.message, error));
      lastFailure = error;
      const next = performance.now() + Math.min(backoffMs(failures++), ttlMs / 10);
      if (!over && next < expiry) at(next, attempt);
    }
  }

  at(since + ttlMs * RENEW_AFTER, attempt);
  return {
    hurry() {
      if (!over && !underWay) void attempt();
    },
    stop: () => (performance.now() >= expiry ? expire() : end()),
  };
}
