import type { Transport } from "@connectrpc/connect";
import { type CaprouteError, cancelled, clientClosed, errorFrom, isTransient } from "./error.js";
import type { Link } from "./link.js";
import { headersWith, type Settings } from "./options.js";

/** A timer of over 24.8 days would overflow, and end the call at once. */
const timerMs = (timeoutMs: number | undefined): number | undefined => timeoutMs && Math.min(timeoutMs, 2 ** 31 - 1);

/**
 * Makes one attempt at each call, on the current replica, and moves to the next when that one fails. Staying on one
 * keeps a namespace's turns on one server, which then has nothing to catch up on.
 */
export function replicaTransport(settings: Settings, closing: AbortSignal): Transport {
  const { urls, protocol, ca } = settings;
  let links: Link[] | undefined;
  // A count and not an index, so that many calls which fail together move on only once.
  let moves = 0;

  closing.addEventListener("abort", () => {
    for (const link of links ?? []) link.close();
  });

  async function open(): Promise<void> {
    const { openLink } = await (protocol === "grpc" ? import("./grpc-link.js") : import("./connect-link.js"));
    links ??= urls.map((url) => openLink(url, ca));
  }

  function failure(cause: unknown, move: number, signal: AbortSignal | undefined): CaprouteError {
    if (closing.aborted) return clientClosed();
    if (signal?.aborted) return cancelled(signal);
    const error = errorFrom(cause, urls[move % urls.length]?.origin ?? "");
    if (move === moves && (isTransient(error) || error.reason === "TLS_FAILED")) {
      moves++;
      if (error.reason === "NO_ANSWER") links?.[move % urls.length]?.reconnect();
    }
    return error;
  }

  async function attempt<Reply>(
    signal: AbortSignal | undefined,
    send: (link: Link, move: number) => Promise<Reply>,
  ): Promise<Reply> {
    if (!links) await open();
    const move = moves;
    const link = links?.[move % urls.length];
    if (!link || closing.aborted) throw clientClosed();
    if (signal?.aborted) throw cancelled(signal);
    try {
      return await send(link, move);
    } catch (cause) {
      throw failure(cause, move, signal);
    }
  }

  return {
    async unary(method, signal, timeoutMs, extra, input) {
      const headers = headersWith(settings.headers, extra);
      return attempt(signal, (link) => link.unary(method, signal, timerMs(timeoutMs), headers, input));
    },
    async stream(method, signal, timeoutMs, extra, input) {
      const headers = headersWith(settings.headers, extra);
      return attempt(signal, async (link, move) => {
        const response = await link.stream(method, signal, timerMs(timeoutMs), headers, input);
        async function* messages(): typeof response.message {
          try {
            yield* response.message;
          } catch (cause) {
            throw failure(cause, move, signal);
          }
        }
        return { ...response, message: messages() };
      });
    },
  };
}
