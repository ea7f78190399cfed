import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";
import { forEachOf, mapInSlices } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { Caller } from "../caller.js";
import { keyOf, type Storage } from "./declaration.js";
import type { Applied, Stage } from "./section.js";
import { eachStored } from "./stored-rows.js";
import { stageEach } from "./write.js";

/** Refuses to delete more of one kind than a file could have put, since its namespace waits for that. */
export function checkFewPruned(count: number, kind: string, most: number): void {
  if (count <= most) return;
  const message = `pruning would delete over ${most} ${kind}s, too many for one commit; prune in steps, or raise --entries-per-fleet-file`;
  throw new Rejection("MESSAGE_TOO_LARGE", message, { field: "prune", limit: String(most) });
}

/** Deletes each row for which `stays` is false, as its Delete would. It sees the ORM's rows as the file has left them. */
export function pruning<Row extends object>(
  storage: Storage<Row>,
  stays: (row: Row) => boolean,
  limits: Limits,
  caller: Caller,
): Stage {
  const { home, kind } = storage;
  const deleted = (name: string): Applied => ({ kind, name, action: "DELETED", details: [] });
  return async (transaction) => {
    const doomed: { row: Row; key: string; name: string; next: () => null }[] = [];
    const note = (row: Row): void => {
      if (!stays(row)) doomed.push({ row, key: keyOf(storage, row), name: storage.nameOf(row), next: () => null });
      checkFewPruned(doomed.length, kind, limits.entriesPerFleetFile);
    };
    if ("table" in home)
      return function* ({ draft }) {
        doomed.length = 0;
        yield* forEachOf(draft.fleet.rows(home.table) as Iterable<Row>, note);
        // The order in memory differs between replicas.
        return yield* mapInSlices(
          doomed.sort((a, b) => compareText(a.name, b.name)),
          ({ key, name }) => {
            draft.remove(home.table, key);
            return deleted(name);
          },
        );
      };
    await transaction.em.flush();
    for await (const row of eachStored(storage, home, transaction)) note(row);
    const keeps = await home.keeps?.(
      transaction,
      doomed.map(({ row }) => row),
    );
    const going = doomed.filter(({ row }) => keeps?.(row) === undefined);
    const finishes = await stageEach(storage, transaction, caller, going);
    return function* (turn) {
      yield* forEachOf(finishes, (finish) => finish(turn));
      return yield* mapInSlices(doomed, ({ row, name }): Applied => {
        const kept = keeps?.(row);
        return kept === undefined ? deleted(name) : { kind, name, action: "UNCHANGED", details: [], kept };
      });
    };
  };
}
