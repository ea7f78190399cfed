import { runDue } from "../../src/core/commands/due.js";
import { settleQueue } from "../../src/core/commands/waiting.js";
import { replay, toWrites, type Write } from "../../src/core/fleet/change-log.js";
import { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { type Change, type HeartbeatRow, KEYS, type Rows, TABLES, type Table } from "../../src/core/fleet/rows.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { Rejection } from "../../src/core/rejection.js";

export type Command = (draft: Draft) => unknown;

export const REPLICAS = ["left", "right"];

/** Replicas that share a log and tables, with a clock that moves only when it is told to. No I/O. */
export class World {
  now = 1_000_000;
  readonly dead = new Set<string>();
  readonly #log: string[] = [];
  readonly #tables = new Map(TABLES.map((table) => [table, new Map<string, object>()]));
  readonly #heartbeats = new Map<string, HeartbeatRow>();
  readonly #replicas = new Map(REPLICAS.map((name) => [name, { fleet: new Fleet(), revision: 0 }]));
  #aliveTime = this.now;
  #sequence = 0;

  /** A replica's memory, caught up from the log. */
  memoryOf(name: string): Fleet {
    const replica = this.#replicas.get(name);
    if (!replica) throw new Error(`no replica ${name}`);
    for (const entry of this.#log.slice(replica.revision)) replay(replica.fleet, JSON.parse(entry));
    replica.revision = this.#log.length;
    return replica.fleet;
  }

  stored<T extends Table>(table: T): Rows[T][] {
    return [...(this.#tables.get(table)?.values() ?? [])] as Rows[T][];
  }

  /** What a replica that starts now would hold. */
  load(): Fleet {
    const fleet = new Fleet();
    for (const [table, rows] of this.#tables) for (const [key, row] of rows) fleet.apply(table, key, row as never);
    return fleet;
  }

  restart(name: string): void {
    this.#replicas.set(name, { fleet: this.load(), revision: this.#log.length });
  }

  /** One turn on a replica. `commit` is whether the database kept it, and `heard` whether the replica learnt so. */
  turn(name: string, commands: readonly Command[], { commit = true, heard = true } = {}): Change[] {
    const fleet = this.memoryOf(name);
    const moment = { now: this.now, salt: name, sequence: this.#sequence, replica: name, limits: DEFAULT_LIMITS };
    const draft = new Draft(fleet, moment);
    const start = draft.mark();
    for (const lease of this.stored("lease")) draft.endedLeases.add(lease);
    for (const task of this.stored("task")) draft.endedTasks.add(task);
    const liveReplicas = new Set(REPLICAS.filter((replica) => replica === name || !this.dead.has(replica)));
    runDue(draft, { aliveTime: this.#aliveTime, liveReplicas, heartbeats: [...this.#heartbeats.values()] });
    for (const command of commands) {
      try {
        draft.attempt(() => command(draft));
      } catch (error) {
        if (!(error instanceof Rejection)) throw error;
      }
      settleQueue(draft);
    }
    const changes = draft.changes();
    if (commit) this.#commit(draft, toWrites(changes));
    if (commit && heard) this.#replicas.set(name, { fleet, revision: this.#log.length });
    else draft.undo(start);
    return commit ? changes : [];
  }

  #commit(draft: Draft, writes: Write[]): void {
    const entry = JSON.stringify(writes);
    this.#log.push(entry);
    for (const { table, kind, rows } of JSON.parse(entry) as Write[]) {
      const stored = this.#tables.get(table) ?? new Map();
      for (const row of rows) {
        const key = String(row[KEYS[table]]);
        if (stored.has(key) === (kind === "insert")) throw new Error(`the ${kind} of ${table} ${key} would fail`);
        if (kind === "delete") stored.delete(key);
        else stored.set(key, { ...stored.get(key), ...row });
      }
    }
    for (const [agent, row] of draft.heartbeats) {
      if (row) this.#heartbeats.set(agent, row);
      else this.#heartbeats.delete(agent);
    }
    this.#aliveTime = this.now;
    this.#sequence = draft.sequence;
  }
}
