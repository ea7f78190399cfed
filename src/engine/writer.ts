import { awaitsDeadReplica, nextQueueTime } from "../core/commands/due.js";
import { namespaceNotFound, Rejection } from "../core/rejection.js";
import { Blocked, type Channel, type HistoryKeys, isLarge, LATE_MS, RowRefused, type Verdict } from "../store/store.js";
import { type Batch, type Inbox, oldestUrgent, weightOf } from "./inbox.js";
import type { Memory } from "./memory.js";
import { optimisticClock } from "./optimism.js";
import { persist } from "./persist.js";
import type { Replica, TurnKind } from "./replica.js";
import { Stalls } from "./stalls.js";
import { type DecidedTurn, decideTurn, type Premise } from "./turn.js";

const OPTIMISTIC_TRIES = 3;
/** Under the lock a turn fails only for history, and each try can find more of it by what the last one read. */
const MOST_TRIES = 20;
/** After failures, a turn's ration is halved down to this share. */
const LEAST_SHARE = 1 / 64;

/** The commands of a turn. Those that a try has no time for leave it, and go back to the inbox. */
type Taken = Batch[number][];

/** How a batch is tried. */
interface Way {
  readonly lock?: boolean;
  readonly pipeline?: boolean;
  /** The turn is stored in this transaction, and is not committed until that is. */
  readonly transaction?: Channel;
  /** The history to read first. */
  readonly wanted?: HistoryKeys | undefined;
}

interface Tried {
  readonly turn: DecidedTurn;
  readonly verdict: Verdict;
}

function union(a: HistoryKeys | undefined, b: HistoryKeys): HistoryKeys {
  const both = (name: keyof HistoryKeys): string[] => [...new Set([...(a?.[name] ?? []), ...b[name]])];
  return {
    leaseIds: both("leaseIds"),
    leaseRequests: both("leaseRequests"),
    taskIds: both("taskIds"),
    taskRequests: both("taskRequests"),
  };
}

/** Takes one namespace's turns: decides, stores, and decides again if that did not hold. Its loop makes one call at a time. */
export class Writer {
  /** The next turn, if it was decided while the last one was stored. Its batch must be committed next. */
  pipelined: DecidedTurn | undefined;
  /** The last turn left work that the next must go on with. */
  isBehind = false;
  /** The commands of the turn in hand, which have left the inbox and are not answered. */
  taken: Batch = [];
  readonly #stalls: Stalls;
  /** Those of the turn that is decided meanwhile. */
  #next: Batch = [];
  #share = 1;

  /** `mayPipeline` says whether memory may run ahead of the database: not while a read waits to see it. */
  constructor(
    private readonly replica: Replica,
    private readonly memory: Memory,
    private readonly inbox: Inbox,
    private readonly mayPipeline: () => boolean,
  ) {
    this.#stalls = new Stalls(replica, memory.namespace);
  }

