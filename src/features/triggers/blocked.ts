import { Rejection } from "../../core/rejection.js";
import type { Context } from "../context.js";
import { readStandings } from "../tokens/standing.js";
import type { TriggerRow } from "./entities.js";

/** Reads the tokens of these triggers' creators. The answer says why each firing of one would fail, or is empty. */
export async function readBlocks(
  { database }: Context,
  rows: readonly TriggerRow[],
): Promise<(row: TriggerRow) => string> {
  const tokenIds = rows.flatMap(({ tokenId }) => tokenId ?? []);
  const standings = tokenIds.length > 0 ? await readStandings(database, "id", tokenIds) : undefined;
  return ({ tokenId }) => {
    if (tokenId === null) return "";
    const standing = standings?.get(tokenId);
    if (standing && !(standing instanceof Rejection)) return "";
    const fate = !standing ? "is gone" : standing.reason === "TOKEN_EXPIRED" ? "has expired" : "was revoked";
    return `its creator's token ${tokenId} ${fate}; delete it, and create it again with another token`;
  };
}
