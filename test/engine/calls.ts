import assert from "node:assert/strict";
import type { Fleet } from "../../src/core/fleet/fleet.js";
import type { LeaseRow } from "../../src/core/fleet/rows/work.js";
import { Rejection } from "../../src/core/rejection.js";
import { sliced } from "../../src/core/slices.js";
import type { Command } from "../../src/engine/command.js";
import type { PayloadRow } from "../../src/store/entities/payloads.js";
import type { TransactionOptions } from "../../src/store/transaction.js";
import type { Cluster, Replica } from "./cluster.js";
import type { StoredNamespace } from "./stored-namespace.js";

/** The errors that the network, a lock or the disk gives any call. Only the first leaves its outcome open. */
const TROUBLES = ["DATABASE_UNAVAILABLE", "DATABASE_FULL", "NAMESPACE_LOCKED"];

export interface Plan<Result> {
  readonly command: Command<Result>;
  /** Unset means that it is submitted. */
  readonly transaction?: TransactionOptions | undefined;
  /** The database will refuse its rows. */
  readonly isUnstorable?: boolean;
}

interface Call {
  readonly id: string;
  readonly replica: Replica;
  readonly inTransaction: boolean;
  /** A command can run many times. These are the numbers of the runs that were stored, and that were said to be. */
  readonly storedRuns: number[];
  readonly announcedRuns: number[];
  /** The run whose result the caller got. */
  outcome?: number | "refused" | "unknown";
}

const reasonOf = (error: unknown): string => (error instanceof Rejection ? error.reason : "");

const summary = (leases: Iterable<LeaseRow>): string =>
  [...leases]
    .flatMap(({ id, state, expireTime }) => (state === "ACTIVE" ? `${id} ${expireTime}` : []))
    .sort()
    .join();

/** Makes calls, and holds what each was told against what the database has stored. */
export class Calls {
  readonly #calls = new Map<string, Call>();
  readonly #open = new Map<Promise<unknown>, Replica>();
  /** Each namespace after each of its turns. */
  readonly #states = new Map<string, StoredNamespace[]>();

  /** `lag` is how long after its time a read may still see a lease. */
  constructor(
    private readonly cluster: Cluster,
    private readonly lag: number,
  ) {
    cluster.database.listeners.push(({ commit, after }) => {
      this.#statesOf(commit.namespace).push(after);
      for (const { table, rows } of commit.history)
        for (const { id, input } of table === "payload" ? (rows as PayloadRow[]) : [])
          this.#calls.get(id.split("/")[0] ?? "")?.storedRuns.push(Number(input));
    });
  }

  /** Each run of the command leaves a row, by which it is found in the database. */
  write<Result>(replica: Replica, namespace: string, plan: Plan<Result>, onResult?: (result: Result) => void): void {
    const { command, transaction, isUnstorable } = plan;
    const id = `call-${this.#calls.size}`;
    const call: Call = { id, replica, inTransaction: transaction !== undefined, storedRuns: [], announcedRuns: [] };
    this.#calls.set(id, call);
    let runs = 0;
    let thrown: unknown;
    const traced: Command<{ run: number; result: Result }> = {
      ...command,
      *run(turn) {
        const run = ++runs;
        turn.history.insert("payload", { id: `${id}/${run}`, input: String(run), output: null });
        turn.afterCommit(() => call.announcedRuns.push(run));
        yield;
        try {
          return { run, result: yield* sliced(command.run(turn)) };
        } catch (error) {
          thrown = error;
          throw error;
        }
      },
    };
    const answer = transaction
      ? replica.engine.transact(
          namespace,
          async ({ em }) => {
            em.persist(call);
            return traced;
          },
          transaction,
        )
      : replica.engine.submit(namespace, traced);
    const answered = answer.then(
      ({ run, result }) => {
        call.outcome = command.dryRun ? "refused" : run;
        if (command.dryRun) return;
        this.cluster.check(() => assert.deepEqual(call.storedRuns, [run], `${id} was answered before it was stored`));
        onResult?.(result);
      },
      (error: unknown) => {
        call.outcome = reasonOf(error) === "DATABASE_UNAVAILABLE" ? "unknown" : "refused";
        const isOwn = error === thrown && error instanceof Rejection;
        const isBlame = isUnstorable && (reasonOf(error) === "UNSTORABLE_DATA" || /taken exists/.test(String(error)));
        if (!isOwn && !isBlame && !(command.cancelled?.() && reasonOf(error) === "CALL_CANCELLED")) throw error;
      },
    );
    this.#watch(replica, answered);
  }

  /** A read sees the namespace as it was stored at some time during the call, and no lease that had run out before. */
  read(replica: Replica, namespace: string): void {
    const { database } = this.cluster;
    const states = this.#statesOf(namespace);
    const [first, asked] = [states.length - 1, database.clock];
    const look = ({ leases }: Fleet): void => {
      const seen = summary(leases.values());
      const wasStored = states.slice(first).some((state) => summary(state.rows("lease")) === seen);
      assert.ok(wasStored, "a read saw leases that are out of date, or were never stored");
      assert.ok(leases.nextTime > asked - this.lag || replica.engine.refusal, "a read saw a lease that has run out");
    };
    this.#watch(replica, replica.engine.read(namespace, look));
  }

  /** Resolves when these replicas have answered every call. */
  settled(replicas: readonly Replica[]): Promise<unknown> {
    return Promise.all([...this.#open].flatMap(([answer, replica]) => (replicas.includes(replica) ? [answer] : [])));
  }

  /** Returns how many calls had each outcome. */
  audit(): Record<string, number> {
    const counts: Record<string, number> = {};
    for (const call of this.#calls.values()) {
      const { id, outcome = "unknown", storedRuns, announcedRuns, inTransaction } = call;
      assert.ok(storedRuns.length <= 1, `${id} was stored twice`);
      if (outcome === "refused") assert.deepEqual(storedRuns, [], `${id} was refused, and stored`);
      if (call.outcome !== undefined)
        assert.deepEqual(announcedRuns, typeof outcome === "number" ? [outcome] : [], `${id} was announced wrongly`);
      const entities = this.cluster.database.entities.filter((entity) => entity === call).length;
      if (inTransaction) assert.equal(entities, storedRuns.length, `half of transaction ${id} was stored`);
      const kind = typeof outcome === "number" ? "acknowledged" : `${outcome}${storedRuns.length ? ", stored" : ""}`;
      counts[kind] = (counts[kind] ?? 0) + 1;
    }
    return counts;
  }

  #statesOf(namespace: string): StoredNamespace[] {
    const states = this.#states.get(namespace) ?? [];
    this.#states.set(namespace, states);
    return states;
  }

  #watch(replica: Replica, answer: Promise<unknown>): void {
    const checked = answer.catch((error: unknown) => {
      if (!TROUBLES.includes(reasonOf(error))) this.cluster.check(() => assert.ifError(error));
    });
    this.#open.set(checked, replica);
  }
}
