import { randomUUID } from "node:crypto";
import { nextDueTime, runDue } from "../core/commands/due.js";
import { placeWaiters } from "../core/commands/waiting.js";
import { toWrites } from "../core/fleet/change-log.js";
import { Draft } from "../core/fleet/draft.js";
import type { Change, LeaseRow } from "../core/fleet/rows.js";
import type { Session } from "../db/database.js";
import type { Carried, Command, Turn } from "./command.js";
import { HeartbeatEntity, LeaseEntity } from "./entities.js";
import { flush } from "./flush.js";
import { catchUp, type Memory } from "./memory.js";
import { type Opening, openTurn, readDueHeartbeats } from "./opening.js";
import type { Store } from "./store.js";

/** A busy namespace says this often that it is writable, even if its turns only refuse. */
const ALIVE_INTERVAL = 1_000;

export type Outcome = { readonly result: unknown } | { readonly error: unknown };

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

function execute(command: Command<unknown>, turn: Turn, carried: Carried[]): Outcome {
  const undo = turn.draft.savepoint();
  const carriedBefore = carried.length;
  let outcome: Outcome;
  try {
    outcome = { result: command.run(turn) };
  } catch (error) {
    outcome = { error };
  }
  if (command.dryRun || "error" in outcome) {
    undo();
    carried.length = carriedBefore;
  }
  placeWaiters(turn.draft);
  return outcome;
}

function beginTurn(draft: Draft, { created, found }: Opening, replayed: readonly Change[], carried: Carried[]): Turn {
  for (const lease of (found.get(LeaseEntity) ?? []) as LeaseRow[]) if (lease.state !== "ACTIVE") draft.remember(lease);
  // A lease that was live in memory was not looked up, and another replica may have ended it since.
  for (const { table, row } of replayed) if (table === "lease" && row && row.state !== "ACTIVE") draft.remember(row);
  return {
    draft,
    created,
    found: (entity) => (found.get(entity) ?? []) as never[],
    carry: (row) => void carried.push(row),
  };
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
  const { head } = opening;
  const replayed = catchUp(memory, head, opening.entries);
  plan.announce(replayed);
  const heartbeats = await readDueHeartbeats(store, session, namespace, head);

  const turnId = randomUUID();
  const { replica, limits } = store;
  const draft = new Draft(fleet, { now: head.now, salt: turnId.slice(0, 8), sequence: head.sequence, replica, limits });
  const undo = draft.savepoint();
  try {
    const carried: Carried[] = [];
    const turn = beginTurn(draft, opening, replayed, carried);
    const upToDate = runDue(draft, { ...head, heartbeats: heartbeats.rows });
    const outcomes = upToDate ? commands.map((command) => execute(command, turn, carried)) : undefined;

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
    await flush(store, session, {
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
    plan.announce(changes);
    return { now: head.now, outcomes };
  } catch (error) {
    undo();
    throw error;
  }
}
