import { type Commit, isLarge, RowRefused, type Store, type Verdict } from "../store/store.js";
import type { Clock } from "./clock.js";
import type { DatabaseClock } from "./database-clock.js";
import { type Pending, TURN_WEIGHT } from "./inbox.js";

interface Waiting {
  readonly commit: Commit;
  resolve(verdict: Verdict): void;
  reject(error: unknown): void;
}

/** Stores the optimistic turns of all the namespaces that are ready in one call, which costs little more than one turn. */
export class Committer {
  readonly #waiting: Waiting[] = [];
  /** With a second call, a slow one holds up nobody. The embedded database does one thing at a time. */
  #freeCalls: number;
  readonly #answers: (() => void)[] = [];
  #onFree: (() => void)[] = [];
  #gathered: Promise<void> | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly databaseClock: DatabaseClock,
  ) {
    this.#freeCalls = store.embedded ? 1 : 2;
  }

  /** Resolves, for all who ask together, once the requests that have arrived on any socket are read. */
  gathered(): Promise<void> {
    this.#gathered ??= new Promise((resolve) =>
      this.clock.soon(() => {
        this.#gathered = undefined;
        resolve();
      }),
    );
    return this.#gathered;
  }

  /** Resolves when a call can go. Until then a loop does better to let its commands gather than to decide them. */
  ready(): Promise<void> | undefined {
    return this.#freeCalls > 0 ? undefined : new Promise((resolve) => this.#onFree.push(resolve));
  }

  /** Puts a command's answer off until the next turns are on their way: replies can be encoded while the database works. */
  answering<Result>(resolve: (result: Result) => void, reject: (error: unknown) => void): Omit<Pending<never>, "work"> {
    // The embedded database could finish the next turn, and announce it, before then.
    if (this.store.embedded) return { resolve, reject };
    return {
      resolve: (result) => this.#answerSoon(() => resolve(result as Result)),
      reject: (error) => this.#answerSoon(() => reject(error)),
    };
  }

  #answerSoon(answer: () => void): void {
    if (this.#answers.push(answer) > 1) return;
    void this.gathered().then(() => {
      for (const each of this.#answers.splice(0)) each();
    });
  }

  commit(commit: Commit): Promise<Verdict> {
    return new Promise((resolve, reject) => {
      const turn = { commit, resolve, reject };
      // A large one gains nothing from company, and takes none of the calls that the others share.
      if (isLarge(commit) && !this.store.embedded) void this.#send([turn]);
      else if (this.#waiting.push(turn) === 1) this.#sendSoon();
    });
  }

  /** After every loop that can go on now has done so. */
  #sendSoon(): void {
    queueMicrotask(() =>
      process.nextTick(() => {
        while (this.#freeCalls > 0 && this.#waiting.length > 0) void this.#call();
      }),
    );
  }

  async #call(): Promise<void> {
    let weight = 0;
    const full = this.#waiting.findIndex(({ commit }) => {
      weight += commit.weight;
      return weight > TURN_WEIGHT;
    });
    this.#freeCalls--;
    await this.#send(this.#waiting.splice(0, full < 0 ? Infinity : Math.max(1, full)));
    this.#freeCalls++;
    for (const resume of this.#onFree.splice(0)) resume();
    if (this.#waiting.length > 0) this.#sendSoon();
  }

  async #send(turns: readonly Waiting[]): Promise<void> {
    const sent = this.clock.now();
    try {
      const { verdicts, clock } = await this.store.commit(turns.map(({ commit }) => commit));
      this.databaseClock.observe(clock, sent);
      for (const [at, { resolve }] of turns.entries()) resolve(verdicts[at] as Verdict);
    } catch (error) {
      if (error instanceof RowRefused && turns.length > 1) {
        // Halving finds the namespace at fault, so that it alone fails.
        await this.#send(turns.slice(0, turns.length >> 1));
        await this.#send(turns.slice(turns.length >> 1));
      } else for (const { reject } of turns) reject(error);
    }
  }
}
