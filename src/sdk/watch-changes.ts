import { createClient, type Transport } from "@connectrpc/connect";
import { AuditService, type Change } from "../gen/caproute/v1/audit_pb.js";
import { cancelled, clientClosed, invalidOption } from "./error.js";
import { checkOptions, type Keys } from "./known-keys.js";
import type { Settings } from "./options.js";
import { resuming } from "./resuming.js";
import type { CallOptions } from "./short-calls.js";

export interface WatchChangesOptions extends Pick<CallOptions, "namespace" | "signal" | "headers"> {
  /** The `cursor` of a list, or the last one that was handled. Unset means from now. */
  readonly after?: string;
  /** Such as `rule` or `lease`. Unset means all that the token may read. */
  readonly kinds?: readonly string[];
  /**
   * Is told where to resume: when the watch has begun, after each batch of changes has been handled, and at least every
   * 10 s. Store this one, since the last change's cursor grows too old while only other kinds change. It is awaited.
   */
  readonly onCursor?: (cursor: string) => unknown;
}

const KEYS: Keys<WatchChangesOptions> = {
  namespace: true,
  signal: true,
  headers: true,
  after: true,
  kinds: true,
  onCursor: true,
};

/**
 * Gives a namespace's changes in order, through any outage, until the loop is left or the signal aborts. It throws
 * OUT_OF_RANGE if it cannot go on without a gap, and UNAUTHENTICATED once it has no good token.
 */
export type WatchChanges = (options?: WatchChangesOptions) => AsyncIterable<Change>;

export function watchChangesOver(replicas: Transport, settings: Settings, closing: AbortSignal): WatchChanges {
  const audit = createClient(AuditService, replicas);

  return async function* (options = {}) {
    checkOptions(options, KEYS);
    const { headers, signal, onCursor, kinds = [] } = options;
    const after = options.after ?? "";
    if (typeof after !== "string") throw invalidOption("after", "is not text; give a cursor");
    if (!Array.isArray(kinds) || kinds.some((kind) => typeof kind !== "string"))
      throw invalidOption("kinds", 'is not an array of text; write it like ["rule", "lease"]');
    if (onCursor !== undefined && typeof onCursor !== "function") throw invalidOption("onCursor", "is not a function");
    const request = { namespace: options.namespace || settings.namespace, kinds: [...kinds] };
    const messages = resuming((from, stop) => audit.watch({ after: from, ...request }, { headers, signal: stop }), {
      after,
      signal,
      timeoutMs: settings.timeoutMs,
      closing,
      isEndless: true,
    });
    for await (const { changes, cursor } of messages) {
      for (const change of changes) {
        yield change;
        if (closing.aborted) throw clientClosed();
        if (signal?.aborted) throw cancelled(signal);
      }
      await onCursor?.(cursor);
    }
  };
}
