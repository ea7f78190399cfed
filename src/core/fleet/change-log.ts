import type { Sliced } from "../slices.js";
import type { Fleet } from "./fleet.js";
import { type Change, KEYS, keyOf, type Rows, TABLES, type Table } from "./rows/tables.js";

type Fields = Record<string, unknown>;

/** Rows of one table written in one way. An update holds the key and the same changed properties for every row. */
export interface Write {
  readonly table: Table;
  readonly kind: "insert" | "update" | "delete";
  readonly rows: Fields[];
}

/** The properties whose values differ. */
export function changedProperties(before: object, after: object): string[] {
  const changed: string[] = [];
  for (const property in after) {
    const [a, b] = [(before as Fields)[property], (after as Fields)[property]];
    if (a !== b && (typeof a !== "object" || JSON.stringify(a) !== JSON.stringify(b))) changed.push(property);
  }
  return changed;
}

/** Endings come before grants, so that a slot is free when it is taken; and a row comes before those that refer to it. */
export function rank({ kind, table }: Pick<Write, "kind" | "table">): number {
  const position = TABLES.indexOf(table);
  return kind === "update" ? position : kind === "insert" ? 100 + position : 300 - position;
}

/** Groups a turn's net changes into the writes that both the log and the tables get, in an order that is safe for both. */
export function toWrites(changes: readonly Change[]): Write[] {
  const writes = new Map<string, Write>();
  const add = (table: Table, kind: Write["kind"], shape: string, fields: object): void => {
    const id = `${table} ${kind} ${shape}`;
    const write = writes.get(id);
    if (write) write.rows.push(fields as Fields);
    else writes.set(id, { table, kind, rows: [fields as Fields] });
  };
  for (const { table, key, before, row } of changes) {
    if (!row) {
      add(table, "delete", "", { [KEYS[table]]: key });
    } else if (!before) {
      add(table, "insert", "", row);
    } else {
      const changed = changedProperties(before, row);
      const patch: Fields = { [KEYS[table]]: key };
      for (const property of changed) patch[property] = (row as unknown as Fields)[property];
      if (changed.length > 0) add(table, "update", changed.join(), patch);
    }
  }
  return [...writes.values()].sort((a, b) => rank(a) - rank(b));
}

/** Applies another replica's writes, and returns them as whole rows. */
export function* replay(fleet: Fleet, writes: readonly Write[]): Sliced<Change[]> {
  const changes: Change[] = [];
  for (const { table, kind, rows } of writes) {
    for (const fields of rows) {
      const key = keyOf(table, fields as unknown as Rows[Table]);
      const before = fleet.get(table, key) ?? null;
      if ((kind === "insert") !== (before === null))
        throw new Error(`the log's ${kind} of ${table} ${key} does not fit`);
      const row = (kind === "delete" ? null : { ...before, ...fields }) as Rows[Table] | null;
      fleet.apply(table, key, row);
      changes.push({ table, key, before, row } as Change);
      yield;
    }
  }
  return changes;
}
