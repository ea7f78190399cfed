import assert from "node:assert/strict";
import type { LeaseRow, TaskRow } from "../../src/core/fleet/rows/work.js";
import { invalid } from "../../src/core/rejection.js";
import { atOnce } from "../../src/core/slices.js";
import type { Command } from "../../src/engine/command.js";
import { USUAL_PACE } from "../../src/engine/pace.js";
import { Calls, type Plan } from "./calls.js";
import { Cluster, type Replica } from "./cluster.js";
import { beat, cancel, end, extend, govern, heartbeatOf, heavy, lease, task, unstorable } from "./commands.js";
import { LEAST_USED, LONGEST_HOLD } from "./invariants.js";
import type { Fate } from "./link.js";

const NAMESPACES = ["a", "b", "c"];
const BURSTS = 30;
/** Mostly so short that turns overlap; at times long enough for a lease to end, or for a writer to be alone again. */
const PAUSES = [0, 0.3, 0.3, 1, 1, 1, 3, 3, 40, 300, 950, 2_100];
const FATES: readonly Fate[] = [
  { lose: "request" },
  { lose: "reply" },
  { lose: "patience", delay: 5 },
  ...[5, 150, 1_200].flatMap((millis) => [{ delay: millis }, { replyDelay: millis }]),
];
/** Every step is a slice of its own, and every turn takes one step of each kind, or two or three rows. */
const PACES = [USUAL_PACE, { sliceMs: 0, turnMs: 0, turnRows: 1 }, { sliceMs: 0, turnMs: 50, turnRows: 3 }];

/** Random calls and faults on a few replicas, all drawn from one seed. */
export class Story {
  readonly cluster: Cluster;
  readonly #calls: Calls;
  readonly #replicas: Replica[] = [];
  readonly #everyReplica: Replica[] = [];
  readonly #leases: LeaseRow[] = [];
  readonly #tasks: TaskRow[] = [];
  /** Each seed has its own mix: with every fault in every story, few turns would get far enough to meet another. */
  readonly #mix: Record<"fates" | "faults" | "strays" | "transactions" | "heavy" | "unstorable", number>;
  readonly #hasQuotas: boolean;
  #calmTime = 0;

