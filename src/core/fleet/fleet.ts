import { PatternIndex } from "../capability/pattern-index.js";
import { Multimap } from "../multimap.js";
import { Tally } from "../shares.js";
import { Agenda } from "./agenda.js";
import type { Agent } from "./agent.js";
import { Agents } from "./agents.js";
import type { Lists } from "./coverage.js";
import { Footprint, holderOfWork } from "./footprint.js";
import { kindOf } from "./kind.js";
import { Policy } from "./policy.js";
import type { Pool } from "./pool.js";
import { Preferences } from "./preferences.js";
import { Queue } from "./queue.js";
import { Quotas } from "./quotas.js";
import { valuesDiffer } from "./route-fields.js";
import type { ScorecardRow, StreamsRow } from "./rows/agents.js";
import type { ExecutorRow, RuleRow, SettingRow } from "./rows/policy.js";
import type { Route, Terms } from "./rows/request.js";
import { type Rows, TABLE_TRAITS, type Table } from "./rows/tables.js";
import type { LeaseRow, TaskRow, WaiterRow } from "./rows/work.js";
import { Scorecards } from "./scorecards.js";
import { profileOfWaiter } from "./standpoint.js";

interface Store<Row> {
  get(key: string): Row | undefined;
  set(key: string, row: Row | null): void;
  values(): Iterable<Row>;
}

function setOrDelete<Row>(rows: Map<string, Row>, key: string, row: Row | null): void {
  if (row) rows.set(key, row);
  else rows.delete(key);
}

function lastLeaseRow(agent: Agent | undefined): Rows["lastLease"] | undefined {
  return agent?.lastLease ? { agent: agent.name, fencingToken: agent.lastLease } : undefined;
}

function plainStore<Row>(rows: Map<string, Row>, set?: Store<Row>["set"]): Store<Row> {
  return {
    get: (key) => rows.get(key),
    set: set ?? ((key, row) => setOrDelete(rows, key, row)),
    values: () => rows.values(),
  };
}

/** One namespace in memory. Every change, whether made here, replayed or undone, goes through `apply`. */
export class Fleet {
  readonly index = new PatternIndex<Pool>();
  readonly queue: Queue = new Queue(this.index, (waiter, now) => profileOfWaiter(this, waiter, now));
  readonly agents: Agents;
  readonly policy = new Policy();
  readonly executors = new Map<string, ExecutorRow>();
  readonly settings = new Map<string, SettingRow>();
  readonly scorecards = new Scorecards();
  readonly streams = new Map<string, StreamsRow>();
  /** The agents that have a stream open on each replica. */
  readonly streamsByReplica = new Multimap<string, string>();
  /** Only the live leases: an ended one is history. */
  readonly leases = new Agenda<LeaseRow>((lease) => lease.expireTime);
  readonly quotas: Quotas = new Quotas(this.leases, (allowance) => this.queue.wakeFor(allowance));
  readonly preferences = new Preferences();
  readonly leaseByRequest = new Map<string, LeaseRow>();
  /** Only the tasks that are queued or running. */
  readonly tasks = new Map<string, TaskRow>();
  readonly taskByRequest = new Map<string, TaskRow>();
  /** For each replica, the leases that another has granted to its calls and that it has not collected yet. */
  readonly unclaimed = new Multimap<string, string>();
  /** For each lease id, the leases and the waiters anywhere below it. */
  readonly leasesBelow = new Multimap<string, string>();
  readonly waitersBelow = new Multimap<string, string>();
  /** For each token with a limit, its live leases and its waiters. */
  readonly heldByToken = new Multimap<string, string>();
  readonly waitersByHolder = new Tally<string>();
  readonly footprint = new Footprint(this.index);
  /** Moves on whenever anything but load changes, so that answers which do not depend on load can be kept. */
  shape = 0;
  /** The shape under which ejected agents were last offered to the queue. */
  ejectedTriedAt = 0;
  /** When this replica next looks for deadlocks. */
  deadlockCheckTime = 0;

  readonly #stores: { [T in Table]: Store<Rows[T]> };

