import { Code } from "@connectrpc/connect";
import { onAbort } from "./abort.js";
import { CaprouteError, clientClosed } from "./error.js";
import type { Settings } from "./options.js";
import { pause } from "./retry.js";
import { untraced } from "./tracing.js";

export type TokenFunction = () => string | Promise<string>;

/** The last good answer of a token function, which all of a client's calls share. */
export interface TokenSource {
  /** Waits only for the first token, so that a slow function holds up no renewal. */
  current(): string | Promise<string>;
  /** Another token than the one that the server refused, if there is one. */
  replace(refused: string, hasExpired: boolean): Promise<string | undefined>;
}

const ASK_EVERY_MS = 1_000;
/** A function whose clock is behind the server's gives an expired token for a moment longer. */
const LATE_MS = 2_000;
const LATE_REST_MS = 250;

export const isToken = (text: unknown): text is string => typeof text === "string" && /^[\x21-\x7e]+$/.test(text);

export function noToken(problem: string, code = Code.Unauthenticated): CaprouteError {
  return new CaprouteError(code, "TOKEN_UNAVAILABLE", problem);
}

/** What the function threw may quote a token, so it is no `cause`, and long words are left out. */
function problemOf(error: unknown, known: string | undefined): string {
  if (error instanceof CaprouteError && error.reason === "TOKEN_UNAVAILABLE") return error.message;
  const text = error instanceof Error ? error.message : "it threw no Error";
  return `the token function failed: ${(known ? text.replaceAll(known, "…") : text).replace(/[\w+=-]{20,}/g, "…")}`;
}

export function tokenSource(
  give: TokenFunction,
  { timeoutMs, retryMs }: Pick<Settings, "timeoutMs" | "retryMs">,
  closing: AbortSignal,
): TokenSource {
  // The other half is left for the call.
  const limitMs = Math.ceil(timeoutMs / 2);
  let token: string | undefined;
  let askedAt = -Infinity;
  /** Resolves with what went wrong, if anything. */
  let asking: Promise<string | undefined> | undefined;
  let replacing: Promise<string | undefined> | undefined;
  let refusal = { token: "", since: 0 };

  const isStale = (): boolean => performance.now() - askedAt >= ASK_EVERY_MS;

  function take(answer: unknown): void {
    const text = typeof answer === "string" ? answer.trim() : answer;
    if (!isToken(text)) throw noToken("the token function gave no token; return it alone, as text and without Bearer");
    token = text;
  }

  async function askInTime(): Promise<void> {
    const answer = give();
    if (typeof answer === "string") return take(answer);
    let stop = (): void => {};
    const overdue = new Promise((_, reject) => {
      const timer = setTimeout(() => reject(noToken(`the token function did not answer in ${limitMs} ms`)), limitMs);
      const unwatch = onAbort(closing, () => reject(clientClosed()));
      stop = () => {
        clearTimeout(timer);
        unwatch();
      };
    });
    take(await Promise.race([answer, overdue]).finally(stop));
  }

  function ask(): Promise<string | undefined> {
    asking ??= untraced(askInTime)
      .then(
        () => undefined,
        (error: unknown) => problemOf(error, token),
      )
      .finally(() => {
        [asking, askedAt] = [undefined, performance.now()];
      });
    return asking;
  }

  async function first(): Promise<string> {
    const problem = await ask();
    if (closing.aborted) throw clientClosed();
    if (token === undefined) throw noToken(problem ?? "");
    return token;
  }

  async function successor(refused: string, hasExpired: boolean): Promise<string | undefined> {
    if (refusal.token !== refused) refusal = { token: refused, since: performance.now() };
    // An answer that is under way may date from before the refusal.
    await asking;
    for (;;) {
      const problem = token === refused ? await ask() : undefined;
      if (closing.aborted) throw clientClosed();
      if (token !== refused) return token;
      const forMs = performance.now() - refusal.since;
      // For a while it counts as an outage, which agents and calls that are safe to repeat sit out.
      if (problem)
        throw noToken(`the token was refused, and ${problem}`, forMs < retryMs ? Code.Unavailable : undefined);
      if (!hasExpired || forMs >= LATE_MS) return undefined;
      await pause(LATE_REST_MS, closing, undefined);
    }
  }

  return {
    current() {
      if (token === undefined) return first();
      if (isStale()) void ask();
      return token;
    },
    async replace(refused, hasExpired) {
      if (token !== refused && isStale()) await ask();
      if (token !== refused) return token;
      replacing ??= successor(refused, hasExpired).finally(() => {
        replacing = undefined;
      });
      return replacing;
    },
  };
}
