import type { JsonObject } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { onAbort, type Stop } from "../abort.js";
import { CaprouteError } from "../error.js";
import { boundedPayloadOf } from "../payload.js";
import { type Completion, failure, messageOf } from "./handler.js";

/** What one call carries, unless one event is larger. `emit` waits while more than this is unsent. */
const CALL_BYTES = 64 * 1_024;
/** What a handler that does not wait for `emit` can pile up. */
const MOST_BYTES = 32 * 1_024 * 1_024;
/** What an event counts for beyond its JSON, which can be two bytes. */
const EVENT_BYTES = 64;
const MOST_UNSEEN = 1_000;

/** What AppendTaskEvents is told. */
export interface Appended {
  readonly offset: number;
  readonly events: JsonObject[];
  readonly checkpoint?: JsonObject;
  readonly checkpointNumber?: number;
}

export interface Destination {
  readonly maxBytes: number;
  /** Resolves when it is time for the next call. */
  pace(): Promise<void>;
  /** Resolves when it is stored, and rejects if it never will be. */
  send(appended: Appended): Promise<void>;
}

/** A promise that nobody has to wait for. */
class Signal {
  resolve!: () => void;
  reject!: (error: unknown) => void;
  readonly promise = new Promise<void>((resolve, reject) => Object.assign(this, { resolve, reject }));

  constructor() {
    this.promise.catch(() => {});
  }
}

/** A rejection that does not end the process if it is ignored. */
function refusal(error: unknown): Promise<void> {
  const signal = new Signal();
  signal.reject(error);
  return signal.promise;
}

/** The same, and it calls `onSeen` if it is not ignored. */
function watchedRefusal(error: unknown, onSeen: () => void): Promise<void> {
  class Watched extends Promise<void> {
    // biome-ignore lint/suspicious/noThenProperty: `await`, `catch` and `finally` all come through here.
    override then: Promise<void>["then"] = (...reactions) => {
      onSeen();
      return refusal(error).then(...reactions);
    };
  }
  return new Watched(() => {});
}

function handlerReturned(): CaprouteError {
  return new CaprouteError(
    Code.FailedPrecondition,
    "LEASE_ENDED",
    "the handler has returned, so its attempt stores no more",
  );
}

/** Sends one attempt's events and checkpoints in order, one call at a time. None is lost without the handler knowing. */
export class Outbox {
  readonly #unsent: { value: JsonObject; bytes: number }[] = [];
  #unsentBytes = 0;
  #offset = 0;
  #checkpoints = 0;
  /** The newest that is not on its way, with the count of the events that must be stored no later. */
  #checkpoint: { value: JsonObject; after: number; stored: Signal } | undefined;
  #storing: Signal | undefined;
  #room: Signal | undefined;
  #due: Signal | undefined;
  #sending: Promise<void> | undefined;
  /** Why it takes nothing more. */
  #closed: { error: unknown } | undefined;
  /** Why something that it took was not stored. */
  #loss: { error: unknown } | undefined;
  /** Refusals that the handler has not looked at. */
  readonly #unseen = new Set<{ error: unknown }>();

