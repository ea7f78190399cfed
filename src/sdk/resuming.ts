// Browsers run this file too, so neither it nor what it imports may use Node's modules.
import { Code } from "@connectrpc/connect";
import { onAbort } from "./abort.js";
import { CaprouteError, cancelled, clientClosed, errorFrom, isFault, SILENCE } from "./error.js";
import { backoffMs, pause } from "./retry.js";

/** The server speaks at least this often. */
const KEEPALIVE_MS = 10_000;
const NEVER = new AbortController().signal;
const NO_AUTHORITY = [Code.Unauthenticated, Code.PermissionDenied];

export interface Resumption {
  /** The cursor to begin after. */
  readonly after?: string;
  /** How long the server may take over its first message, and how late it may be with a keepalive. */
  readonly timeoutMs: number;
  /** The server never ends this stream, so an end is a proxy's. */
  readonly isEndless?: boolean;
  readonly signal?: AbortSignal;
  /** Aborts when the client closes. */
  readonly closing?: AbortSignal;
  /** Names the server in the errors of a plain Connect transport. */
  readonly url?: string;
  /** Hears of each failure after which the stream is to be opened again. Throwing gives up. */
  onFailure?(error: CaprouteError): void;
}

function canResume(error: CaprouteError, hasAnswered: boolean): boolean {
  if (isFault(error) || error.reason === "WATCHER_TOO_SLOW") return true;
  // A proxy can end a stream cleanly but too early, which reads as an answer that is not caproute's.
  return hasAnswered && error.reason === "CALL_FAILED" && !NO_AUTHORITY.includes(error.code);
}

/** Gives a stream's messages, and opens it again after the last one's cursor whenever it breaks or falls silent. */
export async function* resuming<Message extends { readonly cursor: string }>(
  open: (after: string, signal: AbortSignal) => AsyncIterable<Message>,
  { after = "", timeoutMs, isEndless, signal, closing = NEVER, url = "the server", onFailure }: Resumption,
): AsyncGenerator<Message, void> {
  let hasAnswered = false;
  for (let failures = 0; ; failures++) {
    const stream = new AbortController();
    const unwatch = onAbort(signal, () => stream.abort());
    // Only the wait for the server is timed, never the caller's own work on a message.
    const expect = (millis: number) => setTimeout(() => stream.abort(SILENCE), Math.min(millis, 2 ** 31 - 1));
    let timer = expect(timeoutMs);
    try {
      for await (const message of open(after, stream.signal)) {
        clearTimeout(timer);
        // A server that greets each stream and then fails is not called ever faster.
        if (message.cursor !== after) failures = 0;
        [hasAnswered, after] = [true, message.cursor];
        yield message;
        if (signal?.aborted) throw cancelled(signal);
        timer = expect(KEEPALIVE_MS + timeoutMs);
      }
      if (!isEndless) return;
    } catch (cause) {
      if (closing.aborted) throw clientClosed();
      if (signal?.aborted) throw cancelled(signal);
      const error = cause instanceof CaprouteError ? cause : errorFrom(stream.signal.aborted ? SILENCE : cause, url);
      if (!canResume(error, hasAnswered)) throw error;
      onFailure?.(error);
    } finally {
      clearTimeout(timer);
      unwatch();
      stream.abort();
    }
    await pause(backoffMs(failures), closing, signal);
  }
}
