import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import { required } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { transactAs } from "../../../api/transact-as.js";
import type { Difference } from "../../../core/fleet/difference.js";
import type { Limits } from "../../../core/limits.js";
import type { Turn } from "../../../engine/command.js";
import { atAnyDepth, payloadText } from "../../../scheduling/tasks/payload.js";
import type { Transaction } from "../../../store/transaction.js";

/** A message to put, with its path in the request. */
export interface Entry<Message> {
  readonly message: Message;
  readonly field: string;
  readonly createOnly: boolean;
}

/** The list of a fleet file that entries come from. */
export interface FileList<Row> {
  /** Set if the list is pruned. It looks only at a row's names and at who made it. */
  readonly stays: ((row: Row) => boolean) | undefined;
  /** Set if workflows are pruned: the names of those that stay. */
  readonly workflows: ReadonlySet<string> | undefined;
}

/** A row that is in its transaction. */
export interface Written<Row> {
  readonly row: Row;
  /** Why something that the entry asks for was left as it is. */
  readonly kept?: string | undefined;
  /** Checks it against the fleet, and records it. */
  finish(turn: Turn): Difference & { readonly warnings: string[] };
}

/** Puts a few messages of one kind, with a few queries for them all. A Put and a fleet file share it. */
export type Put<Message, Row> = (
  context: Context,
  transaction: Transaction,
  asker: Asker,
  entries: readonly Entry<Message>[],
  file?: FileList<Row>,
) => Promise<Written<Row>[]>;

/** Commits the one message of a Put. */
export function putOne<Message, Row>(
  context: Context,
  asker: Asker,
  put: Put<Message, Row>,
  { message, field, createOnly }: Entry<Message | undefined>,
): Promise<{ row: Row; warnings: string[] }> {
  const entry = { message: required(message, field), field, createOnly };
  return transactAs(context, asker, async (transaction) => {
    const [{ row, kept, finish }] = (await put(context, transaction, asker, [entry])) as [Written<Row>];
    return { run: (turn: Turn) => ({ row, warnings: [...finish(turn).warnings, ...(kept ? [kept] : [])] }) };
  });
}

/** What a viewer's plan says of a hidden value. Whether it differs would confirm a guess at it. */
export function notCompared(what: string): string {
  return `${what} is not compared with the stored one, which a viewer may not read`;
}

/** The JSON text to store. What is there already stays, whatever the order of its keys and today's limits. */
export function payloadToStore(
  value: JsonObject | undefined,
  stored: string | undefined,
  field: string,
  limits: Limits,
): string {
  const json = payloadText(value, field, { ...atAnyDepth(limits), payloadBytes: Infinity });
  if (stored !== undefined && isDeepStrictEqual(JSON.parse(json), JSON.parse(stored))) return stored;
  return payloadText(value, field, limits);
}
