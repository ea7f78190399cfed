import type { Fleet } from "../core/fleet/fleet.js";
import { NamespaceDeleted, namespaceNotFound, Rejection } from "../core/rejection.js";
import { type Sliced, sliced } from "../core/slices.js";
import type { Version } from "../store/store.js";
import type { Command } from "./command.js";
import { Hold } from "./hold.js";
import { type Batch, Inbox, type Pending } from "./inbox.js";
import { Memory } from "./memory.js";
import { optimisticClock } from "./optimism.js";
import type { Replica } from "./replica.js";
import { type Caller, Rotation } from "./rotation.js";
import { Writer } from "./writer.js";

export type Read<Result> = (fleet: Fleet, now: number, version: Version) => Result | Sliced<Result>;

type PendingRead = Pending<{ readonly run: Read<unknown>; readonly caller: Caller | undefined }>;

/** A read waits no longer than this for a backlog of due work, and then sees what is committed. */
const READ_PATIENCE_MS = 1_000;
/** How often a timer looks whether the horizon has moved on. */
const HELD_BACK_MS = 20;
/** Node cannot set a timer more than 24 days ahead. One that fires early is set again. */
const LONGEST_TIMER_MS = 86_400_000;

/** One namespace's loop on this replica. Commands gather while a turn commits, and go together in the next. */
export class Loop {
  readonly memory: Memory;
  /** Settles when it has nothing left to do. Undefined while that is so. */
  running: Promise<void> | undefined;
  /** When a call last needed it, by the replica's clock. */
  servedAt: number;
  readonly #inbox: Inbox;
  readonly #reads = new Rotation<PendingRead>();
  readonly #holds: ((hold: Hold) => void)[] = [];
  #woken = false;
  readonly #writer: Writer;
  #cancelTimer: (() => void) | undefined;

  /** `onIdle` answers whether the loop is kept, and so runs its namespace's timers. */
  constructor(
    private readonly replica: Replica,
    namespace: string,
    private readonly onIdle: () => boolean,
  ) {
    this.memory = new Memory(replica, namespace);
    this.#inbox = new Inbox(replica.clock);
    this.servedAt = replica.clock.now();
    // The embedded database works on this thread, so there is nothing to do meanwhile.
    const mayPipeline = (): boolean => !replica.store.embedded && !this.#needsCommittedState;
    this.#writer = new Writer(replica, this.memory, this.#inbox, mayPipeline);
  }

