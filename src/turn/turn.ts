import { randomUUID } from "node:crypto";
import { nextDueTime, runDue } from "../core/commands/due.js";
import { toWrites } from "../core/fleet/change-log.js";
import { Draft } from "../core/fleet/draft.js";
import type { Change } from "../core/fleet/rows.js";
import type { Session } from "../db/database.js";
import type { Command } from "./command.js";
import { HeartbeatEntity } from "./entities.js";
import { flush } from "./flush.js";
import { patientSession } from "./lock.js";
import { catchUp, type Memory } from "./memory.js";
import { openTurn, readDueHeartbeats } from "./opening.js";
import { type Outcome, Steps } from "./steps.js";
import type { Store } from "./store.js";

/** A busy namespace says this often that it is writable, even if its turns only refuse. */
const ALIVE_INTERVAL = 1_000;

export interface TurnResult {
  readonly now: number;
  /** One for each command, or undefined if there was so much due that none could run. */
  readonly outcomes: readonly Outcome[] | undefined;
}

export interface TurnPlan {
  readonly namespace: string;
  readonly lock: readonly string[];
  readonly memory: Memory;
  readonly commands: readonly Command<unknown>[];
  /** Told of committed changes: other replicas' as they are replayed, then this turn's. */
  announce(changes: readonly Change[]): void;
}

/**
 * One turn: lock, catch up, run what is due and then each command, write and commit. If it throws, memory is as the
 * last commit left it; had this commit gone through after all, the next catch-up would find it in the log.
 */
export async function takeTurn(store: Store, session: Session, plan: TurnPlan): Promise<TurnResult> {
  const { namespace, lock, memory, commands } = plan;
  const { fleet } = memory;
  const creates = commands.some((command) => command.creates);
  const lookups = commands.flatMap((command) => command.lookups?.(fleet) ?? []);
  const opening = await openTurn(store, session, { namespace, lock, revision: memory.revision, creates, lookups });
  const writer = commands.some((command) => command.bulky) ? await patientSession(store, session) : session;
  const { head } = opening;
  const replayed = catchUp(memory, head, opening.entries);
  plan.announce(replayed);
  const heartbeats = await readDueHeartbeats(store, session, namespace, head);

  const turnId = randomUUID();
  const { replica, limits } = store;
  const draft = new Draft(fleet, { now: head.now, salt: turnId.slice(0, 8), sequence: head.sequence, replica, limits });
  const start = draft.mark();
  try {
    const steps = new Steps(namespace, draft, opening, replayed, store.observers);
    const { carried } = steps;
    const upToDate = steps.observed(undefined, () => runDue(draft, { ...head, heartbeats: heartbeats.rows }));
    const outcomes = upToDate ? commands.map((command) => steps.execute(command)) : undefined;

    let heartbeatDueTime = heartbeats.nextDueTime;
    for (const [agent, row] of draft.heartbeats) {
      carried.push({ entity: HeartbeatEntity, kind: row ? "upsert" : "delete", row: row ?? { agent } });
      heartbeatDueTime = Math.min(heartbeatDueTime, row?.expireTime ?? Infinity);
    }
    const changes = draft.changes();
    const writes = toWrites(changes);
    const keepsNamespace = opening.created && !commands[0]?.dryRun && outcomes?.every((outcome) => "result" in outcome);
    const headIsStale =
      head.dueTime !== null && (head.dueTime <= head.now || head.now - head.aliveTime > ALIVE_INTERVAL);
    if (writes.length === 0 && carried.length === 0 && !keepsNamespace && !headIsStale) {
      // A rollback waits for no disk.
      await session.run("rollback");
      return { now: head.now, outcomes };
    }
    const dueTime = Math.min(nextDueTime(fleet, head.now), heartbeatDueTime);
    const { sequence } = draft;
    await flush(store, writer, {
      namespace,
      head,
      turnId,
      sequence,
      dueTime,
      heartbeatDueTime,
      changes,
      writes,
      carried,
    });
    if (writes.length > 0) Object.assign(memory, { revision: head.revision + 1, turnId });
    for (const callback of steps.onCommit) callback();
    plan.announce(changes);
    return { now: head.now, outcomes };
  } catch (error) {
    draft.undo(start);
    throw error;
  }
}
