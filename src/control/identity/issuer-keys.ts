// jose's remote key set fails once its keys are stale and the issuer is away, and only a fetch that succeeded starts its
// pause between fetches. So the fetching is timed here, and jose is given the keys.
import { createLocalJWKSet, type JWTVerifyGetKey } from "jose";
import type { Logger } from "pino";
import type { Issuer } from "../../api/issuer.js";
import { Rejection } from "../../core/rejection.js";
import { discoverKeysUrl, fetchKeys } from "./issuer-fetch.js";

/** How long a key that was withdrawn goes on working. */
export const KEYS_REFRESH_MS = 30_000;
const TIMEOUT_MS = 5_000;
/** Unknown keys cause this many fetches in a row, and then one for each pause. */
const MOST_IN_A_ROW = 3;
const PAUSE_MS = 5_000;

function causeOf(error: unknown): string {
  const { message, cause } = error as Error;
  return cause instanceof Error ? `${message}: ${causeOf(cause)}` : message;
}

/** One issuer's keys, as it last gave them. */
export class IssuerKeys {
  /** JWTs that may wait for a fetch. */
  static readonly MOST_WAITING = 256;
  /** Replaced only when the keys change. Unset until the issuer has answered. */
  current: JWTVerifyGetKey | undefined;
  #text = "";
  #address: string | undefined;
  #isAway = false;
  #fetching: Promise<void> | undefined;
  #waiting = 0;
  #pausedUntil = -Infinity;
  #attempt = new AbortController();
  readonly #timer = setInterval(() => void this.#refresh(), KEYS_REFRESH_MS).unref();

  constructor(
    readonly issuer: Issuer,
    private readonly log: Logger,
  ) {
    void this.#refresh();
  }

  /** Asks the issuer again, unless that was done too often of late. Rejects if it cannot be known what keys it has. */
  async lookForNew(): Promise<void> {
    const now = performance.now();
    if (!this.#fetching && now >= this.#pausedUntil) {
      this.#pausedUntil = Math.max(this.#pausedUntil, now - (MOST_IN_A_ROW - 1) * PAUSE_MS) + PAUSE_MS;
      void this.#refresh();
    }
    if (this.#waiting >= IssuerKeys.MOST_WAITING) throw this.#unavailable();
    this.#waiting++;
    await this.#fetching;
    this.#waiting--;
    if (this.#isAway) throw this.#unavailable();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#isAway = true;
    this.#attempt.abort();
  }

  #unavailable(): Rejection {
    return new Rejection(
      "ISSUER_UNAVAILABLE",
      "this server lacks the JWT's key, and cannot get its issuer's keys now; retry, or see the server's log",
    );
  }

  #refresh(): Promise<void> {
    this.#fetching ??= this.#fetch().finally(() => {
      this.#fetching = undefined;
    });
    return this.#fetching;
  }

  async #fetch(): Promise<void> {
    const { issuer, log } = this;
    const attempt = new AbortController();
    this.#attempt = attempt;
    const timer = setTimeout(() => attempt.abort(new Error(`no answer in ${TIMEOUT_MS} ms`)), TIMEOUT_MS);
    try {
      this.#address = issuer.jwksUrl ?? (await this.#discover(attempt.signal));
      const keys = await fetchKeys(this.#address, issuer, attempt.signal);
      const text = JSON.stringify(keys);
      if (text !== this.#text) {
        [this.current, this.#text] = [createLocalJWKSet(keys), text];
        log.info({ issuer: issuer.url, keys: keys.keys.length }, "read an issuer's keys");
      } else if (this.#isAway) log.info({ issuer: issuer.url }, "an issuer answers again");
      this.#isAway = false;
    } catch (error) {
      const effect = this.current ? "its last keys stay in use" : "its JWTs are refused until it answers";
      if (!this.#isAway)
        log.warn({ issuer: issuer.url, cause: causeOf(error) }, `cannot read an issuer's keys; ${effect}`);
      this.#isAway = true;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Keys must still be withdrawn while only the discovery document is broken. */
  async #discover(signal: AbortSignal): Promise<string> {
    try {
      return await discoverKeysUrl(this.issuer, signal);
    } catch (error) {
      if (this.#address === undefined) throw error;
      return this.#address;
    }
  }
}
