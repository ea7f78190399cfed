import type { Fleet } from "../core/fleet/fleet.js";
import { Rejection } from "../core/rejection.js";
import type { Command, Pending } from "./command.js";
import { namespaceNotFound } from "./head.js";
import { type Batch, Inbox } from "./inbox.js";
import type { Memory } from "./memory.js";
import type { Store } from "./store.js";
import { Writer, type WriterEvents } from "./writer.js";

export type Read<Result> = (fleet: Fleet, now: number) => Result;

export interface LaneEvents extends WriterEvents {
  idle(): void;
}

/** One namespace's write loop on this replica. Requests gather while a turn commits, and go together in the next. */
export class Lane {
  readonly #inbox = new Inbox();
  #reads: Pending<Read<unknown>>[] = [];
  #running: Promise<void> | undefined;
  readonly #writer: Writer;

  constructor(
    private readonly store: Store,
    private readonly namespace: string,
    private readonly events: LaneEvents,
  ) {
    this.#writer = new Writer(store, namespace, events);
  }

  get memory(): Memory | undefined {
    return this.#writer.memory;
  }

  /** Settles when the lane has nothing left to do. Undefined while that is so. */
  get running(): Promise<void> | undefined {
    return this.#running;
  }

  submit<Result>(work: Command<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#inbox.add({ work, resolve, reject });
      this.#running ??= this.#loop();
    });
  }

  /** Runs between turns, on committed state no older than this call. */
  read<Result>(work: Read<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#reads.push({ work, resolve, reject });
      this.#running ??= this.#loop();
    });
  }

  async #loop(): Promise<void> {
    // Requests that came in with the same read of a socket go in one turn.
    await new Promise(setImmediate);
    // The embedded database works on this thread, so there is nothing to overlap with.
    const overlaps = !this.store.database.embedded;
    while (!this.#inbox.isEmpty || this.#reads.length > 0) {
      const batch = this.#inbox.takeBatch(overlaps && this.#writer.soleWriter !== undefined);
      // A turn that may make the namespace can also leave it unmade, so it vouches for no read.
      const reads = batch[0]?.work.creates ? [] : this.#reads.splice(0);
      const mayOverlap = (): boolean => overlaps && reads.length === 0 && this.#reads.length === 0;
      // Presumed turns settle their own commands: one that has committed must not share a later one's failure.
      let left: Batch = [];
      try {
        const refusal = batch.length > 0 ? this.store.database.disk.refusal : undefined;
        if (refusal) for (const pending of batch) pending.reject(refusal);
        if (batch.length > 0 && !refusal) left = await this.#writer.presume(batch, this.#inbox, mayOverlap);
        else if (reads.length > 0) await this.#writer.refresh();
        if (left.length > 0) await this.#writer.commit(left);
        for (const read of reads) this.#answer(read);
      } catch (error) {
        // Whatever gathered behind a database that is away would only wait to fail in the same way.
        const away = error instanceof Rejection && error.reason !== "NAMESPACE_NOT_FOUND";
        const behind = away ? [...this.#inbox.takeAll(), ...this.#reads.splice(0)] : [];
        for (const pending of [...left, ...reads, ...behind]) pending.reject(error);
      }
    }
    this.#running = undefined;
    this.events.idle();
  }

  #answer({ work, resolve, reject }: Pending<Read<unknown>>): void {
    try {
      if (!this.memory) throw namespaceNotFound(this.namespace);
      resolve(work(this.memory.fleet, this.#writer.now));
    } catch (error) {
      reject(error);
    }
  }
}
