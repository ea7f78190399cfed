import type { Change } from "../../core/fleet/rows/tables.js";
import type { LeaseRow, TaskRow } from "../../core/fleet/rows/work.js";
import type { Lane } from "../../store/database.js";
import { FLEET_ENTITIES } from "../../store/entities/fleet.js";
import { rowsWithIds } from "../../store/scan.js";
import type { Notice } from "../../store/watch-log/notice.js";
import { rejectionFor } from "./breaks.js";
import type { Need, WorkRows } from "./kind.js";
import { KINDS } from "./kinds.js";

const GENERATION_ROWS = 4_096;

type Row = LeaseRow | TaskRow;

/** The leases and tasks of one namespace's latest commits, which spare its watchers a read of the tables. */
export class RecentWork {
  #young = new Map<string, Row>();
  #old = new Map<string, Row>();

  constructor(private readonly namespace: string) {}

  /** No changes mean that the namespace was loaded again, perhaps from another history. */
  hear(changes: readonly Change[] | undefined): void {
    if (!changes) for (const rows of [this.#young, this.#old]) rows.clear();
    // Leases and tasks take their ids from one counter.
    for (const { table, key, row } of changes ?? [])
      if (row && (table === "lease" || table === "task")) this.#young.set(key, row);
    if (this.#young.size > GENERATION_ROWS) this.age();
  }

  age(): void {
    [this.#old, this.#young] = [this.#young, new Map()];
  }

  async rowsFor(lane: Lane, notices: readonly Notice[]): Promise<WorkRows> {
    const rows = { lease: new Map<string, Row>(), task: new Map<string, Row>() };
    const missing = { lease: new Set<string>(), task: new Set<string>() };
    const need: Need = (table, id, suffices) => {
      const row = this.#young.get(id) ?? this.#old.get(id);
      if (row && suffices(row as never)) rows[table].set(id, row);
      else missing[table].add(id);
    };
    for (const notice of notices) KINDS[notice[0]].needs?.(notice, need);
    for (const table of ["lease", "task"] as const) {
      const ids = [...missing[table]];
      const found = ids.length === 0 ? [] : await rowsWithIds<Row>(lane, this.namespace, FLEET_ENTITIES[table], ids);
      // They outlast the log, unless they were lost after it was read.
      if (found.length < ids.length) throw rejectionFor("another history", this.namespace);
      for (const row of found) rows[table].set(row.id, row);
    }
    return rows as WorkRows;
  }
}
