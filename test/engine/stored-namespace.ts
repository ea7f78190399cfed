import { MOST_GRACE, type Outage } from "../../src/core/commands/due.js";
import type { Write } from "../../src/core/fleet/change-log.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import type { HeartbeatRow } from "../../src/core/fleet/rows/agents.js";
import { KEYS, keyOf, type Rows, TABLES, type Table } from "../../src/core/fleet/rows/tables.js";
import { compareText } from "../../src/core/words.js";
import { EMPTY_HEAD } from "../../src/engine/memory.js";
import { keyProperty } from "../../src/store/entities/columns.js";
import { HISTORY_ENTITIES, type HistoryTable } from "../../src/store/entities/history.js";
import {
  type Commit,
  HEARTBEAT_PAGE,
  type Head,
  type HistoryKeys,
  type HistoryWrite,
  type Reading,
  type ReadRequest,
  RowRefused,
  type Verdict,
} from "../../src/store/store.js";

type Fields = Record<string, unknown>;
type Tables = Partial<Record<Table | HistoryTable, ReadonlyMap<string, object>>>;

/** What the database knows beside a namespace's own rows. */
export interface Surroundings {
  readonly clock: number;
  readonly liveReplicas: readonly string[];
  readonly outage: Outage | null;
}

const broken = (message: string): RowRefused => new RowRefused("constraint", new Error(message));

function write(tables: Tables, { table, kind, rows }: Write | HistoryWrite): Tables {
  const isHistory = table in HISTORY_ENTITIES;
  const property = isHistory ? keyProperty(HISTORY_ENTITIES[table as HistoryTable].meta) : KEYS[table as Table];
  const name = table === "endedTask" ? "task" : table;
  const stored = new Map(tables[name]);
  for (const row of JSON.parse(JSON.stringify(rows)) as Fields[]) {
    const key = String(row[property]);
    const before = stored.get(key);
    if (before && kind === "insert") throw broken(`${table} ${key} exists`);
    // SQL would pass over it in silence, and the log would then be of no use to any other replica.
    if (!before && kind !== "insert" && !isHistory) throw broken(`there is no ${table} ${key} to ${kind}`);
    if (kind === "delete") stored.delete(key);
    else if (before || kind !== "update") stored.set(key, { ...before, ...row });
  }
  return { ...tables, [name]: stored };
}

/** One namespace's rows, by the rules of `caproute_read` and `caproute_commit`. A commit makes a new one. */
export class StoredNamespace {
  constructor(
    readonly head: Head,
    readonly log: Reading["entries"] = [],
    private readonly tables: Tables = {},
  ) {}

  static createdAt(turnTime: number): StoredNamespace {
    return new StoredNamespace({ ...EMPTY_HEAD, turnTime });
  }

  /** Ended leases and tasks included. */
  rows<T extends Table>(table: T): Rows[T][] {
    return [...(this.tables[table]?.values() ?? [])] as Rows[T][];
  }

  row<T extends Table>(table: T, key: string): Rows[T] | undefined {
    return this.tables[table]?.get(key) as Rows[T] | undefined;
  }

  get heartbeats(): HeartbeatRow[] {
    return [...(this.tables.heartbeat?.values() ?? [])] as HeartbeatRow[];
  }

  load(): Fleet {
    const fleet = new Fleet();
    for (const table of TABLES) {
      const rows =
        table === "waiter" ? this.rows(table).sort((a, b) => a.arrival - b.arrival) : this.rows<Table>(table);
      // Ended leases move their agent's last lease on, and leave nothing else in memory.
      for (const row of rows) fleet.apply(table, keyOf(table, row), row);
    }
    return fleet;
  }

  read(
    { revision, wanted, lockFor }: Omit<ReadRequest, "namespace">,
    surroundings: Surroundings,
    page = HEARTBEAT_PAGE,
  ): Reading {
    const { head } = this;
    const { outage } = surroundings;
    const moment = Math.max(surroundings.clock, head.turnTime);
    const readsHeartbeats = lockFor !== undefined && head.heartbeatDueTime <= moment + (outage ? MOST_GRACE : 0);
    return {
      ...surroundings,
      ...this.#ended(wanted),
      head,
      entries: this.log.filter((entry) => entry.revision > revision),
      heartbeats: readsHeartbeats ? this.#heartbeatPage(moment, outage, page) : null,
    };
  }

  judge({ before, window, missed }: Commit, { clock, outage }: Surroundings): Verdict {
    const { revision, turnId, sequence, heartbeatDueTime } = this.head;
    if (revision !== before.revision || turnId !== before.turnId || sequence !== before.sequence) return "conflict";
    const isUntimely = window && (clock < window.notBefore || clock > window.notAfter);
    if (isUntimely || (window && (heartbeatDueTime < before.heartbeatDueTime || outage))) return "time";
    const { endedLeases, endedTasks } = this.#ended(missed);
    return endedLeases.length + endedTasks.length > 0 ? "history" : "held";
  }

  after({ before, after, writes, history }: Commit): StoredNamespace {
    const { revision, turnId } = after;
    const entry = { revision, turnId, previousTurnId: before.turnId, changes: JSON.stringify(writes) };
    const next = new StoredNamespace(
      { ...after, turnTime: Math.max(this.head.turnTime, after.turnTime) },
      revision > before.revision ? [...this.log, entry] : this.log,
      [...writes, ...history].reduce(write, this.tables),
    );
    const slots = next
      .rows("lease")
      .flatMap(({ state, agent, slot }) => (state === "ACTIVE" ? `${agent} ${slot}` : []));
    if (new Set(slots).size < slots.length) throw broken("a slot is held twice");
    return next;
  }

  withoutLog(): StoredNamespace {
    return new StoredNamespace(this.head, [], this.tables);
  }

  #heartbeatPage(moment: number, outage: Outage | null, page: number): Reading["heartbeats"] {
    const earnsGrace = ({ agent, expireTime, graced }: HeartbeatRow): boolean =>
      outage !== null &&
      !graced &&
      expireTime > outage.start &&
      expireTime < outage.end + Math.min(this.row("agent", agent)?.heartbeatTtl ?? 0, MOST_GRACE);
    const all = this.heartbeats.sort((a, b) => a.expireTime - b.expireTime || compareText(a.agent, b.agent));
    const overdue = all.filter((row) => row.expireTime <= moment && !earnsGrace(row));
    const rows = [...all.filter(earnsGrace), ...overdue].slice(0, page);
    const nextTime = all.find(({ expireTime }) => expireTime > moment)?.expireTime ?? null;
    return { rows, isFull: rows.length === page, nextTime };
  }

  #ended(keys: HistoryKeys | undefined): Pick<Reading, "endedLeases" | "endedTasks"> {
    const find = <T extends "lease" | "task">(table: T, ids: readonly string[] = [], requests: typeof ids = []) =>
      ids.length + requests.length === 0
        ? []
        : this.rows(table).filter(
            ({ id, requestKey, endTime }) =>
              endTime !== null && (ids.includes(id) || (requestKey !== null && requests.includes(requestKey))),
          );
    return {
      endedLeases: find("lease", keys?.leaseIds, keys?.leaseRequests),
      endedTasks: find("task", keys?.taskIds, keys?.taskRequests),
    };
  }
}
