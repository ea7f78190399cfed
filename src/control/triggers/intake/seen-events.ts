import { createHash } from "node:crypto";
import { SeenEventEntity } from "../../../store/entities/connections.js";
import type { Transaction } from "../../../store/transaction.js";
import type { VerifiedEvent } from "../connections/schemes.js";

/** One way to recognise an event. A repeat of a `unique` one makes the event a duplicate. */
export interface Mark {
  readonly mark: string;
  readonly unique: boolean;
}

export function marksOf(connectionId: string, { identities }: VerifiedEvent): Mark[] {
  return identities.map(({ value, unique }, kind) => ({
    mark: createHash("sha256").update(`${connectionId} ${kind} `).update(value).digest("base64url"),
    unique,
  }));
}

/**
 * Stores the marks of a new event, or answers false for a duplicate. If two transactions both find it new, the second
 * breaks the marks' unique constraint and is run again.
 */
export async function markIfNew(transaction: Transaction, marks: readonly Mark[]): Promise<boolean> {
  const { em, namespace, now } = transaction;
  const rows = await em.find(SeenEventEntity, { mark: marks.map(({ mark }) => mark) });
  const seen = new Set(rows.map(({ mark }) => mark));
  if (marks.some(({ mark, unique }) => unique && seen.has(mark))) return false;
  const unseen = marks.filter(({ mark }) => !seen.has(mark));
  await em.insertMany(
    SeenEventEntity,
    unseen.map(({ mark }) => ({ namespace, id: transaction.newId(), mark, createTime: now })),
  );
  return true;
}
