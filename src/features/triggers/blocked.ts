import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { WorkloadEntity } from "../catalog/entities.js";
import type { Context } from "../context.js";
import { readStandings } from "../tokens/standing.js";
import type { TriggerRow } from "./entities.js";

/** Reads what these triggers depend on. The answer says why each firing of one would fail, or is empty. */
export async function readBlocks(
  { database }: Context,
  namespace: string,
  rows: readonly TriggerRow[],
): Promise<(row: TriggerRow) => string> {
  const tokenIds = rows.flatMap(({ tokenId }) => tokenId ?? []);
  const workloadIds = rows.flatMap(({ workloadId }) => workloadId ?? []);
  const standings = tokenIds.length > 0 ? await readStandings(database, "id", tokenIds) : undefined;
  const workloads =
    workloadIds.length > 0
      ? await database.orm.em.fork().find(WorkloadEntity, { namespace, id: workloadIds }, { fields: ["id"] })
      : [];
  const existing = new Set(workloads.map(({ id }) => id));

  return ({ tokenId, workloadId }) => {
    const standing = tokenId === null ? null : standings?.get(tokenId);
    if (standing === undefined || standing instanceof Rejection) {
      const fate = !standing ? "is gone" : standing.reason === "TOKEN_EXPIRED" ? "has expired" : "was revoked";
      return `its creator's token ${tokenId} ${fate}; delete it, and create it again with another token`;
    }
    if (workloadId === null || existing.has(workloadId)) return "";
    return `its workload ${quote(workloadId)} is gone; delete it, and create it again with another workload`;
  };
}
