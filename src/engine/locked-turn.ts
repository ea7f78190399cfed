import type { Session } from "../store/database.js";
import { timestamp } from "../store/sql.js";
import { compose, type TurnPlan } from "./composition.js";
import { commit, headUpdate, writeStatements } from "./flush.js";
import { patientSession } from "./lock.js";
import { catchUp } from "./memory.js";
import { openTurn, readDueHeartbeats } from "./opening.js";
import type { Outcome } from "./steps.js";
import type { Store } from "./store.js";

/** A busy namespace says this often that it is writable, even if its turns change nothing. */
const ALIVE_INTERVAL = 1_000;

export interface TurnResult {
  readonly now: number;
  /** One for each command, or undefined if there was so much due that none could run. */
  readonly outcomes: readonly Outcome[] | undefined;
}

/**
 * One turn: lock, catch up, run what is due and then each command, write and commit. If it throws, memory is as the
 * last commit left it; had this commit gone through after all, the next catch-up would find it in the log.
 */
export async function takeTurn(
  store: Store,
  session: Session,
  plan: TurnPlan,
  lock: readonly string[],
): Promise<TurnResult> {
  const { namespace, memory, commands } = plan;
  const creates = commands.some((command) => command.creates);
  const lookups = commands.flatMap((command) => command.lookups?.(memory.fleet) ?? []);
  const opening = await openTurn(store, session, { namespace, lock, revision: memory.revision, creates, lookups });
  const bulky = commands.some((command) => command.bulky);
  const writer = bulky ? await patientSession(store, session) : session;
  const { head } = opening;
  const { now } = head;
  const replayed = catchUp(memory, head, opening.entries);
  plan.announce(replayed);
  const heartbeats = await readDueHeartbeats(store, session, namespace, head);

  const turn = compose(store, plan, opening, replayed, heartbeats);
  const { outcomes, closing } = turn;
  // An answer that changes nothing, such as that to a retry, may rest on a commit whose wait for the standby was cut
  // short. A commit of its own waits for the standby to have both.
  const confirms = outcomes?.some((outcome, at) => "result" in outcome && !commands[at]?.dryRun);
  const headIsStale = head.dueTime !== null && (head.dueTime <= now || now - head.aliveTime > ALIVE_INTERVAL);
  const stores = closing.writes.length > 0 || closing.carried.length > 0 || confirms || headIsStale;
  try {
    const statements = stores ? [...writeStatements(store, closing), headUpdate(closing, timestamp(now))] : [];
    // The embedded database's socket gathers a message in time that grows with the square of its size.
    if (bulky && store.database.embedded)
      for (const statement of statements.splice(0, statements.length - 1)) await writer.run(statement);
    if (stores) await commit(writer, statements);
    // A rollback waits for no disk.
    else await session.run("rollback");
  } catch (error) {
    turn.undo();
    throw error;
  }
  if (stores) turn.committed();
  return { now, outcomes };
}
