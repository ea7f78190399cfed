import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { unlessAborted } from "./abort.js";
import { CaprouteError, errorFrom, SILENCE, TokenReplacedError } from "./error.js";
import { headersWith } from "./options.js";
import type { TokenSource } from "./token-source.js";
import { waitOf } from "./wait-of.js";

/** A call that was held this long had been let in, so its token was good at first. */
const HELD_MS = 250;

type Extra = Parameters<typeof headersWith>[1];

const bearing = (token: string, extra: Extra): Headers =>
  headersWith(new Headers({ authorization: `Bearer ${token}` }), extra);

function refusalIn(error: unknown): CaprouteError | undefined {
  const known = error instanceof ConnectError ? errorFrom(error, "the server") : error;
  return known instanceof CaprouteError && known.code === Code.Unauthenticated ? known : undefined;
}

async function unlessCancelled<Value>(value: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  try {
    return await (signal ? unlessAborted(value, signal) : value);
  } catch (error) {
    throw signal?.reason === SILENCE ? errorFrom(SILENCE, "the token function") : error;
  }
}

/**
 * Sends the source's token, and repeats a refused call once with another. A wait goes on for what is left of it, through
 * any number of tokens. A stream that was under way ends with a TokenReplacedError, since only its reader knows where to resume.
 */
export function withToken(transport: Transport, source: TokenSource): Transport {
  function current(signal: AbortSignal | undefined): string | Promise<string> {
    const token = source.current();
    return typeof token === "string" ? token : unlessCancelled(token, signal);
  }

  /** Throws the error, unless it is a refusal that another token may mend. */
  async function successor(error: unknown, token: string, extra: Extra, signal?: AbortSignal): Promise<string> {
    const refusal = refusalIn(error);
    if (!refusal || new Headers(extra).has("authorization")) throw error;
    const fresh = await unlessCancelled(source.replace(token, refusal.reason === "TOKEN_EXPIRED"), signal);
    if (fresh === undefined) throw error;
    return fresh;
  }

  return {
    async unary(method, signal, timeoutMs, extra, input) {
      let token = await current(signal);
      const began = performance.now();
      let request: typeof input = input;
      let allowedMs = timeoutMs;
      for (let isRepeat = false; ; isRepeat = true) {
        const sent = performance.now();
        try {
          return await transport.unary(method, signal, allowedMs, bearing(token, extra), request as typeof input);
        } catch (error) {
          if (!refusalIn(error)) throw error;
          const whole = create(method.input, input);
          const waitMs = waitOf(method, whole);
          const wasHeld = sent - began < waitMs && performance.now() - sent >= HELD_MS;
          if (isRepeat && !wasHeld) throw error;
          token = await successor(error, token, extra, signal);
          const spentMs = Math.min(waitMs, Math.floor(performance.now() - began));
          if (waitMs > 0) request = { ...whole, maxWait: durationFromMs(waitMs - spentMs) } as typeof input;
          allowedMs = timeoutMs && Math.max(1, timeoutMs - spentMs);
        }
      }
    },

    async stream(method, signal, timeoutMs, extra, input) {
      const { value: request } = await input[Symbol.asyncIterator]().next();
      async function* requests(): typeof input {
        yield request;
      }
      let token = await current(signal);
      let [isRepeat, sent] = [false, 0];
      function open() {
        sent = performance.now();
        return transport.stream(method, signal, timeoutMs, bearing(token, extra), requests());
      }
      async function reopen(error: unknown, hasAnswered = false): ReturnType<typeof open> {
        const wasHeld = performance.now() - sent >= HELD_MS && refusalIn(error)?.reason === "TOKEN_EXPIRED";
        if (isRepeat && !hasAnswered && !wasHeld) throw error;
        token = await successor(error, token, extra, signal);
        if (hasAnswered || wasHeld) throw new TokenReplacedError(refusalIn(error) as CaprouteError);
        isRepeat = true;
        return open();
      }
      const response = await open().catch(reopen);
      async function* messages(): typeof response.message {
        for (let [{ message }, hasAnswered] = [response, false]; ; ) {
          try {
            for await (const each of message) {
              hasAnswered = true;
              yield each;
            }
            return;
          } catch (error) {
            ({ message } = await reopen(error, hasAnswered));
          }
        }
      }
      return { ...response, message: messages() };
    },
  };
}
