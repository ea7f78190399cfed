import type { Limits } from "../limits.js";
import type { Fleet } from "./fleet.js";
import { type Change, type HeartbeatRow, keyOf, type LeaseRow, type Rows, type Table } from "./rows.js";

/** What a turn knows beyond the fleet. The core is handed all of it, and asks nothing of the world. */
export interface Moment {
  readonly now: number;
  /** Random, so that ids differ between namespaces and between two histories of one. */
  readonly salt: string;
  readonly sequence: number;
  readonly replica: string;
  readonly limits: Limits;
}

const own = new WeakSet<readonly Change[]>();

/** Whether the changes were made in this process, and not replayed from the log: true on exactly one replica. */
export function isOwn(changes: readonly Change[]): boolean {
  return own.has(changes);
}

/** One turn's work on a fleet: applied to memory at once, and remembered so that it can be stored or undone. */
export class Draft {
  readonly now: number;
  readonly replica: string;
  readonly limits: Limits;
  sequence: number;
  /** In the order made. Null removes an agent's heartbeat. */
  readonly heartbeats: [agent: string, row: HeartbeatRow | null][] = [];
  readonly #salt: string;
  readonly #journal: Change[] = [];
  readonly #endedById = new Map<string, LeaseRow>();
  readonly #endedByRequest = new Map<string, LeaseRow>();

  constructor(
    readonly fleet: Fleet,
    moment: Moment,
  ) {
    this.now = moment.now;
    this.replica = moment.replica;
    this.limits = moment.limits;
    this.sequence = moment.sequence;
    this.#salt = moment.salt;
  }

  /** The next number of the namespace, and an id that sorts as it does. */
  next(): { number: number; id: string } {
    const number = ++this.sequence;
    return { number, id: `${number.toString(16).padStart(12, "0")}-${this.#salt}` };
  }

  put<T extends Table>(table: T, row: Rows[T]): void {
    this.#write(table, keyOf(table, row), row);
  }

  remove(table: Table, key: string): void {
    this.#write(table, key, null);
  }

  /** Makes an ended lease known for the rest of the turn. */
  remember(lease: LeaseRow): void {
    this.#endedById.set(lease.id, lease);
    if (!lease.requestKey) return;
    const known = this.#endedByRequest.get(lease.requestKey);
    if (!known || known.fencingToken < lease.fencingToken) this.#endedByRequest.set(lease.requestKey, lease);
  }

  lease(id: string): LeaseRow | undefined {
    return this.fleet.leases.get(id) ?? this.#endedById.get(id);
  }

  leaseFor(requestKey: string): LeaseRow | undefined {
    return this.fleet.leaseByRequest.get(requestKey) ?? this.#endedByRequest.get(requestKey);
  }

  /** Returns a function that undoes everything written after this call. */
  savepoint(): () => void {
    const changes = this.#journal.length;
    const heartbeats = this.heartbeats.length;
    return () => {
      for (const { table, key, before } of this.#journal.splice(changes).reverse())
        this.fleet.apply(table, key, before);
      this.heartbeats.length = heartbeats;
    };
  }

  /** Runs a step that leaves no trace if it throws. */
  attempt<R>(step: () => R): R {
    const undo = this.savepoint();
    try {
      return step();
    } catch (error) {
      undo();
      throw error;
    }
  }

  /** The net change to each row that was touched. */
  changes(): Change[] {
    const net = new Map<string, Change>();
    for (const change of this.#journal) {
      const id = change.table === "lease" ? change.key : `${change.table}/${change.key}`;
      const first = net.get(id);
      net.set(id, first ? ({ ...change, before: first.before } as Change) : change);
    }
    const changes = [...net.values()].filter(({ before, row }) => before !== row);
    own.add(changes);
    return changes;
  }

  #write<T extends Table>(table: T, key: string, row: Rows[T] | null): void {
    const before = this.fleet.get(table, key) ?? null;
    this.fleet.apply(table, key, row);
    this.#journal.push({ table, key, before, row } as Change);
  }
}
