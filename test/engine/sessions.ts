import { Blocked } from "../../src/store/store.js";
import { LOCK_TIMEOUT_MS } from "../../src/store/turns/holders.js";
import type { CommittedTurn } from "./invariants.js";
import type { Scheduler } from "./scheduler.js";
import type { StoredNamespace } from "./stored-namespace.js";

/** One transaction of the simulated database. Nobody else sees what it has written until it commits. */
export class Session {
  ended = false;
  /** After this time its replica is taken for frozen. */
  overdueTime = Infinity;
  patience = Infinity;
  readonly namespaces = new Map<string, StoredNamespace>();
  readonly turns: CommittedTurn[] = [];
  /** What it was given through the ORM. */
  readonly entities: object[] = [];
}

export class Locks {
  #held: { readonly name: string; readonly session: Session; readonly shared: boolean }[] = [];
  readonly #waiting = new Set<() => void>();

  constructor(private readonly scheduler: Scheduler) {}

  get holders(): Session[] {
    return this.#held.map(({ session }) => session);
  }

  tryTake(name: string, session: Session, shared = false): boolean {
    const others = this.#held.filter((lock) => lock.name === name && lock.session !== session);
    if (others.some((lock) => !(shared && lock.shared))) return false;
    this.#held.push({ name, session, shared });
    return true;
  }

  async take(name: string, session: Session, shared = false): Promise<void> {
    if (this.tryTake(name, session, shared)) return;
    return new Promise((resolve, reject) => {
      const retry = (): void => {
        if (!session.ended && !this.tryTake(name, session, shared)) return;
        this.#waiting.delete(retry);
        resolve();
      };
      this.#waiting.add(retry);
      this.scheduler.after(LOCK_TIMEOUT_MS, () => {
        if (this.#waiting.delete(retry)) reject(new Blocked(`${name} is locked`));
      });
    });
  }

  release(session: Session): void {
    this.#held = this.#held.filter((lock) => lock.session !== session);
    for (const retry of this.#waiting) retry();
  }
}