  /** Tests lower `few`, so that small fleets are decided as large ones are. */
  constructor(few = 16) {
    this.agents = new Agents(this.index, this.queue, (agent) => kindOf(this, agent), few);
    this.#stores = {
      setting: plainStore(this.settings),
      rule: plainStore(this.policy.rules, (name, row) => this.#applyRule(name, row)),
      executor: plainStore(this.executors),
      quota: this.#flowStore(this.quotas),
      preference: this.#flowStore(this.preferences),
      split: plainStore(this.preferences.splits),
      charge: {
        get: (id) => this.quotas.charges.get(id)?.row,
        set: (id, row) => this.quotas.applyCharge(id, row),
        values: () => Array.from(this.quotas.charges.values(), ({ row }) => row),
      },
      groupSwitch: plainStore(this.agents.switches, (name, row) => this.agents.applySwitch(name, row)),
      agent: {
        get: (name) => this.agents.byName.get(name)?.row,
        set: (name, row) => this.agents.apply(name, row),
        values: () => Array.from(this.agents.byName.values(), (agent) => agent.row),
      },
      lastLease: {
        get: (name) => lastLeaseRow(this.agents.byName.get(name)),
        set: (name, row) => this.agents.byName.get(name)?.setLastLease(row?.fencingToken ?? 0),
        values: () => [...this.agents.byName.values()].flatMap((agent) => lastLeaseRow(agent) ?? []),
      },
      streams: plainStore(this.streams, (agent, row) => this.#applyStreams(agent, row)),
      scorecard: plainStore(this.scorecards.rows, (id, row) => this.#applyScorecard(id, row)),
      lease: {
        get: (id) => this.leases.get(id),
        set: (id, row) => this.#applyLease(id, row),
        values: () => this.leases.values(),
      },
      waiter: {
        get: (id) => this.queue.waiters.get(id),
        set: (id, row) => this.#applyWaiter(id, row),
        values: () => this.queue.waiters.values(),
      },
      task: plainStore(this.tasks, (id, row) => this.#applyTask(id, row?.endTime === null ? row : null)),
    };
  }

  /** The different patterns that no index finds, so that each must be tried. */
  get innerWildcards(): number {
    return [this.index, this.policy, this.quotas, this.preferences].reduce((sum, each) => sum + each.innerWildcards, 0);
  }

  get<T extends Table>(table: T, key: string): Rows[T] | undefined {
    return this.#stores[table].get(key);
  }

  rows<T extends Table>(table: T): Iterable<Rows[T]> {
    return this.#stores[table].values();
  }

  apply<T extends Table>(table: T, key: string, row: Rows[T] | null): void {
    const store = this.#stores[table];
    const before = store.get(key);
    store.set(key, row);
    this.footprint.count(table, before, -1);
    // Not `row`: one that has ended is not kept.
    this.footprint.count(table, store.get(key), 1);
    const { affects } = TABLE_TRAITS[table];
    if (affects === "all") this.queue.wakeAll();
    if (affects !== "none") this.shape++;
  }

  /** Whether a waiting call or an open stream is on a replica that is not among these. */
  hasCallsBeyond(replicas: ReadonlySet<string>): boolean {
    return [...this.queue.byReplica.keys(), ...this.streamsByReplica.keys()].some((replica) => !replicas.has(replica));
  }

  /** For quotas and preferences, which can tell apart the agents of a cohort and the waiters of a bucket. */
  #flowStore<Row extends Lists>(kept: {
    readonly byName: ReadonlyMap<string, { readonly row: Row }>;
    apply(name: string, row: Row | null): boolean;
  }): Store<Row> {
    return {
      get: (name) => kept.byName.get(name)?.row,
      set: (name, row) => {
        for (const lists of [kept.byName.get(name)?.row, row]) if (lists) this.queue.sortAgain(lists);
        if (kept.apply(name, row)) this.agents.partitions.clear();
      },
      values: () => Array.from(kept.byName.values(), ({ row }) => row),
    };
  }

  #applyRule(name: string, row: RuleRow | null): void {
    if (row && valuesDiffer(row.groups, ["*"])) this.agents.partitions.clear();
    this.policy.apply(name, row);
  }

  #applyStreams(agent: string, row: StreamsRow | null): void {
    for (const { replica } of this.streams.get(agent)?.open ?? []) this.streamsByReplica.delete(replica, agent);
    for (const { replica } of row?.open ?? []) this.streamsByReplica.add(replica, agent);
    setOrDelete(this.streams, agent, row);
  }

  #applyScorecard(id: string, row: ScorecardRow | null): void {
    const agent = this.agents.byName.get((row ?? this.scorecards.rows.get(id))?.agent ?? "");
    if (!this.scorecards.apply(id, row)) return;
    this.shape++;
    if (!agent) return;
    this.agents.partitions.refile(agent);
    this.queue.wake(agent);
  }

  #applyLease(id: string, written: LeaseRow | null): void {
    const row = written?.state === "ACTIVE" ? written : null;
    const before = this.leases.get(id);
    const lease = row ?? before;
    if (written && !lease) this.agents.byName.get(written.agent)?.hadLease(written);
    if (!lease) return;
    const agent = this.agents.byName.get(lease.agent);
    if (!agent) throw new Error(`lease ${id} is live, but its agent ${lease.agent} is gone`);
    if (!before) {
      agent.occupy(lease);
      this.quotas.count(lease, 1);
      this.queue.rotation.served(lease);
    } else if (!row) {
      if (written?.result === "SUCCEEDED") agent.lastSuccess = written;
      agent.vacate(lease.slot);
      this.quotas.count(lease, -1);
      this.queue.wake(agent);
    }
    this.leases.set(id, row);
    this.#count(id, before?.terms, row?.terms);
    fileBelow(this.leasesBelow, id, before?.route, row?.route);
    if (before?.requestKey) this.leaseByRequest.delete(before.requestKey);
    if (row?.requestKey) this.leaseByRequest.set(row.requestKey, row);
    if (before?.awaitedBy) for (const replica of before.awaitedBy) this.unclaimed.delete(replica, id);
    if (row?.awaitedBy) for (const replica of row.awaitedBy) this.unclaimed.add(replica, id);
  }

  #applyTask(id: string, row: TaskRow | null): void {
    const requestKey = (row ?? this.tasks.get(id))?.requestKey;
    setOrDelete(this.tasks, id, row);
    if (requestKey) setOrDelete(this.taskByRequest, requestKey, row);
  }

  #applyWaiter(id: string, row: WaiterRow | null): void {
    const before = this.queue.waiters.get(id);
    this.#count(id, before?.terms, row?.terms);
    fileBelow(this.waitersBelow, id, before?.route, row?.route);
    if (before) this.waitersByHolder.add(holderOfWork(before), -1);
    if (row) this.waitersByHolder.add(holderOfWork(row), 1);
    this.quotas.applyWaiter(before, row);
    this.queue.apply(id, row);
  }

  #count(id: string, before?: Terms, after?: Terms): void {
    if (before?.quota) this.heldByToken.delete(before.quota.tokenId, id);
    if (after?.quota) this.heldByToken.add(after.quota.tokenId, id);
  }
}

function fileBelow(below: Multimap<string, string>, id: string, before?: Route, after?: Route): void {
  if (before === after) return;
  if (before?.chain) for (const hop of before.chain) below.delete(hop.leaseId, id);
  if (after?.chain) for (const hop of after.chain) below.add(hop.leaseId, id);
}
