import type { Context } from "../../../api/context.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { transactAs } from "../../../api/transact-as.js";
import type { Command, Turn } from "../../../engine/command.js";
import type { Transaction } from "../../../store/transaction.js";

/** A change that is in its transaction. The reply is known before the turn, so that an approval can store it. */
export interface Staged<Reply> {
  readonly reply: Reply;
  /** Checks the change against the fleet, and records it. Returns what only looks like a mistake. */
  finish(turn: Turn): string[];
}

/** A change to a trigger, which an RPC commits by itself, and a tool with its approval. */
export type Write<Reply> = (transaction: Transaction) => Promise<Staged<Reply>>;

export function commandOf<Reply>({ reply, finish }: Staged<Reply>): Command<Reply & { warnings: string[] }> {
  return { run: (turn) => ({ ...reply, warnings: finish(turn) }) };
}

export function commitWrite<Reply>(
  { engine }: Context,
  asker: Asker,
  write: Write<Reply>,
  { dryRun = false } = {},
): Promise<Reply & { warnings: string[] }> {
  return transactAs({ engine }, asker, async (transaction) => ({
    ...commandOf(await write(transaction)),
    dryRun,
  }));
}

/** For a change that nothing in the fleet bears on. */
export function withoutWarnings<Reply>(reply: Reply, record: (turn: Turn) => unknown): Staged<Reply> {
  return {
    reply,
    finish(turn) {
      record(turn);
      return [];
    },
  };
}
