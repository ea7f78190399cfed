import type { EntityManager } from "@mikro-orm/postgresql";
import type { Claim } from "./limiter.js";
import type { Notice } from "./watch-log/notice.js";

/** One change to a namespace's configuration: all that no decision reads. */
export interface Transaction {
  readonly em: EntityManager;
  readonly namespace: string;
  /** The database's clock, once the transaction had the configuration to itself. */
  readonly now: number;
  /** Whether this transaction made the namespace. */
  readonly created: boolean;
  /** An id that sorts after all that the namespace has given out, in its turns too. */
  newId(): string;
  /** Tells watchers of a change. The transaction then ends in a turn, even if its body returns no command. */
  notify(notice: Notice): void;
}

export interface TransactionOptions {
  /**
   * It only adds rows that a constraint keeps apart, so it may run beside others that say the same. Otherwise it has the
   * namespace's configuration to itself. Neither kind holds up a turn.
   */
  readonly shared?: boolean;
  /** Makes the namespace if it is new. */
  readonly creates?: boolean;
  /** About how many rows it writes, which sets how long it may take. Unset means few. */
  readonly weight?: number;
  /** Who waits for it, among the transactions of its namespace. */
  readonly claim?: Claim;
}
