import assert from "node:assert/strict";
import { UNLIMITED } from "../../src/core/budget.js";
import { OUTAGE_AFTER } from "../../src/core/commands/due.js";
import type { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import type { Change, Rows, Table } from "../../src/core/fleet/rows/tables.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { Rejection } from "../../src/core/rejection.js";
import { atOnce } from "../../src/core/slices.js";
import { catchUp } from "../../src/engine/memory.js";
import { decideTurn } from "../../src/engine/turn.js";
import type { Reading, Version } from "../../src/store/store.js";
import { StoredNamespace } from "../engine/stored-namespace.js";

export type Command = (draft: Draft) => unknown;

export const REPLICAS = ["left", "right"];

/**
 * Replicas that take the engine's turns one after another, under a clock that moves only when it is told to. A long gap
 * between two turns is an outage. For turns that overlap, see test/engine.
 */
export class World {
  now = 1_000_000;
  readonly dead = new Set<string>();
  #stored = StoredNamespace.createdAt(this.now);
  readonly #replicas = new Map<string, { readonly fleet: Fleet; version: Version }>();
  #turns = 0;
  /** The last turn spent its ration, and left work to the next. */
  isBehind = false;

  constructor(few?: number) {
    for (const name of REPLICAS) this.#replicas.set(name, { fleet: new Fleet(few), version: this.#stored.head });
  }

  /** A replica's memory, caught up from the log. */
  memoryOf(name: string): Fleet {
    const replica = this.#replicas.get(name) ?? assert.fail(`no replica ${name}`);
    atOnce(catchUp(replica.fleet, this.#read(replica.version).entries));
    replica.version = this.#stored.head;
    return replica.fleet;
  }

  stored<T extends Table>(table: T): Rows[T][] {
    return this.#stored.rows(table);
  }

  /** What a replica that starts now would hold. */
  load(): Fleet {
    return this.#stored.load();
  }

  restart(name: string): void {
    this.#replicas.set(name, { fleet: this.load(), version: this.#stored.head });
  }

  /** One turn on a replica. `commit` is whether the database kept it, and `heard` whether the replica learnt so. */
  turn(
    name: string,
    commands: readonly Command[],
    { commit = true, heard = true, rows = Infinity } = {},
  ): readonly Change[] {
    const fleet = this.memoryOf(name);
    const liveReplicas = new Set(REPLICAS.filter((replica) => replica === name || !this.dead.has(replica)));
    // With all of history at hand, no command has to run twice.
    const history = { endedLeases: this.stored("lease"), endedTasks: this.stored("task") };
    const reading = { ...this.#read(this.#stored.head), ...history };
    const clock = { now: () => this.now, randomId: () => String(++this.#turns) };
    const turn = atOnce(
      decideTurn(
        { id: name, clock, limits: DEFAULT_LIMITS, observers: [] },
        { namespace: "world", fleet, liveReplicas, counter: 0 },
        commands.map((command) => ({ work: { run: ({ draft }) => command(draft) }, resolve() {}, reject() {} })),
        { kind: "locked", ...reading, reading, ration: { ...UNLIMITED, rows } },
      ),
    );
    assert.ok(!turn.isBehind || rows < Infinity, "too much was due");
    this.isBehind = turn.isBehind;
    for (const outcome of turn.outcomes)
      if ("error" in outcome && !(outcome.error instanceof Rejection)) throw outcome.error;
    if (commit) this.#stored = this.#stored.after(turn.commit);
    if (commit && heard) this.#replicas.set(name, { fleet, version: turn.commit.after });
    else turn.undo();
    return commit ? turn.changes : [];
  }

  #read({ revision }: Version): Reading {
    const [start, end] = [this.#stored.head.turnTime, this.now];
    const outage = end - start > OUTAGE_AFTER ? { start, end } : null;
    return this.#stored.read({ revision, lockFor: 0 }, { clock: end, liveReplicas: [], outage });
  }
}