  constructor(
    private readonly destination: Destination,
    work: Stop,
  ) {
    onAbort(work, () => this.#close(work.reason));
  }

  emit(event: object): Promise<void> {
    return this.#accept(event, "event", ({ value, bytes }) => {
      if (this.#unsentBytes > MOST_BYTES) {
        const message = `over ${MOST_BYTES} bytes of events are unsent; await task.emit, which waits for the server`;
        this.#lose(new CaprouteError(Code.ResourceExhausted, "EVENT_LIMIT", message));
        return refusal(this.#loss?.error);
      }
      this.#unsent.push({ value, bytes: bytes + EVENT_BYTES });
      this.#unsentBytes += bytes + EVENT_BYTES;
      if (this.#unsentBytes <= CALL_BYTES) return Promise.resolve();
      this.#room ??= new Signal();
      return this.#room.promise;
    });
  }

  checkpoint(state: object): Promise<void> {
    return this.#accept(state, "checkpoint", ({ value }) => {
      const stored = this.#checkpoint?.stored ?? new Signal();
      this.#checkpoint = { value, after: this.#offset + this.#unsent.length, stored };
      return stored.promise;
    });
  }

  /** Stores what is left, and gives the result to record after it. A success with events missing is none. */
  async finish(completion: Completion): Promise<Completion> {
    this.#closed ??= { error: handlerReturned() };
    this.#hurryIfAwaited();
    await this.#sending;
    const [loss = this.#loss] = this.#unseen;
    if (!loss || completion.result.case === "error") return completion;
    return { ...failure(`an event or a checkpoint was not stored: ${messageOf(loss.error)}`), used: completion.used };
  }

  #accept(
    given: object,
    field: string,
    add: (payload: { value: JsonObject; bytes: number }) => Promise<void>,
  ): Promise<void> {
    if (this.#closed) return refusal(this.#closed.error);
    try {
      const added = add(boundedPayloadOf(given, field, this.destination.maxBytes));
      this.#sending ??= this.#sendAll();
      this.#hurryIfAwaited();
      return added;
    } catch (error) {
      const unseen = { error };
      if (this.#unseen.size < MOST_UNSEEN) this.#unseen.add(unseen);
      return watchedRefusal(error, () => this.#unseen.delete(unseen));
    }
  }

  #close(error: unknown): void {
    this.#closed ??= { error };
    for (const signal of [this.#room, this.#storing, this.#checkpoint?.stored]) signal?.reject(error);
  }

  #lose(error: unknown): void {
    this.#loss ??= { error };
    this.#close(error);
    this.#unsent.length = 0;
    this.#checkpoint = undefined;
  }

  #takeNext(): Appended {
    const offset = this.#offset;
    let [count, bytes] = [0, 0];
    for (const event of this.#unsent) {
      if (count > 0 && bytes + event.bytes > CALL_BYTES) break;
      bytes += event.bytes;
      count++;
    }
    const events = this.#unsent.splice(0, count).map(({ value }) => value);
    this.#offset += count;
    this.#unsentBytes -= bytes;
    if (this.#unsentBytes <= CALL_BYTES) {
      this.#room?.resolve();
      this.#room = undefined;
    }
    const checkpoint = this.#checkpoint;
    if (!checkpoint || checkpoint.after > this.#offset) return { offset, events };
    [this.#storing, this.#checkpoint] = [checkpoint.stored, undefined];
    return { offset, events, checkpoint: checkpoint.value, checkpointNumber: ++this.#checkpoints };
  }

  /** A handler that waits for room, for its checkpoint or for its result does not wait for the pace too. */
  #hurryIfAwaited(): void {
    if (this.#room || this.#checkpoint || this.#closed) this.#due?.resolve();
  }

  async #sendAll(): Promise<void> {
    try {
      do {
        this.#due = new Signal();
        void this.destination.pace().then(this.#due.resolve);
        this.#hurryIfAwaited();
        await this.#due.promise;
        if (this.#loss) break;
        await this.destination.send(this.#takeNext());
        this.#storing?.resolve();
      } while (this.#unsent.length > 0 || this.#checkpoint);
    } catch (error) {
      this.#lose(error);
    }
    this.#sending = undefined;
  }
}

/** What a handler is given of an outbox, which is made at its first use: most tasks emit nothing. */
export interface Progress extends Pick<Outbox, "emit" | "checkpoint"> {
  finish(completion: Completion): Completion | Promise<Completion>;
}

export function progressTo(destination: () => Destination, work: Stop): Progress {
  let outbox: Outbox | undefined;
  let isFinished = false;
  function open(): Outbox | undefined {
    if (!isFinished) outbox ??= new Outbox(destination(), work);
    return outbox;
  }
  return {
    emit: (event) => open()?.emit(event) ?? refusal(handlerReturned()),
    checkpoint: (state) => open()?.checkpoint(state) ?? refusal(handlerReturned()),
    finish(completion) {
      isFinished = true;
      return outbox?.finish(completion) ?? completion;
    },
  };
}
