import { sqlState } from "../store/sql.js";
import type { Standing } from "./head.js";
import type { Batch, Inbox } from "./inbox.js";
import type { PresumedTurn } from "./presumed-turn.js";

export interface Runner {
  readonly inbox: Inbox;
  presume(batch: Batch, base: Standing): PresumedTurn | undefined;
  /** Whether memory may run ahead of the database: not while a read waits to see it. */
  mayOverlap(): boolean;
  answer(flight: Flight, overlapped: boolean): void;
  /** Its guard did not hold, or it or the turn before it could not be stored. */
  undone(flight: Flight): void;
}

export interface Flight {
  readonly batch: Batch;
  readonly turn: PresumedTurn;
  readonly started: number;
}

function prepare(runner: Runner, batch: Batch, base: Standing): Flight | undefined {
  const started = performance.now();
  const turn = batch.length > 0 ? runner.presume(batch, base) : undefined;
  return turn && { batch, turn, started };
}

function prepareFirst(runner: Runner, batch: Batch, base: Standing): Flight | undefined {
  try {
    return prepare(runner, batch, base);
  } catch (error) {
    for (const pending of batch) pending.reject(error);
    throw error;
  }
}

async function prepareNext(runner: Runner, { turn }: Flight, sending: Promise<unknown>): Promise<Flight | undefined> {
  const { inbox } = runner;
  // Repeats of a refusal are counted on from the last commit.
  if (turn.refused || !runner.mayOverlap() || !(await inbox.heavyBefore(sending)) || !runner.mayOverlap())
    return undefined;
  const batch = inbox.takeBatch();
  let next: Flight | undefined;
  try {
    next = prepare(runner, batch, turn.closing.after);
  } catch {
    // The turn in flight must be seen to its end. This fault comes up again when the batch has its own turn.
  }
  if (!next) inbox.putBack(batch);
  return next;
}

/**
 * Takes presumed turns for as long as they hold, preparing each while the database stores the one before. Returns the
 * batch that still needs a locked turn, if any. If it throws, it has failed the batch that was in flight.
 */
export async function runAhead(runner: Runner, first: Batch, base: Standing): Promise<Batch> {
  let flight = prepareFirst(runner, first, base);
  if (!flight) return first;
  for (let sending = flight.turn.send(); ; ) {
    const current: Flight = flight;
    const next = await prepareNext(runner, current, sending);
    const verdict = await sending.catch((error: unknown) => ({ error }));
    if (verdict !== true) {
      next?.turn.undo();
      current.turn.undo();
      runner.inbox.putBack(next?.batch ?? []);
      runner.undone(current);
      if (next) runner.undone(next);
      // What the database refused, a locked turn knows how to retry or pin on one command.
      if (verdict === false || sqlState(verdict.error)) return current.batch;
      for (const pending of current.batch) pending.reject(verdict.error);
      throw verdict.error;
    }
    if (next) sending = next.turn.send();
    current.turn.committed();
    runner.answer(current, current.batch !== first);
    if (!next) return [];
    flight = next;
  }
}
