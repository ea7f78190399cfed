// The tab's one Watch. It tells only that a kind has changed: the reads then ask again.
import { Code } from "@connectrpc/connect";
import { resuming } from "../../sdk/resuming.js";
import type { Api } from "./api.js";
import type { Kind } from "./freshness.js";

const TIMEOUT_MS = 10_000;
const REOPEN_MS = 5_000;
/** A browser has six HTTP/1.1 connections to a host for all its tabs, and a stream keeps one. */
const MOST_STREAMS = 3;

export interface Watcher {
  /** Watches these kinds from now on. With none, it holds no connection. */
  follow(kinds: readonly Kind[]): void;
  /** Whether changes of this kind are being heard of. */
  hears(kind: Kind): boolean;
}

/** Runs `stream` if this tab may keep a connection. Locks need HTTPS or loopback: elsewhere only the focused tab may. */
async function withConnection(stream: () => Promise<void>): Promise<void> {
  if (!navigator.locks) return document.hasFocus() ? stream() : undefined;
  for (let place = 0; place < MOST_STREAMS; place++) {
    const run = async (lock: Lock | null) => lock && stream().then(() => true);
    if (await navigator.locks.request(`caproute.watch.${place}`, { ifAvailable: true }, run)) return;
  }
}

/** `onChange` is given a kind for each change. `onGap` is called when changes may have been missed. */
export function createWatcher(api: Api, namespace: string, onChange: (kind: Kind) => void, onGap: () => void): Watcher {
  let wanted: readonly Kind[] = [];
  let cursor = "";
  let isOpen = false;
  let stop = new AbortController();
  let ended: Promise<void> | undefined;
  let reopenAt = 0;

  async function stream(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const open = (after: string, call: AbortSignal) =>
      api.audit.watch({ namespace, after, kinds: [...wanted] }, { signal: call, timeoutMs: 0 });
    const onFailure = (): void => {
      isOpen = false;
    };
    try {
      for await (const message of resuming(open, {
        after: cursor,
        timeoutMs: TIMEOUT_MS,
        isEndless: true,
        signal,
        onFailure,
      })) {
        if (signal.aborted) return;
        if (cursor === "") onGap();
        [cursor, isOpen] = [message.cursor, true];
        for (const { kind } of message.changes) onChange(kind as Kind);
      }
    } catch (error) {
      if (signal.aborted) return;
      if ((error as { code?: Code }).code === Code.OutOfRange) cursor = "";
    }
  }

  return {
    hears: (kind) => isOpen && wanted.includes(kind),
    follow(kinds) {
      const next = navigator.locks || document.hasFocus() ? kinds : [];
      if (next.join() !== wanted.join()) {
        stop.abort();
        [wanted, reopenAt] = [next, 0];
        // After a rest of any length, asking again is cheaper than hearing all that happened.
        if (next.length === 0) [cursor, isOpen] = ["", false];
      }
      if (ended || wanted.length === 0 || Date.now() < reopenAt) return;
      stop = new AbortController();
      const { signal } = stop;
      ended = withConnection(() => stream(signal))
        .catch(() => {})
        .then(() => {
          ended = undefined;
          if (!signal.aborted) [isOpen, reopenAt] = [false, Date.now() + REOPEN_MS];
        });
    },
  };
}