  submit<Result>(work: Command<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const { clock, committer } = this.replica;
      this.#inbox.add({ work, arrived: clock.now(), ...committer.answering(resolve, reject) });
      this.#serve();
    });
  }

  /** Runs between turns, on committed state no older than this call. */
  read<Result>(run: Read<Result>, caller?: Caller): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#reads.add({ work: { run, caller }, arrived: this.replica.clock.now(), resolve, reject });
      this.#serve();
    });
  }

  /** Lends the namespace's next turn to a transaction. The loop waits until the hold has ended. */
  hold(): Promise<Hold> {
    return new Promise((resolve) => {
      this.#holds.push(resolve);
      this.#serve();
    });
  }

  /** Has it catch up, and run what is due. */
  wake(): void {
    this.#woken = true;
    this.running ??= this.#run();
  }

  get horizon(): number {
    return this.#writer.ownHorizon;
  }

  stopTimer(): void {
    this.#cancelTimer?.();
  }

  get #needsCommittedState(): boolean {
    return !this.#reads.isEmpty || this.#holds.length > 0 || this.#woken;
  }

  #serve(): void {
    this.servedAt = this.replica.clock.now();
    this.running ??= this.#run();
  }

  async #run(): Promise<void> {
    this.stopTimer();
    await this.replica.committer.gathered();
    while (!this.#inbox.isEmpty || this.#needsCommittedState || this.#writer.isBehind) {
      if (this.#holds.length > 0) {
        const hold = new Hold(this.#writer, this.memory, this.#inbox);
        this.#holds.shift()?.(hold);
        // While transactions take the waiting commands along, those need no turn of their own.
        if ((await hold.ended).tookCommands && this.#holds.length > 0 && this.#reads.isEmpty) continue;
      }
      await this.#step();
      // A turn that was decided while the last one was stored has changed memory, so nothing may come before it.
      while (this.#writer.pipelined) await this.#finishPipelined(this.#writer.pipelined.batch);
    }
    this.running = undefined;
    if (this.onIdle()) this.#setTimer();
  }

  /** One turn, or else one look at the database; then the reads that were waiting before it. */
  async #step(): Promise<void> {
    const { store, committer } = this.replica;
    const [writer, inbox] = [this.#writer, this.#inbox];
    if (!inbox.isEmpty) await committer.ready();
    const [reads, woken] = [this.#reads.take(), this.#woken];
    this.#woken = false;
    let batch: Batch[number][] = [];
    let taken = 0;
    try {
      if (woken) await writer.refresh(false);
      if (store.refusal) {
        writer.isBehind = false;
        for (const { reject } of inbox.takeAll()) reject(store.refusal);
      }
      batch = inbox.take(this.#mayPipelineSoon);
      taken = batch.length;
      const upToDate = (batch.length > 0 || writer.isBehind) && (await writer.takeTurn(batch, reads.length === 0));
      if (!upToDate && reads.length > 0) await writer.refresh(true);
      if (reads.length > 0) this.#reads.putBack(await this.replica.slicer.run(this.#answer(reads)));
    } catch (error) {
      // If due work failed by itself, the commands that it sent back would meet the same fault for ever.
      this.#fail([...(taken > 0 && batch.length === 0 ? inbox.takeAll() : batch), ...reads], error);
    }
  }

  #finishPipelined(batch: Batch[number][]): Promise<unknown> {
    return this.#writer.takeTurn(batch, true).catch((error: unknown) => this.#fail(batch, error));
  }

  #fail(calls: readonly Pending<unknown>[], err: unknown): void {
    const { memory, replica } = this;
    memory.isLastWriter = false;
    // Whatever gathered behind a database that is away would only wait to fail in the same way.
    const away = err instanceof Rejection && err.reason !== "NAMESPACE_NOT_FOUND";
    const deleted = err instanceof NamespaceDeleted;
    const failed = [...calls, ...(away || deleted ? [...this.#inbox.takeAll(), ...this.#reads.take()] : [])];
    for (const { reject } of failed) reject(err);
    if (failed.length === 0 && !deleted)
      replica.log.warn({ namespace: memory.namespace, err }, "could not bring the namespace up to date");
  }

  get #mayPipelineSoon(): boolean {
    const { replica, memory } = this;
    return !replica.store.embedded && optimisticClock(replica, memory, memory.head) !== undefined;
  }

  /** Returns the reads that have to wait for the next turn. */
  *#answer(reads: readonly PendingRead[]): Sliced<PendingRead[]> {
    const { fleet, now, namespace, head } = this.memory;
    const { clock, pace } = this.replica;
    const started = clock.now();
    const left: PendingRead[] = [];
    let isLate = false;
    for (const read of reads) {
      const { work, arrived = started, resolve, reject } = read;
      if (isLate || (this.#writer.isBehind && started - arrived < READ_PATIENCE_MS)) {
        left.push(read);
        continue;
      }
      try {
        if (!fleet) throw namespaceNotFound(namespace);
        resolve(yield* sliced(yield* fleet.agents.partitions.patiently(() => work.run(fleet, now, head))));
      } catch (error) {
        reject(error);
      }
      yield;
      isLate = clock.now() - started >= pace.turnMs;
    }
    return left;
  }

  /** The last writer of a namespace runs what falls due in it. Other replicas step in only when it is late. */
  #setTimer(): void {
    const { clock, databaseClock, store } = this.replica;
    const { isLastWriter, head } = this.memory;
    if (!isLastWriter || head.dueTime === Infinity || store.refusal) return;
    const isHeldBack = (): boolean => this.#writer.isHeldBack(databaseClock.estimate());
    const wait = isHeldBack() ? HELD_BACK_MS : Math.max(0, head.dueTime - databaseClock.estimate()) + 2;
    this.#cancelTimer = clock.after(Math.min(wait, LONGEST_TIMER_MS), () =>
      isHeldBack() ? this.#setTimer() : this.wake(),
    );
  }
}
