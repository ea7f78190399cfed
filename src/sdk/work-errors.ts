// Registered symbols and not `instanceof`, because a library and its user may each load a copy of this package.
const FINAL = Symbol.for("caproute.FinalError");
const RETRY_LATER = Symbol.for("caproute.RetryLaterError");

/** The fault lies in the work itself. A task fails at once, and it does not count against the agent. */
export class FinalError extends Error {
  override readonly name: string = "FinalError";
}

export interface RetryLaterOptions extends ErrorOptions {
  /** The next attempt starts no sooner. Over 24 h means 24 h. Unset, or no number from 0 up, means after the backoff. */
  readonly retryAfterMs?: number;
}

/** The attempt failed, and the next should wait, as after a provider's 429. */
export class RetryLaterError extends Error {
  override readonly name: string = "RetryLaterError";
  readonly retryAfterMs: number | undefined;

  constructor(message?: string, options?: RetryLaterOptions) {
    super(message, options);
    this.retryAfterMs = options?.retryAfterMs;
  }
}

Object.defineProperty(FinalError.prototype, FINAL, { value: true });
Object.defineProperty(RetryLaterError.prototype, RETRY_LATER, { value: true });

function isMarked(error: unknown, mark: symbol): boolean {
  return typeof error === "object" && error !== null && mark in error;
}

export function isFinal(error: unknown): error is FinalError {
  return isMarked(error, FINAL);
}

export function isRetryLater(error: unknown): error is RetryLaterError {
  return isMarked(error, RETRY_LATER);
}
