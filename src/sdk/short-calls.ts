import { unlessAborted } from "./abort.js";
import { type Batchable, batching } from "./batching.js";
import { cancelled } from "./error.js";
import { checkedMs, type Settings } from "./options.js";
import { retrying } from "./retry.js";

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Sent with this call, which therefore joins no batch. */
  readonly headers?: Readonly<Record<string, string>>;
  /** In place of the client's. */
  readonly namespace?: string;
  /** In place of the client's. */
  readonly timeoutMs?: number;
  /** In place of the client's. */
  readonly retryMs?: number;
}

/** `orphaned` gets a reply that comes after the signal has aborted. */
type ShortCall<Request, Reply> = (
  request: Request,
  options: CallOptions,
  orphaned?: (reply: Reply) => void,
) => Promise<Reply>;

export function shortCalls(settings: Settings, closing: AbortSignal) {
  const timeoutOf = ({ timeoutMs = settings.timeoutMs }: CallOptions): number => checkedMs(timeoutMs, "timeoutMs", 1);
  const retryOf = ({ retryMs = settings.retryMs }: CallOptions): number => checkedMs(retryMs, "retryMs", 0);

  /** Makes a call that the server answers at once, with retries, and in a batch if it can share one. */
  function batchable<Request extends { namespace?: string }, Reply>(
    one: (request: Request, options: CallOptions) => Promise<Reply>,
    many: (
      batch: { namespace: string; requests: Request[] },
      options: CallOptions,
    ) => ReturnType<Batchable<Request, Reply>["many"]>,
  ): ShortCall<Request, Reply> {
    const { namespace } = settings;
    const batched = batching<Request, Reply>({
      one: (request, timeoutMs) => one(request, { timeoutMs }),
      many: (requests, timeoutMs) => many({ namespace, requests }, { timeoutMs }),
    });
    return (request, options, orphaned) => {
      const { signal, headers } = options;
      if (signal?.aborted) throw cancelled(signal);
      const timeoutMs = timeoutOf(options);
      const shares = headers === undefined && request.namespace === namespace;
      const attempt = (): Promise<Reply> =>
        shares ? batched(request, timeoutMs) : one(request, { timeoutMs, headers });
      const reply = retrying(attempt, retryOf(options), closing, signal);
      return signal ? unlessAborted(reply, signal, orphaned) : reply;
    };
  }

  return { batchable, timeoutOf, retryOf };
}
