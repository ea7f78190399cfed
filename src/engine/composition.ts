import { randomUUID } from "node:crypto";
import { nextDueTime, runDue } from "../core/commands/due.js";
import { toWrites } from "../core/fleet/change-log.js";
import { Draft } from "../core/fleet/draft.js";
import type { Change } from "../core/fleet/rows.js";
import { HeartbeatEntity } from "../store/entities/fleet.js";
import type { Command } from "./command.js";
import { counterFloor } from "./counter-floor.js";
import type { Closing } from "./flush.js";
import { type Memory, noteCounter } from "./memory.js";
import type { DueHeartbeats, Opening } from "./opening.js";
import { type Outcome, Steps } from "./steps.js";
import type { Store } from "./store.js";

export interface TurnPlan {
  readonly namespace: string;
  readonly memory: Memory;
  readonly commands: readonly Command<unknown>[];
  /** Told of committed changes: other replicas' as they are replayed, then this turn's. */
  announce(changes: readonly Change[]): void;
}

/** A turn that has run against memory and is not stored yet. Exactly one of its two endings must follow. */
export interface Composition {
  /** One for each command, or undefined if there was so much due that none could run. */
  readonly outcomes: readonly Outcome[] | undefined;
  readonly closing: Closing;
  readonly refused: boolean;
  committed(): void;
  undo(): void;
}

/** Runs what is due and then each command, and works out what has to be stored. */
export function compose(
  { replica, limits, observers, log }: Store,
  { namespace, memory, commands, announce }: TurnPlan,
  opening: Opening,
  replayed: readonly Change[],
  heartbeats: DueHeartbeats,
): Composition {
  const { head } = opening;
  const { now } = head;
  const id = randomUUID();
  const floor = Math.max(counterFloor(head.clock), memory.counter ?? 0);
  const draft = new Draft(memory.fleet, { now, salt: id.slice(0, 8), sequence: head.sequence, floor, replica, limits });
  const start = draft.mark();
  try {
    const steps = new Steps(namespace, draft, opening, replayed, observers);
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
    const [revision, turnId] = writes.length > 0 ? [head.revision + 1, id] : [head.revision, head.turnId];
    const dueTime = Math.min(nextDueTime(memory.fleet, now), heartbeatDueTime);
    const after = { revision, turnId, sequence: draft.sequence, dueTime, heartbeatDueTime, now };
    return {
      outcomes,
      closing: { namespace, previousTurnId: head.turnId, after, changes, writes, carried },
      refused: draft.refusals.length > 0,
      committed() {
        Object.assign(memory, { revision, turnId, standing: after });
        noteCounter(memory, after.sequence);
        for (const callback of steps.onCommit) {
          try {
            callback();
          } catch (err) {
            // It must not pass for the failure of this turn, nor strand the next, which may be in flight.
            log.error({ namespace, err }, "an observer of a committed turn failed");
          }
        }
        announce(changes);
      },
      undo: () => draft.undo(start),
    };
  } catch (error) {
    draft.undo(start);
    throw error;
  }
}
