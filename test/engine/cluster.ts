import assert from "node:assert/strict";
import { pino } from "pino";
import type { Fleet } from "../../src/core/fleet/fleet.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { Engine } from "../../src/engine/engine.js";
import { USUAL_PACE } from "../../src/engine/pace.js";
import type { TurnKind } from "../../src/engine/replica.js";
import { pictureOf } from "../core/picture.js";
import { declare } from "./commands.js";
import { Database } from "./database.js";
import { checkTurn } from "./invariants.js";
import { Link } from "./link.js";
import { Scheduler, VirtualClock } from "./scheduler.js";
import { simulatedStore } from "./store.js";
import type { StoredNamespace } from "./stored-namespace.js";

export interface Replica {
  readonly engine: Engine;
  readonly clock: VirtualClock;
  readonly link: Link;
  readonly turns: TurnKind[];
}

/** Real engines on one simulated database. Every turn that commits is checked against the invariants. */
export class Cluster {
  readonly scheduler: Scheduler;
  readonly database: Database;
  /** What the engines have logged as errors. */
  readonly errors: string[] = [];
  readonly #violations: unknown[] = [];

  constructor(
    seed: number,
    readonly embedded = false,
    private readonly pace = USUAL_PACE,
  ) {
    this.scheduler = new Scheduler(seed);
    this.database = new Database(this.scheduler);
    this.database.listeners.push((turn) => this.check(() => checkTurn(turn)));
  }

  /** A failed assertion must not reach an engine, which would take it for an error of the database or of a command. */
  check(assertions: () => void): void {
    try {
      assertions();
    } catch (error) {
      this.#violations.push(error);
    }
  }

  async start(): Promise<Replica> {
    const clock = new VirtualClock(this.scheduler);
    const link = new Link(this.scheduler, clock);
    const log = pino({ level: "error" }, { write: (line) => void this.errors.push(JSON.parse(line).msg) });
    const store = simulatedStore(this.database, link, this.embedded);
    const engine = new Engine({ store, clock, log, limits: DEFAULT_LIMITS }, this.pace);
    const turns: TurnKind[] = [];
    engine.events.on("turned", (_namespace, _commands, _seconds, kind) => turns.push(kind));
    await this.until(engine.start());
    return { engine, clock, link, turns };
  }

  create({ engine }: Replica, namespace: string, capacity: number): Promise<void> {
    return this.until(engine.transact(namespace, async () => declare(capacity), { creates: true }));
  }

  /** Moves time on until `work` settles. */
  async until<Result>(work: Promise<Result>, patience?: number): Promise<Result> {
    try {
      return await this.scheduler.until(work, patience);
    } finally {
      assert.ifError(this.#violations[0]);
    }
  }

  pass(millis: number): Promise<void> {
    return this.until(this.scheduler.sleep(millis), millis);
  }

  stored(namespace: string): StoredNamespace {
    return this.database.namespaces.get(namespace) ?? assert.fail(`there is no namespace ${namespace}`);
  }

  async expectMemoryAsStored({ engine }: Replica, namespace: string): Promise<void> {
    const pictures = (fleet: Fleet) => [fleet, this.stored(namespace).load()].map(pictureOf);
    const [memory, loaded] = await this.until(engine.read(namespace, pictures));
    assert.deepEqual(memory, loaded, "memory differs from a fresh load");
  }
}