  /** The horizon as this namespace alone holds it back, by the replica's clock. */
  get ownHorizon(): number {
    const longTurn = this.#stalls.longTurns.horizonAt(this.replica.clock.now());
    return Math.min(longTurn, this.inbox.oldestUrgent, oldestUrgent(this.taken), oldestUrgent(this.#next));
  }

  /** Whether all that is due by this time of the database lies beyond the horizon, so that a turn would do nothing. */
  isHeldBack(now: number): boolean {
    const { fleet, head } = this.memory;
    if (!fleet || nextQueueTime(fleet) <= now) return false;
    const { clock, horizon } = this.replica;
    const overdue = now - Math.min(fleet.leases.nextTime, head.heartbeatDueTime);
    return overdue >= 0 && overdue < clock.now() - Math.min(horizon.time, this.ownHorizon);
  }

  /** Catches up without the lock, and runs what is due. Unless a read needs that now, it is left to the last writer for a while. */
  async refresh(forRead: boolean): Promise<void> {
    const { memory, replica } = this;
    await persist(replica, memory.namespace, async () => {
      if (memory.fleet) await memory.read(replica.store);
      else if (!(await memory.load())) throw namespaceNotFound(memory.namespace);
    });
    const { fleet, head, now, hadOutage, liveReplicas, isLastWriter } = memory;
    const isDue = head.dueTime <= now - (forRead || isLastWriter ? 0 : LATE_MS) && !this.isHeldBack(now);
    // A full disk is an outage: nothing runs out until its end, when grace is given.
    if (replica.store.refusal) return;
    if (isDue || hadOutage || (fleet && awaitsDeadReplica(fleet, liveReplicas))) await this.takeTurn([]);
  }

  /**
   * Commits a turn, and answers the commands that ran in it. With `pipeline`, it may decide the next turn meanwhile.
   * Returns whether its last turn was stored, which shows that memory is up to date.
   */
  async takeTurn(batch: Taken, pipeline = false): Promise<boolean> {
    const { memory, replica } = this;
    this.isBehind = false;
    this.taken = batch;
    try {
      const turn = await persist(replica, memory.namespace, async () => {
        if (!(await memory.load())) throw namespaceNotFound(memory.namespace);
        return this.storeUntilHeld(batch, { pipeline });
      });
      await this.committed(turn);
      return true;
    } catch (error) {
      if (!(error instanceof RowRefused)) throw error;
      return await this.#bisect(batch, error);
    } finally {
      this.taken = this.pipelined?.batch ?? [];
      this.#next = [];
    }
  }

  /** Finds the command whose rows the database refused, so that it alone fails. */
  async #bisect(batch: Taken, refused: RowRefused): Promise<boolean> {
    if (batch.length > 1) {
      // In the inbox, the other half still holds the horizon back.
      this.inbox.putBack(batch.splice(batch.length >> 1));
      return this.takeTurn(batch);
    }
    const error = this.refusedAlone(refused);
    if (!batch[0]) throw error;
    batch[0].reject(error);
    return false;
  }

  /** What a turn in a transaction needs done outside it. */
  async prepare(): Promise<void> {
    await this.memory.load();
    await this.#stalls.beforeTry(this.inbox.oldest);
  }

  /** Decides and stores a batch until that holds. */
  async storeUntilHeld(batch: Taken, first: Way): Promise<DecidedTurn> {
    for (let tries = 1, way = first; tries <= MOST_TRIES; tries++) {
      const { turn, verdict } = await this.#try(batch, way).catch((error: unknown) => {
        if (!(error instanceof RowRefused)) this.#stalls.failed();
        if (error instanceof Blocked) this.memory.sawOtherWriter();
        // It may have been too large.
        else if (!(error instanceof RowRefused)) this.#share = Math.max(LEAST_SHARE, this.#share / 2);
        throw error;
      });
      if (verdict === "held") return turn;
      if (verdict === "conflict") this.memory.sawOtherWriter();
      const wanted = verdict === "history" ? union(way.wanted, turn.commit.missed) : way.wanted;
      way = { ...way, wanted, lock: way.lock || verdict !== "history" || tries >= OPTIMISTIC_TRIES };
    }
    throw new Error(`a turn did not hold in ${MOST_TRIES} tries`);
  }

  async committed(turn: DecidedTurn): Promise<void> {
    const { memory, replica } = this;
    memory.wrote(turn.commit.after);
    memory.hadOutage = turn.owesGrace;
    this.isBehind = turn.isBehind;
    this.#share = Math.min(1, this.#share * 2);
    this.#stalls.wrote(turn.started);
    this.#run(turn.onCommit);
    const announcing =
      turn.changes.length + turn.commit.notices.length > 0 && replica.changed(memory.namespace, turn.changes);
    if (announcing) await announcing;
    this.#report(turn, turn.kind);
    for (const [at, outcome] of turn.outcomes.entries()) {
      if ("error" in outcome) turn.batch[at]?.reject(outcome.error);
      else turn.batch[at]?.resolve(outcome.result);
    }
  }

  /** Had its commit gone through after all, the next turn would conflict and find it in the log. */
  undo(turn: DecidedTurn): void {
    const next = this.pipelined;
    this.pipelined = undefined;
    if (next) {
      this.undo(next);
      this.inbox.putBack(next.batch);
    }
    turn.undo();
    const late = turn.onCommit.filter(({ evenLate }) => evenLate);
    if (late.length > 0) this.memory.ifInLog(turn.commit.after.turnId, () => this.#run(late));
    this.#report(turn, "undone");
  }

  /** The database refused a row of a turn that had one command at most. Returns that command's error. */
  refusedAlone(error: RowRefused): unknown {
    // A broken constraint means that memory and the tables disagree.
    if (error.by === "constraint") this.memory.forget();
    return errorFor(error);
  }

  #run(callbacks: DecidedTurn["onCommit"]): void {
    for (const { run } of callbacks) {
      try {
        run();
      } catch (err) {
        // It must not pass for the failure of this turn.
        this.replica.log.error({ namespace: this.memory.namespace, err }, "an observer of a committed turn failed");
      }
    }
  }

  async #try(batch: Taken, { wanted, lock, transaction, pipeline }: Way): Promise<Tried> {
    const { memory, replica } = this;
    // A pipelined turn is decided already, and cannot hold if it was stalled.
    if (!transaction && !this.pipelined)
      await this.#stalls.beforeTry(
        batch.reduce((oldest, { arrived = oldest }) => Math.min(oldest, arrived), this.inbox.oldest),
      );
    const optimistic = lock ? undefined : await this.#decideOptimistically(batch, wanted, transaction ?? replica.store);
    if (optimistic && transaction) return this.#send(optimistic, transaction);
    if (optimistic) {
      const verdict = replica.committer.commit(optimistic.commit);
      if (pipeline) await this.#decideNext(optimistic, verdict);
      return this.#judge(optimistic, verdict);
    }
    const locked = async (channel: Channel): Promise<Tried> => {
      const reading = await memory.read(channel, { wanted, lockFor: weightOf(batch) });
      return this.#send(await this.#decide(batch, { kind: "locked", ...reading, reading }), channel);
    };
    return transaction ? locked(transaction) : replica.store.withLock(memory.namespace, locked);
  }

  async #decideOptimistically(
    batch: Taken,
    wanted: HistoryKeys | undefined,
    channel: Channel,
  ): Promise<DecidedTurn | undefined> {
    const { memory, replica, pipelined } = this;
    this.pipelined = undefined;
    if (pipelined) return pipelined;
    const reading = wanted && (await memory.read(channel, { wanted }));
    const clock = optimisticClock(replica, memory, memory.head);
    if (clock === undefined) return undefined;
    return this.#decide(batch, { kind: "optimistic", head: memory.head, clock, reading });
  }

  /** Decides the next turn while the database stores this one, if enough gathers for that to be worth it. */
  async #decideNext(turn: DecidedTurn, storing: Promise<unknown>): Promise<void> {
    const { memory, replica, inbox } = this;
    // Repeats of a refusal are counted on from the last commit.
    if (turn.hasRefusals || turn.isBehind || !this.mayPipeline()) return;
    if (!(await inbox.heavyBefore(storing)) || !this.mayPipeline()) return;
    const head = turn.commit.after;
    const clock = optimisticClock(replica, memory, head);
    if (clock === undefined) return;
    const batch = inbox.take();
    this.#next = batch;
    try {
      this.pipelined = await this.#decide(batch, { kind: "pipelined", head, clock });
    } catch {
      // The turn that is being stored must be seen to its end. This fault comes up again in the batch's own turn.
      inbox.putBack(batch);
    }
  }

  async #decide(batch: Taken, { kind, head, clock: time, reading }: Premise): Promise<DecidedTurn> {
    const { replica, memory, inbox } = this;
    const { clock, pace, slicer } = replica;
    const horizon = Math.min(replica.horizon.time, this.#stalls.longTurns.horizonAt(clock.now()), inbox.oldestUrgent);
    const rows = Math.ceil(pace.turnRows * this.#share);
    const ration = { rows, millis: pace.turnMs * this.#share, clock: () => clock.now() };
    const turn = await slicer.run(
      decideTurn(replica, memory, batch, { kind, head, clock: time, reading, horizon, ration }),
    );
    if (turn.left.length > 0) {
      inbox.putBack(turn.left);
      batch.splice(0, Infinity, ...turn.batch);
    }
    return turn;
  }

  #send(turn: DecidedTurn, channel: Channel): Promise<Tried> {
    const stored = channel.commit(
      [turn.commit],
      isLarge(turn.commit) ? (work) => this.replica.slicer.run(work) : undefined,
    );
    return this.#judge(
      turn,
      stored.then(({ verdicts }) => verdicts[0] as Verdict),
    );
  }

  async #judge(turn: DecidedTurn, storing: Promise<Verdict>): Promise<Tried> {
    let verdict: Verdict | undefined;
    try {
      verdict = await storing;
      return { turn, verdict };
    } finally {
      if (verdict !== "held") this.undo(turn);
    }
  }

  #report({ batch, started }: DecidedTurn, kind: TurnKind): void {
    const { clock, turned } = this.replica;
    turned(this.memory.namespace, batch.length, (clock.now() - started) / 1000, kind);
  }
}

/** What the caller is told of a refused row. */
export function errorFor({ by, cause }: RowRefused): unknown {
  if (by !== "value") return cause;
  const message = "the request holds a value that PostgreSQL cannot store; shorten or simplify its text";
  return new Rejection("UNSTORABLE_DATA", message, {}, { cause });
}
