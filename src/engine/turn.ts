import { nextDueTime, runDue } from "../core/commands/due.js";
import { toWrites } from "../core/fleet/change-log.js";
import { Draft } from "../core/fleet/draft.js";
import type { Change } from "../core/fleet/rows.js";
import { namespaceNotFound } from "../core/rejection.js";
import type { Sliced } from "../core/slices.js";
import type { Commit, Head, HistoryKeys, Reading } from "../store/store.js";
import type { Clock } from "./clock.js";
import { counterFloor } from "./counter-floor.js";
import { type Batch, weightOf } from "./inbox.js";
import type { Memory } from "./memory.js";
import { windowOf } from "./optimism.js";
import type { Replica, TurnKind } from "./replica.js";
import { type Outcome, Steps } from "./steps.js";

interface Decider extends Pick<Replica, "id" | "limits" | "heap" | "observers"> {
  readonly clock: Pick<Clock, "now" | "randomId">;
}

/** What a turn takes to be so. */
export interface Premise {
  readonly kind: Exclude<TurnKind, "undone">;
  readonly head: Head;
  /** The database's clock: as it was read under the lock, or else an upper estimate. */
  readonly clock: number;
  /** If the database was read for this turn. */
  readonly reading?: Reading | undefined;
}

/** A turn that has changed memory and is not stored yet. It must be either stored or undone. */
export interface DecidedTurn {
  readonly kind: Premise["kind"];
  readonly batch: Batch;
  /** One for each command, or undefined if there was so much due that none could run. */
  readonly outcomes: readonly Outcome[] | undefined;
  readonly commit: Commit;
  readonly changes: readonly Change[];
  readonly onCommit: readonly (() => void)[];
  readonly hasRefusals: boolean;
  /** By the replica's clock. */
  readonly started: number;
  undo(): void;
}

function missedBy({ endedLeases, endedTasks }: Draft): HistoryKeys {
  return {
    leaseIds: [...endedLeases.missedIds],
    leaseRequests: [...endedLeases.missedRequests],
    taskIds: [...endedTasks.missedIds],
    taskRequests: [...endedTasks.missedRequests],
  };
}

/** Runs what is due and then each command, and works out what has to be stored. No I/O. */
export function* decideTurn(
  replica: Decider,
  memory: Pick<Memory, "namespace" | "fleet" | "liveReplicas" | "counter">,
  batch: Batch,
  premise: Premise,
): Sliced<DecidedTurn> {
  const { namespace, fleet, liveReplicas } = memory;
  if (!fleet) throw namespaceNotFound(namespace);
  const { kind, head: before, clock, reading } = premise;
  const started = replica.clock.now();
  const id = replica.clock.randomId();
  const now = Math.max(clock, before.turnTime);
  const draft = new Draft(fleet, {
    now,
    salt: id.slice(0, 8),
    sequence: before.sequence,
    floor: Math.max(counterFloor(clock), memory.counter),
    replica: replica.id,
    limits: replica.limits,
    heap: replica.heap,
  });
  for (const lease of reading?.endedLeases ?? []) draft.endedLeases.add(lease);
  for (const task of reading?.endedTasks ?? []) draft.endedTasks.add(task);
  const start = draft.mark();
  try {
    const steps = new Steps(namespace, draft, replica.observers);
    const circumstances = {
      liveReplicas,
      outage: reading?.outage ?? null,
      heartbeats: reading?.heartbeats?.rows ?? [],
    };
    const outcomes: Outcome[] | undefined = runDue(draft, circumstances) ? [] : undefined;
    yield* steps.observe(undefined, start);
    for (const { work } of outcomes ? batch : []) {
      outcomes?.push(yield* steps.execute(work));
      yield;
    }

    let heartbeatDueTime = reading?.heartbeats ? (reading.heartbeats.nextTime ?? Infinity) : before.heartbeatDueTime;
    for (const [agent, row] of draft.heartbeats) {
      if (row) steps.history.upsert("heartbeat", row);
      else steps.history.delete("heartbeat", agent);
      heartbeatDueTime = Math.min(heartbeatDueTime, row?.expireTime ?? Infinity);
    }
    const changes = draft.changes();
    yield;
    const writes = toWrites(changes);
    yield;
    const after: Head = {
      revision: before.revision + Number(writes.length > 0),
      turnId: writes.length > 0 ? id : before.turnId,
      sequence: draft.sequence,
      turnTime: now,
      dueTime: Math.min(nextDueTime(fleet, now), heartbeatDueTime),
      heartbeatDueTime,
    };
    const commit: Commit = {
      namespace,
      before,
      after,
      missed: missedBy(draft),
      window: kind === "locked" ? undefined : windowOf(draft, before, changes),
      writes,
      history: steps.history.toWrites(),
      weight: Math.max(changes.length, weightOf(batch)),
    };
    const [{ onCommit }, hasRefusals] = [steps, draft.refusals.length > 0];
    return { kind, batch, outcomes, commit, changes, onCommit, hasRefusals, started, undo: () => draft.undo(start) };
  } catch (error) {
    draft.undo(start);
    throw error;
  }
}
