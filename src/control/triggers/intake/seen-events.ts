import { createHash } from "node:crypto";
import type { Sliced } from "../../../core/slices.js";
import { compareText } from "../../../core/words.js";
import { SeenEventEntity, type SeenEventRow } from "../../../store/entities/connections.js";
import type { Stored } from "../../../store/entities/namespaces.js";
import type { Transaction } from "../../../store/transaction.js";
import { digestOf } from "../connections/body.js";
import type { VerifiedEvent } from "../connections/schemes.js";

/** One way to recognise an event. A repeat of a `unique` one makes the event a duplicate. */
export interface Mark {
  readonly mark: string;
  readonly unique: boolean;
}

export function* marksOf(connectionId: string, { identities }: VerifiedEvent): Sliced<Mark[]> {
  const marks: Mark[] = [];
  for (const [kind, { value, unique }] of identities.entries()) {
    const hash = createHash("sha256").update(`${connectionId} ${kind} `);
    const digest = yield* digestOf(hash, typeof value === "string" ? Buffer.from(value) : value);
    marks.push({ mark: digest.toString("base64url"), unique });
  }
  return marks;
}

/**
 * Stores the marks of the events that are new, and answers with those events. If two transactions both find one new,
 * the second breaks the marks' unique constraint and is run again.
 */
export async function markNew<Event extends { readonly marks: readonly Mark[] }>(
  transaction: Transaction,
  events: readonly Event[],
): Promise<Event[]> {
  const { em, namespace, now } = transaction;
  const where = { mark: events.flatMap(({ marks }) => marks.map(({ mark }) => mark)) };
  const seen = new Set((await em.find(SeenEventEntity, where)).map(({ mark }) => mark));
  const fresh: Event[] = [];
  const rows: Stored<SeenEventRow>[] = [];
  for (const event of events) {
    if (event.marks.some(({ mark, unique }) => unique && seen.has(mark))) continue;
    fresh.push(event);
    for (const { mark } of event.marks) {
      if (!seen.has(mark)) rows.push({ namespace, id: transaction.newId(), mark, createTime: now });
      seen.add(mark);
    }
  }
  // In one order, so that two transactions never wait for each other.
  rows.sort((a, b) => compareText(a.mark, b.mark));
  if (rows.length > 0) await em.insertMany(SeenEventEntity, rows);
  return fresh;
}
