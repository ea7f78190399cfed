import { setImmediate } from "node:timers/promises";
import type { Context } from "../../api/context.js";
import { cursorAt, cursorNow, positionIn } from "../../api/cursor.js";
import { WATCHER_BYTES } from "../../api/endpoint.js";
import type { Call } from "../../api/service.js";
import { Rejection } from "../../core/rejection.js";
import type { WatchRequest } from "../../gen/caproute/v1/audit_pb.js";
import { isRoutine, type WatchedKind } from "../../store/watch-log/notice.js";
import type { Position } from "../../store/watch-log/position.js";
import { readStretch, type Subject } from "../../store/watch-log/read.js";
import { rejectionFor } from "./breaks.js";
import { Feed, QUIET_MS } from "./feed.js";
import { kindsOf } from "./kinds.js";
import type { WatchMessage } from "./page.js";

/** How long a client may leave one message untaken. */
const PATIENCE_SECONDS = 10;
/** The error waits behind that message. A client that has not come for it by now loses its stream without one. */
const CUT_OFF_MS = 30_000;

/** One watcher. It asks for the next page only when its client has taken the last message, and holds nothing else. */
class ChangeStream {
  #spokeAt = -Infinity;
  #isSpeaking = false;
  #resume: (() => void) | undefined;

  constructor(
    private readonly context: Context,
    private readonly call: Call,
    private readonly kinds: readonly WatchedKind[],
    private position: Position,
  ) {}

  readonly wake = (): void => {
    if (this.#isSpeaking && performance.now() - this.#spokeAt > CUT_OFF_MS) this.call.exchange.cutOff?.();
    this.#resume?.();
  };

  async *messages(feed: Feed): AsyncIterable<WatchMessage> {
    const { namespace, caller } = this.call;
    // Others share what it reads, so that must not end with this call.
    const asker = { namespace, caller };
    yield* this.#say(undefined);
    for (;;) {
      const { round } = feed;
      for (let at = cursorAt(this.position), last = ""; at !== last && !feed.endsAt(at); at = cursorAt(this.position)) {
        last = at;
        const { message, end } = await feed
          .pageAfter(this.position, asker)
          .then((page) => page.portionFor(asker, this.kinds));
        this.position = end;
        yield* this.#say(message);
        // The embedded database answers without a turn of the event loop.
        await setImmediate();
      }
      yield* this.#say(undefined);
      this.#checkOpen();
      if (feed.round === round)
        await new Promise<void>((resolve) => {
          this.#resume = resolve;
        });
    }
  }

  /** With no message, it says where the watcher stands, if it has been silent for long. */
  *#say(message: WatchMessage | undefined): Iterable<WatchMessage> {
    this.#checkOpen();
    if (!message && performance.now() - this.#spokeAt < 0.8 * QUIET_MS) return;
    this.#spokeAt = performance.now();
    this.#isSpeaking = true;
    yield message ?? { cursor: cursorAt(this.position) };
    this.#isSpeaking = false;
    if (performance.now() - this.#spokeAt > PATIENCE_SECONDS * 1_000)
      throw new Rejection(
        "WATCHER_TOO_SLOW",
        `this client left a message unread for over ${PATIENCE_SECONDS}s; watch again after the last cursor that you handled, and read faster or ask for fewer kinds`,
      );
  }

  #checkOpen(): void {
    if (this.call.exchange.cancelled) throw new Rejection("CALL_CANCELLED", "the call was cancelled");
    if (this.context.stopping.aborted)
      throw new Rejection(
        "SHUTTING_DOWN",
        "this replica is shutting down; watch again after your last cursor, on another if you can",
      );
  }
}

async function startOf(context: Context, call: Call, subject: Subject, after: Position | undefined): Promise<Position> {
  const now = await cursorNow(context, call);
  if (!after) return positionIn(now, "after");
  // A page that others have read may be from before a failover, so the cursor is put to the database itself.
  const checked = await readStretch(context.database.for(call), subject, after, 0);
  if (typeof checked === "string") throw rejectionFor(checked, call.namespace);
  return after;
}

export function changeStreams(context: Context): (request: WatchRequest, call: Call) => AsyncIterable<WatchMessage> {
  const feeds = new Map<string, Feed>();
  const keyOf = (namespace: string, routine: boolean): string => `${routine} ${namespace}`;
  context.engine.events.on("changed", (namespace, changes) => {
    if (feeds.size > 0) for (const routine of [false, true]) feeds.get(keyOf(namespace, routine))?.hear(changes);
  });

  context.engine.events.on("deleted", (namespace) => {
    for (const routine of [false, true]) feeds.get(keyOf(namespace, routine))?.hear(undefined);
  });

  return async function* (request, call) {
    const { namespace, caller, exchange } = call;
    const kinds = kindsOf(request.kinds, caller);
    const after = request.after === "" ? undefined : positionIn(request.after, "after");
    const subject = { namespace, routine: kinds.some(isRoutine) };
    exchange.reserveWait(WATCHER_BYTES);
    const stream = new ChangeStream(context, call, kinds, await startOf(context, call, subject, after));
    exchange.park();

    const key = keyOf(namespace, subject.routine);
    const feed = feeds.get(key) ?? new Feed(context, subject);
    const leave = feed.join(stream.wake);
    if (!feeds.has(key)) {
      feeds.set(key, feed);
      context.finishBeforeClosing(feed.run(() => feeds.delete(key)));
    }
    exchange.signal.addEventListener("abort", stream.wake);
    try {
      yield* stream.messages(feed);
    } finally {
      leave();
    }
  };
}
