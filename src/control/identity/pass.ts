import type { Caller } from "../../api/caller.js";
import type { Pass } from "../../api/callers.js";
import type { Exchange, Reply } from "../../api/endpoint.js";
import { Rejection } from "../../core/rejection.js";

/** The pass of a caller that nothing can revoke. */
export function lastingPass(caller: Caller): Pass {
  return { caller, run: (exchange, handle) => handle(exchange) };
}

class GuardedExchange implements Exchange {
  #controller: AbortController | undefined;

  constructor(
    private readonly inner: Exchange,
    private readonly pass: TokenPass,
  ) {}

  header(name: string): string | undefined {
    return this.inner.header(name);
  }

  get trace(): Exchange["trace"] {
    return this.inner.trace;
  }

  reserveWait(extraBytes?: number): void {
    this.inner.reserveWait(extraBytes);
  }

  park(): void {
    this.inner.park();
  }

  cutOff(): void {
    this.inner.cutOff?.();
  }

  get cancelled(): boolean {
    return this.pass.ended !== undefined || this.inner.cancelled;
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.cancelled) this.abort();
      else this.inner.signal.addEventListener("abort", () => this.abort(), { once: true });
    }
    return this.#controller.signal;
  }

  get waited(): boolean {
    return this.#controller !== undefined;
  }

  abort(): void {
    this.#controller?.abort(this.pass.ended);
  }
}

function isCancellation(error: unknown): boolean {
  if (error instanceof Rejection) return error.reason === "CALL_CANCELLED";
  return error instanceof Error && error.name === "AbortError";
}

/** A token's pass, which all its calls in one namespace on this replica share. */
export class TokenPass implements Pass {
  /** Why the token is no longer good. */
  ended: Rejection | undefined;
  readonly #open = new Set<GuardedExchange>();

  constructor(
    readonly caller: Caller,
    readonly everywhere?: ReadonlyMap<string, Pass>,
  ) {}

  get busy(): boolean {
    return this.#open.size > 0;
  }

  end(cause: Rejection): void {
    this.ended = cause;
    for (const exchange of this.#open) exchange.abort();
  }

  run(inner: Exchange, handle: (exchange: Exchange) => Reply): Reply {
    if (this.ended) throw this.ended;
    const exchange = new GuardedExchange(inner, this);
    const reply = handle(exchange);
    if (Symbol.asyncIterator in reply) return this.#stream(reply, exchange);
    this.#open.add(exchange);
    return reply.then(
      (response) => {
        this.#open.delete(exchange);
        // A write that committed is reported as done. A wait that was cut short must not pass for one that timed out.
        if (this.ended && exchange.waited) throw this.ended;
        return response;
      },
      (error: unknown) => {
        this.#open.delete(exchange);
        throw this.#explain(error);
      },
    );
  }

  async *#stream(responses: AsyncIterable<object>, exchange: GuardedExchange): AsyncGenerator<object, void> {
    this.#open.add(exchange);
    if (this.ended) exchange.abort();
    try {
      for await (const response of responses) {
        if (this.ended) break;
        yield response;
      }
    } catch (error) {
      throw this.#explain(error);
    } finally {
      this.#open.delete(exchange);
    }
    if (this.ended) throw this.ended;
  }

  #explain(error: unknown): unknown {
    return this.ended && isCancellation(error) ? this.ended : error;
  }
}
