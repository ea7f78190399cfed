import { keyProperty } from "../store/entities/columns.js";
import { HISTORY_ENTITIES, type HistoryTable, type HistoryWriter } from "../store/entities/history.js";
import type { HistoryWrite } from "../store/store.js";

const KEYS = Object.fromEntries(
  Object.entries(HISTORY_ENTITIES).map(([table, entity]) => [table, keyProperty(entity.meta)]),
) as Record<HistoryTable, string>;

interface RowWrite extends Pick<HistoryWrite, "table" | "kind"> {
  readonly row: object;
}

function merge(earlier: RowWrite | undefined, next: RowWrite): RowWrite {
  if (!earlier) return next;
  if (next.kind === "update") return { ...earlier, row: { ...earlier.row, ...next.row } };
  return next.kind === "insert" ? { ...next, kind: "upsert" } : next;
}

/** The rows that a turn writes beside the fleet's. */
export class History implements HistoryWriter {
  /** In the order made. Cutting it short undoes the latest. */
  readonly journal: RowWrite[] = [];

  insert(table: HistoryTable, row: object): void {
    this.journal.push({ table, kind: "insert", row });
  }

  upsert(table: HistoryTable, row: object): void {
    this.journal.push({ table, kind: "upsert", row });
  }

  update(table: HistoryTable, key: string, changes: object): void {
    this.journal.push({ table, kind: "update", row: { ...changes, [KEYS[table]]: key } });
  }

  delete(table: HistoryTable, key: string): void {
    this.journal.push({ table, kind: "delete", row: { [KEYS[table]]: key } });
  }

  /** Each row's writes are merged into one, so that their order no longer matters. */
  toWrites(): HistoryWrite[] {
    const net = new Map<string, RowWrite>();
    for (const write of this.journal) {
      const id = `${write.table} ${Reflect.get(write.row, KEYS[write.table])}`;
      net.set(id, merge(net.get(id), write));
    }
    const writes = new Map<string, HistoryWrite>();
    for (const { table, kind, row } of net.values()) {
      const write = writes.get(`${table} ${kind}`) ?? { table, kind, rows: [] };
      write.rows.push(row);
      writes.set(`${table} ${kind}`, write);
    }
    return [...writes.values()];
  }
}
