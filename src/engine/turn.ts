import type { Ration } from "../core/budget.js";
import { giveGrace, type HeartbeatPage, nextDueTime, runDue, untouched } from "../core/commands/due.js";
import { toWrites } from "../core/fleet/change-log.js";
import { Draft } from "../core/fleet/draft.js";
import type { Change } from "../core/fleet/rows/tables.js";
import { namespaceNotFound } from "../core/rejection.js";
import type { Sliced } from "../core/slices.js";
import type { Commit, Head, HistoryKeys, Reading } from "../store/store.js";
import type { Clock } from "./clock.js";
import { counterFloor } from "./counter-floor.js";
import { type Batch, oldestUrgent, weightOf } from "./inbox.js";
import type { Memory } from "./memory.js";
import { windowOf } from "./optimism.js";
import type { Replica, TurnKind } from "./replica.js";
import { type Callback, type Outcome, Steps } from "./steps.js";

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
  /** By the replica's clock, if more than the batch holds it back. */
  readonly horizon?: number;
  readonly ration?: Ration;
}

/** A turn that has changed memory and is not stored yet. It must be either stored or undone. */
export interface DecidedTurn {
  readonly kind: Premise["kind"];
  /** The commands that ran. */
  readonly batch: Batch[number][];
  readonly outcomes: readonly Outcome[];
  /** The commands that it had no time for. */
  readonly left: Batch;
  /** It left due work, or a part of the queue, to the next turn. */
  readonly isBehind: boolean;
  /** Some of that is grace after an outage. */
  readonly owesGrace: boolean;
  readonly commit: Commit;
  readonly changes: readonly Change[];
  readonly onCommit: readonly Callback[];
  readonly hasRefusals: boolean;
  /** By the replica's clock. */
  readonly started: number;
  undo(): void;
}

const NO_HEARTBEATS: HeartbeatPage = { rows: [], isFull: false };
/** Urgent commands can wake the queue faster than it is gone through. After this many times, they wait for that. */
const MOST_ADDITIONS = 8;

function missedBy({ endedLeases, endedTasks }: Draft): HistoryKeys {
  return {
    leaseIds: [...endedLeases.missedIds],
    leaseRequests: [...endedLeases.missedRequests],
    taskIds: [...endedTasks.missedIds],
    taskRequests: [...endedTasks.missedRequests],
  };
}

/** Runs due work, the urgent commands, the due work that those held back, and then the others. Returns whether none is left due. */
function* runInOrder(
  steps: Steps,
  batch: Batch,
  due: (waiting: Batch) => Sliced<boolean>,
  mayExpire: boolean,
): Sliced<boolean> {
  const { draft, outcomes } = steps;
  const { queue } = draft.fleet;
  const [urgent, others] = [batch.filter(({ work }) => work.urgent), batch.filter(({ work }) => !work.urgent)];
  // They have waited for the queue once, and the urgent commands could unsettle it again.
  const othersFirst = queue.unfinished !== undefined;
  const caughtUp = mayExpire && (yield* due(urgent));
  if (!caughtUp && draft.rows === 0 && (queue.unfinished?.additions ?? 0) >= MOST_ADDITIONS) return false;
  let done = caughtUp && (!othersFirst || (yield* steps.commands(others)));
  if (urgent.length > 0) {
    yield* steps.commands(urgent);
    done &&= yield* due(urgent.filter((pending) => !outcomes.has(pending)));
  }
  return done && (othersFirst || others.length === 0 || (yield* steps.commands(others)));
}

/** Runs as much as its ration permits, and works out what has to be stored. No I/O. */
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
    ration: premise.ration,
  });
  for (const lease of reading?.endedLeases ?? []) draft.endedLeases.add(lease);
  for (const task of reading?.endedTasks ?? []) draft.endedTasks.add(task);
  const [start, { requeued }] = [draft.mark(), fleet.queue];
  const undo = (): void => {
    draft.undo(start);
    fleet.queue.requeued = requeued;
  };
  try {
    const steps = new Steps(namespace, draft, replica.observers);
    const heartbeats = reading?.heartbeats ?? NO_HEARTBEATS;
    const owesGrace = !!reading?.outage && !(yield* steps.due(giveGrace(draft, reading.outage, heartbeats)));
    const due = (waiting: Batch): Sliced<boolean> => {
      const held = started - Math.min(started, premise.horizon ?? Infinity, oldestUrgent(waiting));
      return steps.due(runDue(draft, { liveReplicas, heartbeats }, now - held));
    };
    const done = yield* runInOrder(steps, batch, due, !owesGrace);
    fleet.queue.requeued = draft.requeued.size > 0 ? draft.requeued : undefined;

    let { heartbeatDueTime } = before;
    if (reading?.heartbeats && !heartbeats.isFull) heartbeatDueTime = reading.heartbeats.nextTime ?? Infinity;
    for (const { expireTime } of untouched(draft, heartbeats))
      heartbeatDueTime = Math.min(heartbeatDueTime, expireTime);
    for (const [agent, row] of draft.heartbeats) {
      if (row) steps.history.upsert("heartbeat", row);
      else steps.history.delete("heartbeat", agent);
      heartbeatDueTime = Math.min(heartbeatDueTime, row?.expireTime ?? Infinity);
    }
    const changes = draft.changes();
    yield;
    const writes = toWrites(changes);
    yield;
    const { notices } = steps;
    const isRevision = writes.length + notices.length > 0;
    const after: Head = {
      revision: before.revision + Number(isRevision),
      turnId: isRevision ? id : before.turnId,
      sequence: draft.sequence,
      // An outage counts from the last turn's time, so it is seen again for as long as that stands.
      turnTime: owesGrace ? before.turnTime : now,
      dueTime: Math.min(nextDueTime(fleet, now), heartbeatDueTime, done ? Infinity : now),
      heartbeatDueTime,
    };
    const ran = [...steps.outcomes.keys()];
    const commit: Commit = {
      namespace,
      before,
      after,
      missed: missedBy(draft),
      window: kind === "locked" ? undefined : windowOf(draft, before, changes),
      writes,
      history: steps.history.toWrites(),
      notices,
      weight: Math.max(changes.length + draft.heartbeats.length, notices.length, weightOf(ran)),
    };
    return {
      kind,
      batch: ran,
      outcomes: [...steps.outcomes.values()],
      left: ran.length === batch.length ? [] : batch.filter((pending) => !steps.outcomes.has(pending)),
      isBehind: !done,
      owesGrace,
      commit,
      changes,
      onCommit: steps.onCommit,
      hasRefusals: draft.refusals.length > 0,
      started,
      undo,
    };
  } catch (error) {
    undo();
    throw error;
  }
}
