import { idOf } from "../core/fleet/draft.js";
import { Rejection } from "../core/rejection.js";
import { RowRefused } from "../store/store.js";
import type { Transaction, TransactionOptions } from "../store/transaction.js";
import type { Notice } from "../store/watch-log/notice.js";
import type { Command } from "./command.js";
import { counterFloor } from "./counter-floor.js";
import { type Hold, TryAlone } from "./hold.js";
import type { Loop } from "./loop.js";
import { persist } from "./persist.js";
import type { Replica } from "./replica.js";
import type { Outcome } from "./steps.js";
import { errorFor } from "./writer.js";

export type Body<Result> = (transaction: Transaction) => Promise<Command<Result> | { readonly result: Result }>;

const MOST_TRIES = 5;
/** Between two tries a read waits for due work, for a second at most. */
const MOST_WAITS = 120;

/** Ends a transaction whose command failed or was a dry run. */
class RollBack extends Error {
  constructor(readonly outcome: Outcome) {
    super();
  }
}

interface Work<Result> {
  readonly replica: Replica;
  readonly namespace: string;
  /** An idle loop may be dropped at any time, so it is asked for at each use. */
  loop(): Loop;
  readonly body: Body<Result>;
  readonly options: TransactionOptions;
}

/** What a body returned, as a command that first gives its turn the body's notices, if there are any. */
function telling<Result>(notices: readonly Notice[], work: Awaited<ReturnType<Body<Result>>>): typeof work {
  if (notices.length === 0) return work;
  const command: Command<Result> = "run" in work ? work : { run: () => work.result };
  return {
    ...command,
    run(turn) {
      for (const notice of notices) turn.notify(notice);
      return command.run(turn);
    },
  };
}

async function tryOnce<Result>(
  { replica, namespace, loop, body, options }: Work<Result>,
  alone: boolean,
): Promise<Outcome> {
  const { store, clock } = replica;
  let hold: Hold | undefined;
  let commitSent = false;
  async function takeHold(): Promise<Hold> {
    hold = await loop().hold();
    await hold.prepare();
    return hold;
  }
  try {
    // A turn could not get the embedded database's one connection while this transaction waited for that turn's end.
    if (store.embedded) await takeHold();
    // One that has lost a race could otherwise lose every next one too.
    const shared = options.shared === true && !alone;
    const outcome = await store.transact(namespace, { ...options, shared }, async (open): Promise<Outcome> => {
      const { em, created, clock: now } = open;
      const salt = clock.randomId().slice(0, 8);
      let number = Math.max(open.sequence, counterFloor(now));
      // With this first revision, no cursor of an earlier namespace of the name fits the new one.
      const notices: Notice[] = created ? [["namespace", "+", namespace]] : [];
      const notify = (notice: Notice): void => void notices.push(notice);
      const work = telling(
        notices,
        await body({ em, namespace, now, created, notify, newId: () => idOf(++number, salt) }),
      );
      await em.flush();
      const outcome = "run" in work ? await (hold ?? (await takeHold())).takeTurn(work, open, number, alone) : work;
      if ("error" in outcome || ("run" in work && work.dryRun)) throw new RollBack(outcome);
      commitSent = true;
      return outcome;
    });
    await hold?.committed();
    return outcome;
  } catch (error) {
    if (commitSent) hold?.failed(error);
    else hold?.rolledBack();
    if (error instanceof RollBack) return error.outcome;
    throw error;
  }
}

/** Runs a body in a transaction of the ORM, and the command that it returns in a turn that commits with it. */
export async function transact<Result>(work: Work<Result>): Promise<Result> {
  const { replica, namespace, loop, options } = work;
  for (let tries = 1; ; tries++) {
    // Loading, or what is due, would otherwise keep the transaction waiting. It finds a missing namespace by itself.
    if (tries > 1 || !loop().memory.fleet) await loop().read(Boolean).catch(Boolean);
    const outcome = await persist(replica, namespace, () => tryOnce(work, tries > 1)).catch((error: unknown) => {
      // Of two shared transactions that add the same row, the second finds it when it runs again.
      const lostRace = error instanceof RowRefused && error.by === "constraint" && options.shared;
      if (error instanceof TryAlone ? tries < MOST_WAITS : lostRace && tries < MOST_TRIES) return undefined;
      if (error instanceof TryAlone)
        throw new Rejection(
          "OVERLOADED",
          `namespace ${namespace} is still working through a backlog; try again shortly`,
        );
      throw error instanceof RowRefused ? errorFor(error) : error;
    });
    if (outcome && "error" in outcome) throw outcome.error;
    if (outcome) return outcome.result as Result;
  }
}
