import { setImmediate } from "node:timers/promises";
import type { RequiredEntityData } from "@mikro-orm/core";
import { putIfRoom } from "../../core/commands/room.js";
import type { Difference } from "../../core/fleet/difference.js";
import type { Rows } from "../../core/fleet/rows/tables.js";
import type { Turn } from "../../engine/command.js";
import type { Stored } from "../../store/entities/namespaces.js";
import type { ResourceTable } from "../../store/entities/record.js";
import type { Transaction } from "../../store/transaction.js";
import { actionOf } from "../../store/watch-log/notice.js";
import type { Caller } from "../caller.js";
import type { Context } from "../context.js";
import { transactAs } from "../transact-as.js";
import type { Asker, FleetHome, Storage } from "./declaration.js";
import { checkExpected, checkMayCompare, type Expected, etagOf } from "./etag.js";
import { noticeOf } from "./notice.js";
import { findByKeys, keyIn } from "./read.js";
import { differenceIn, recordChange } from "./record.js";

const ROWS_A_FLUSH = 200;

/** One row to write. */
export interface Edit<Row> {
  readonly key: string;
  /** Checks the stored row, and returns the new one. Null deletes it. */
  next(before: Row | undefined): Row | null;
}

/** The part of a write that must run in its turn. */
export type Finish<Result = Difference> = (turn: Turn) => Result;

export function checkStored<Row>(
  storage: Storage<Row>,
  caller: Caller,
  key: string,
  row: Row | undefined,
  expected: Expected,
): void {
  checkMayCompare(storage, caller, expected);
  checkExpected(storage.kind, row ? storage.nameOf(row) : key, row && etagOf(storage, row), expected);
}

/** The row that a change or a deletion names. A stale etag is refused first, since it may be of one that is gone. */
export function existing<Row>(
  storage: Storage<Row>,
  stored: Row | null | undefined,
  caller: Caller,
  { key, field, ...expected }: { readonly key: string; readonly field: string } & Expected,
): Row {
  const row = stored && storage.maySee(stored, caller) ? stored : undefined;
  checkStored(storage, caller, key, row, expected);
  if (!row) throw storage.notFound(key, field);
  return row;
}

/**
 * Creates, changes or deletes a row of the ORM. `before` must be the entity that this transaction read, and becomes the
 * new row. What it returns makes the record's entry.
 */
export function save<Row extends object>(
  storage: Storage<Row>,
  { em, namespace, notify }: Transaction,
  { principal }: Pick<Caller, "principal">,
  before: Row | undefined,
  row: Row | null,
): Finish {
  const { home, kind } = storage;
  const named = row ?? before;
  if (!named || "table" in home) throw new Error(`there is no ${kind} for the ORM to save`);
  const difference = differenceIn(storage, before, row);
  const change = { table: kind, name: storage.nameOf(named), before: null, ...difference };
  if (difference.action !== "UNCHANGED") notify(noticeOf(storage, actionOf(before, row), named, principal));
  if (!row) em.remove(named);
  else if (before) em.persist(Object.assign(before, row));
  else em.persist(em.create(home.entity, { ...row, namespace } as RequiredEntityData<Stored<Row>>));
  return (turn) => {
    if (!row) home.onDelete?.(turn, named);
    if (difference.action !== "UNCHANGED") recordChange(turn, change, principal);
    return difference;
  };
}

/** The recorder sees every change to the fleet, so this makes no entry. */
function editFleet<Row extends object>(storage: Storage<Row>, { table }: FleetHome<Row>, edit: Edit<Row>): Finish {
  return ({ draft }) => {
    const before = draft.fleet.get(table, edit.key) as Row | undefined;
    const row = edit.next(before);
    const difference = differenceIn(storage, before, row);
    if (!row) draft.remove(table, edit.key);
    else if (difference.action !== "UNCHANGED") putIfRoom<ResourceTable>(draft, table, row as Rows[ResourceTable]);
    return difference;
  };
}

/**
 * Has `write` save some items at a time. The ORM's flush cannot pause, and takes time for every entity that it holds, so
 * between the parts it is made to forget them.
 */
export async function inParts<Item, Result>(
  { em }: Transaction,
  items: readonly Item[],
  write: (part: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += ROWS_A_FLUSH) {
    if (at > 0) {
      await em.flush();
      em.clear();
      // The embedded database answers without a turn of the event loop.
      await setImmediate();
    }
    results.push(...(await write(items.slice(at, at + ROWS_A_FLUSH))));
  }
  return results;
}

/** Makes edits in a transaction, wherever their rows live. */
export async function stageEach<Row extends object>(
  storage: Storage<Row>,
  transaction: Transaction,
  caller: Caller,
  edits: readonly Edit<Row>[],
): Promise<Finish[]> {
  const { home } = storage;
  if ("table" in home) return edits.map((edit) => editFleet(storage, home, edit));
  return inParts(transaction, edits, async (part) => {
    const stored = await findByKeys(
      transaction,
      storage,
      part.map(({ key }) => key),
    );
    const writes = part.map(({ key, next }) => ({ before: stored(key), row: next(stored(key)) }));
    const deleted = writes.flatMap(({ before, row }) => (before && !row ? [before] : []));
    if (deleted.length > 0) await home.checkUnused?.(transaction, deleted);
    return writes.map(({ before, row }) => save(storage, transaction, caller, before, row));
  });
}

/** The same for a few, which finish together. */
export async function stage<Row extends object>(
  storage: Storage<Row>,
  transaction: Transaction,
  caller: Caller,
  edits: readonly Edit<Row>[],
): Promise<Finish<Difference[]>> {
  const finishes = await stageEach(storage, transaction, caller, edits);
  return (turn) => finishes.map((finish) => finish(turn));
}

/** Commits one edit. `reply` runs in its turn, and undoes it if it throws. */
export function commit<Row extends object, Reply>(
  { engine }: Context,
  storage: Storage<Row>,
  asker: Asker,
  edit: Edit<Row> & { check?(transaction: Transaction): Promise<void> | undefined },
  reply: Finish<Reply>,
): Promise<Reply> {
  const { namespace, caller } = asker;
  const { home } = storage;
  const command = (finish: Finish<unknown>) => ({
    actor: caller.principal,
    run(turn: Turn) {
      finish(turn);
      return reply(turn);
    },
  });
  return "table" in home
    ? engine.submit(namespace, command(editFleet(storage, home, edit)))
    : transactAs({ engine }, asker, async (transaction) => {
        await edit.check?.(transaction);
        return command(await stage(storage, transaction, caller, [edit]));
      });
}

/** The edit that deletes the row which `text` names. */
export function deletion<Row>(
  storage: Storage<Row>,
  text: string,
  caller: Caller,
  etag = "",
  field?: string,
): Edit<Row> {
  const named = keyIn(storage, text, field);
  return {
    key: named.key,
    next(before) {
      existing(storage, before, caller, { ...named, etag, etagField: "etag" });
      return null;
    },
  };
}