  constructor(seed: number) {
    this.cluster = new Cluster(seed, seed % 8 === 0, PACES[seed % PACES.length]);
    if (seed % PACES.length > 0) this.cluster.database.heartbeatPage = 1;
    this.#hasQuotas = seed % 5 < 2;
    const share = (...shares: number[]): number => this.#pick([0, ...shares]);
    this.#mix = {
      fates: share(0.03, 0.15),
      faults: share(0.1),
      strays: share(0.05, 0.6),
      transactions: share(0.1, 0.5),
      heavy: share(0.7),
      unstorable: share(0.08),
    };
    this.#calls = new Calls(this.cluster, this.#mix.fates + this.#mix.faults === 0 ? 0 : LONGEST_HOLD);
  }

  /** Returns how often each thing of interest happened. */
  async play(): Promise<Record<string, number>> {
    const { cluster } = this;
    for (let count = cluster.embedded ? 1 : this.#pick([1, 2, 3]); count > 0; count--) await this.#start();
    for (const namespace of NAMESPACES) await cluster.create(this.#pick(this.#replicas), namespace, 4);
    if (this.#hasQuotas) await cluster.until(this.#pick(this.#replicas).engine.submit("a", govern));
    for (let burst = 0; burst < BURSTS; burst++) {
      for (const { link } of this.#replicas)
        link.usualFate = () => (this.#chance(this.#mix.fates) ? this.#pick(FATES) : {});
      if (this.#chance(this.#mix.faults)) await this.#fault();
      for (let calls = this.#pick([1, 2, 5]); calls > 0; calls--) this.#call();
      await cluster.pass(this.#pick(PAUSES));
    }
    return this.#finish();
  }

  async #finish(): Promise<Record<string, number>> {
    const { cluster } = this;
    for (const { link } of this.#replicas) link.usualFate = () => ({});
    await cluster.pass(Math.max(0, this.#calmTime - cluster.scheduler.now));
    await cluster.until(this.#calls.settled(this.#replicas));
    // Long enough to end a frozen holder of a lock, and for no stall to hold the horizon back.
    await cluster.pass(8_000);
    for (const namespace of NAMESPACES) {
      assert.ok(cluster.stored(namespace).head.dueTime > cluster.database.clock - 1_000, "nobody runs what is due");
      for (const replica of this.#replicas) await cluster.expectMemoryAsStored(replica, namespace);
    }
    await cluster.until(Promise.all(this.#replicas.map(({ engine }) => engine.close())));
    assert.deepEqual(
      cluster.errors.filter((message) => !message.includes("the database is away")),
      [],
    );

    const counts = this.#calls.audit();
    const leases = NAMESPACES.flatMap((namespace) => cluster.stored(namespace).rows("lease"));
    const ends = leases.map(({ graced, state }) => (graced ? "graced" : state));
    const charged = leases.flatMap(({ terms }) => (terms.estimates ? "charged" : []));
    for (const kind of [...this.#everyReplica.flatMap(({ turns }) => turns), ...ends, ...charged])
      counts[kind] = (counts[kind] ?? 0) + 1;
    return counts;
  }

  async #start(): Promise<void> {
    const replica = await this.cluster.start();
    if (this.#chance(0.3)) replica.engine.follow(this.#pick(NAMESPACES));
    this.#replicas.push(replica);
    this.#everyReplica.push(replica);
  }

  async #fault(): Promise<void> {
    const { database, scheduler, embedded } = this.cluster;
    const replica = this.#pick(this.#replicas);
    const forAWhile = (set: (on: boolean) => void): void => {
      const millis = this.#pick([200, 3_500, 7_000]);
      set(true);
      scheduler.after(millis, () => set(false));
      this.#calmTime = Math.max(this.#calmTime, scheduler.now + millis);
    };
    const cut = (replicas: readonly Replica[]): void =>
      forAWhile((on) => {
        for (const { link } of replicas) link.cut = on;
      });
    switch (this.#pick(["cut", "outage", "freeze", "crash", "full", "prune"] as const)) {
      case "cut":
        return cut([replica]);
      case "outage":
        return cut([...this.#replicas]);
      case "freeze":
        return forAWhile((on) =>
          on || !this.#replicas.includes(replica) ? replica.clock.freeze() : replica.clock.thaw(),
        );
      case "crash":
        replica.clock.freeze();
        this.#replicas.splice(this.#replicas.indexOf(replica), 1);
        if (embedded) for (const holder of database.locks.holders) database.end(holder, "rollback");
        return this.#start();
      case "full":
        return forAWhile((on) => {
          database.full = on;
        });
      case "prune":
        for (const [name, stored] of database.namespaces) database.namespaces.set(name, stored.withoutLog());
    }
  }

  #call(): void {
    const at = this.#pick([0, 0, 0, 1, 2]);
    const namespace = NAMESPACES[at] as string;
    const home = this.#replicas[at % this.#replicas.length] as Replica;
    const replica = this.#chance(this.#mix.strays) ? this.#pick(this.#replicas) : home;
    const write = <Result>(command: Command<Result>, onResult?: (result: Result) => void): void =>
      this.#calls.write(replica, namespace, this.#plan(command), onResult);
    const requestKey = this.#chance(0.6) ? `request-${Math.floor(this.cluster.scheduler.random() * 15)}` : null;
    const ask = {
      requestKey,
      ttl: this.#pick([1_000, 1_000, 4_000, 60_000]),
      maxWait: this.#pick([0, 2_000]),
      costs: { tokens: this.#pick([1, 2, 5]) },
    };
    const [recentLease, recentTask] = [this.#pick(this.#leases.slice(-5)), this.#pick(this.#tasks.slice(-3))];
    const kind = this.#pick([
      "lease",
      "lease",
      "lease",
      "end",
      "extend",
      "task",
      "cancel",
      "beat",
      "heartbeat",
      "read",
      "read",
    ]);
    replica.clock.soon(() => {
      if (kind === "read") this.#calls.read(replica, namespace);
      else if (kind === "beat") write(beat(this.#pick(["pod-1", "pod-2"]), this.#pick([1_000, 4_000])));
      else if (kind === "heartbeat") write(heartbeatOf(this.#pick(["pod-1", "pod-2"])));
      else if (kind === "task") write(task(ask), (row) => this.#tasks.push(row));
      else if (kind === "cancel" && recentTask) write(cancel(recentTask));
      else if (kind === "end" && recentLease) write(end(recentLease, this.#pick([undefined, { tokens: LEAST_USED }])));
      else if (kind === "extend" && recentLease) write(this.#renewal(namespace, recentLease));
      else write(lease(ask), (row) => row && this.#leases.push(row));
    });
  }

  /** On a lone replica, a renewal that arrives in time finds its lease whatever holds it up. */
  #renewal(namespace: string, held: LeaseRow): Command<LeaseRow> {
    const { cluster } = this;
    const stored = cluster.stored(namespace).row("lease", held.id);
    const isInTime = stored?.state === "ACTIVE" && stored.expireTime > cluster.database.clock + 10;
    const renewal = extend(held);
    return {
      ...renewal,
      run: (turn) => {
        const hasExpired = turn.draft.lease(held.id)?.state === "EXPIRED";
        if (isInTime && this.#everyReplica.length === 1)
          cluster.check(() => assert.ok(!hasExpired, `${held.id} ran out while its renewal waited`));
        return renewal.run(turn);
      },
    };
  }

  #plan<Result>(plain: Command<Result>): Plan<Result> {
    const own = { ...plain, caller: { principal: this.#pick(["one", "two"]) } };
    const command = this.#chance(this.#mix.heavy) ? heavy(own) : own;
    const transaction =
      !plain.urgent && this.#chance(this.#mix.transactions) ? { shared: this.#chance(0.5) } : undefined;
    if (this.#chance(this.#mix.unstorable))
      return {
        transaction,
        isUnstorable: true,
        command: unstorable(command, this.#pick(["value", "constraint"] as const)),
      };
    const failing: Command<Result>["run"] = (turn) => {
      atOnce(command.run(turn));
      throw invalid("request", "is found to be bad after its work");
    };
    const twists = [{ dryRun: true }, { cancelled: () => true }, { run: failing }];
    return { transaction, command: this.#chance(0.1) ? { ...command, ...this.#pick(twists) } : command };
  }

  #chance(share: number): boolean {
    return this.cluster.scheduler.chance(share);
  }

  #pick<Item>(items: readonly Item[]): Item {
    return this.cluster.scheduler.pick(items);
  }
}
