import { setImmediate } from "node:timers/promises";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";
import type { Transaction } from "../../store/transaction.js";
import { keyOf, type OrmHome, type Storage } from "./declaration.js";

const ROWS_A_READ = 500;
/** A namespace can outgrow one fleet file, and its export is then applied in several. */
const FILES_AN_EXPORT = 4;

/** As plain rows, a part at a time, since a flush takes time for every entity that the ORM holds. */
export async function* eachStored<Row>(
  storage: Storage<Row>,
  { entity }: OrmHome<Row>,
  { em, namespace }: Transaction,
): AsyncIterable<Row> {
  const { key } = storage;
  const options = { orderBy: { [key]: "asc" }, limit: ROWS_A_READ, ctx: em.getTransactionContext() };
  for (let after = ""; ; ) {
    const where = { namespace, [key]: { $gt: after } };
    const rows = (await em.getDriver().find(entity.meta.className, where as never, options as never)) as Row[];
    yield* rows;
    const last = rows[ROWS_A_READ - 1];
    if (!last) return;
    after = keyOf(storage, last);
    // The embedded database answers without a turn of the event loop.
    await setImmediate();
  }
}

/** For an export: all of a resource's rows, wherever they live. */
export async function storedRows<Row>(
  storage: Storage<Row>,
  transaction: Transaction,
  limits: Limits,
): Promise<(fleet: Fleet) => Row[]> {
  const { home } = storage;
  if ("table" in home) return (fleet) => [...fleet.rows(home.table)] as Row[];
  const rows = await storedOrmRows(storage, transaction, limits);
  return () => rows;
}

/** The same for a resource of the ORM, which needs no turn. */
export async function storedOrmRows<Row>(
  storage: Storage<Row>,
  transaction: Transaction,
  limits: Limits,
): Promise<Row[]> {
  const { kind } = storage;
  const most = FILES_AN_EXPORT * limits.entriesPerFleetFile;
  const rows: Row[] = [];
  for await (const row of eachStored(storage, storage.home as OrmHome<Row>, transaction))
    if (rows.push(row) > most) {
      const message = `the namespace has over ${most} ${kind}s, too many for one export; raise --entries-per-fleet-file`;
      throw new Rejection("REPLY_TOO_LARGE", message, { limit: String(most) });
    }
  return rows;
}
