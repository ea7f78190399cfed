import { cancelled } from "./error.js";

/** An AbortController for where there is one for each task. It makes its signal and its reason, which are dear, on demand. */
export class Stop {
  readonly reactions = new Set<() => void>();
  #why: (() => unknown) | undefined;
  #reason: unknown;
  #controller: AbortController | undefined;

  get aborted(): boolean {
    return this.#why !== undefined;
  }

  get reason(): unknown {
    this.#reason ??= this.#why?.();
    return this.#reason;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.aborted) this.#controller.abort(this.reason);
    return this.#controller.signal;
  }

  abort(why: () => unknown): void {
    if (this.aborted) return;
    this.#why = why;
    for (const react of this.reactions) react();
    this.#controller?.abort(this.reason);
  }
}

export type Abortable = AbortSignal | Stop;

const watchers = new WeakMap<AbortSignal, Set<() => void>>();

function watchersOf(signal: Abortable): Set<() => void> {
  if (signal instanceof Stop) return signal.reactions;
  const known = watchers.get(signal);
  if (known) return known;
  const reactions = new Set<() => void>();
  watchers.set(signal, reactions);
  signal.addEventListener("abort", () => {
    for (const react of reactions) react();
  });
  return reactions;
}

function nothing(): void {}

/**
 * Calls `react` when the signal aborts, at once if it has, and returns what stops the watch. Calls share one listener,
 * because a signal searches its listeners on each change and warns beyond ten.
 */
export function onAbort(signal: Abortable | undefined, react: () => void): () => void {
  if (signal?.aborted) react();
  if (!signal || signal.aborted) return nothing;
  const reactions = watchersOf(signal).add(react);
  return () => reactions.delete(react);
}

/** Stops waiting when the signal aborts, and hands a reply that still comes to `orphaned`. */
export function unlessAborted<Reply>(
  reply: Promise<Reply>,
  signal: AbortSignal,
  orphaned?: (reply: Reply) => void,
): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const unwatch = onAbort(signal, () => reject(cancelled(signal)));
    reply.then(
      (value) => {
        unwatch();
        if (signal.aborted) orphaned?.(value);
        else resolve(value);
      },
      (error: unknown) => {
        unwatch();
        reject(error);
      },
    );
  });
}
