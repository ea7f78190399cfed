import { Budget, type Ration, UNLIMITED } from "../budget.js";
import type { Limits } from "../limits.js";
import { Ended } from "./ended.js";
import type { Fleet } from "./fleet.js";
import type { Refused } from "./refused.js";
import type { HeartbeatRow } from "./rows/agents.js";
import { type Change, keyOf, type Rows, type Table } from "./rows/tables.js";
import type { LeaseRow, TaskRow } from "./rows/work.js";

/** The bytes that all of a replica's fleets took when they were last added up, and the most that they should. */
export interface HeapUse {
  readonly used: number;
  readonly limit: number;
}

/** What a turn knows beyond the fleet. The core is handed all of it, and asks nothing of the world. */
interface Moment {
  readonly now: number;
  /** Random, so that ids differ between namespaces and between two histories of one. */
  readonly salt: string;
  readonly sequence: number;
  /** New numbers are above this as well as above `sequence`. */
  readonly floor?: number;
  readonly replica: string;
  readonly limits: Limits;
  readonly heap?: HeapUse | undefined;
  readonly ration?: Ration;
}

/** How much a draft held at some point. */
export interface Mark {
  readonly changes: number;
  readonly heartbeats: number;
  readonly refusals: number;
}

/** An id that sorts as its number does. */
export function idOf(number: number, salt: string): string {
  return `${number.toString(16).padStart(12, "0")}-${salt}`;
}

/** One turn's work on a fleet: applied to memory at once, and remembered so that it can be stored or undone. */
export class Draft {
  readonly now: number;
  readonly replica: string;
  readonly limits: Limits;
  readonly heap: HeapUse | undefined;
  sequence: number;
  /** In the order made. Null removes an agent's heartbeat. */
  readonly heartbeats: [agent: string, row: HeartbeatRow | null][] = [];
  readonly refusals: Refused[] = [];
  readonly endedLeases = new Ended<LeaseRow>();
  readonly endedTasks = new Ended<TaskRow>();
  /** Tasks that have just begun to wait for a slot after an attempt or a delay, and that the queue has yet to try. */
  readonly requeued: Set<string>;
  readonly #ration: Ration;
  readonly #salt: string;
  readonly #floor: number;
  readonly #journal: Change[] = [];

  constructor(
    readonly fleet: Fleet,
    moment: Moment,
  ) {
    this.now = moment.now;
    this.replica = moment.replica;
    this.limits = moment.limits;
    this.heap = moment.heap;
    this.sequence = moment.sequence;
    this.#salt = moment.salt;
    this.#floor = moment.floor ?? 0;
    this.#ration = moment.ration ?? UNLIMITED;
    this.requeued = new Set(fleet.queue.requeued);
  }

  /** About how many rows it has written. */
  get rows(): number {
    return this.#journal.length + this.heartbeats.length + this.refusals.length;
  }

  /** For work that can stop after any step, and go on in the next turn. */
  budget(): Budget {
    return new Budget(this.#ration, this);
  }

  /** The next number of the namespace, and an id that sorts as it does. */
  next(): { number: number; id: string } {
    const number = Math.max(this.sequence, this.#floor) + 1;
    this.sequence = number;
    return { number, id: idOf(number, this.#salt) };
  }

  /** A number from 0 up to 1 that differs between turns and between keys, for jitter. */
  scatter(key: string): number {
    let hash = 0x811c9dc5;
    for (const character of key + this.#salt) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
    return (hash >>> 0) / 2 ** 32;
  }

  put<T extends Table>(table: T, row: Rows[T]): void {
    this.#write(table, keyOf(table, row), row);
  }

  remove(table: Table, key: string): void {
    this.#write(table, key, null);
  }

  /** Comes before a write from which this row follows. The row itself is then neither logged nor stored. */
  keepForUndo(table: Table, key: string): void {
    const row = this.fleet.get(table, key) ?? null;
    this.#journal.push({ table, key, before: row, row } as Change);
  }

  lease(id: string): LeaseRow | undefined {
    return this.fleet.leases.get(id) ?? this.endedLeases.withId(id);
  }

  leaseFor(requestKey: string): LeaseRow | undefined {
    return this.fleet.leaseByRequest.get(requestKey) ?? this.endedLeases.forRequest(requestKey);
  }

  task(id: string): TaskRow | undefined {
    return this.fleet.tasks.get(id) ?? this.endedTasks.withId(id);
  }

  taskFor(requestKey: string): TaskRow | undefined {
    return this.fleet.taskByRequest.get(requestKey) ?? this.endedTasks.forRequest(requestKey);
  }

  mark(): Mark {
    return { changes: this.#journal.length, heartbeats: this.heartbeats.length, refusals: this.refusals.length };
  }

  /** Undoes everything written since the mark. */
  undo(mark: Mark): void {
    for (const { table, key, before } of this.#journal.splice(mark.changes).reverse())
      this.fleet.apply(table, key, before);
    this.heartbeats.length = mark.heartbeats;
    this.refusals.length = mark.refusals;
  }

  /** Runs a step that leaves no trace if it throws. */
  attempt<R>(step: () => R): R {
    const mark = this.mark();
    try {
      return step();
    } catch (error) {
      this.undo(mark);
      throw error;
    }
  }

  /** The net change to each row that was touched, since the mark or the start. */
  changes(since?: Mark): Change[] {
    const net: Change[] = [];
    const places: { [T in Table]?: Map<string, number> } = {};
    for (const change of this.#journal.slice(since?.changes)) {
      if (change.before === change.row) continue;
      const place = places[change.table] ?? new Map<string, number>();
      places[change.table] = place;
      const at = place.get(change.key);
      if (at === undefined) place.set(change.key, net.push(change) - 1);
      else net[at] = { ...change, before: net[at]?.before } as Change;
    }
    return net.filter(({ before, row }) => before !== row);
  }

  #write<T extends Table>(table: T, key: string, row: Rows[T] | null): void {
    const before = this.fleet.get(table, key) ?? null;
    this.fleet.apply(table, key, row);
    this.#journal.push({ table, key, before, row } as Change);
  }
}
