import { replay, type Write } from "../core/fleet/change-log.js";
import type { Fleet } from "../core/fleet/fleet.js";
import type { Change } from "../core/fleet/rows.js";
import type { Head, LogEntry, Standing } from "./head.js";

/** A fleet, and the revision that it stands at. */
export interface Memory {
  readonly fleet: Fleet;
  revision: number;
  turnId: string;
  /** The head as this replica's last commit left it. */
  standing?: Standing;
  /** When, by `performance.now()`, another writer was last seen. */
  contended?: number;
  /** The highest that this replica has seen the counter at. It outlasts a failover to a standby whose clock is behind. */
  counter?: number;
}

/** Memory cannot be brought up to date from the log, and has to be loaded again. */
export class OutOfStep extends Error {}

/** The database no longer has commits that memory holds. */
export class CommitsLost extends OutOfStep {}

export function noteCounter(memory: Memory, counter: number): void {
  memory.counter = Math.max(memory.counter ?? 0, counter);
}

/** A log that was pruned past memory's revision shows nothing either way. */
function hasLostCommits({ revision, turnId }: Memory, head: Head, [next]: readonly LogEntry[]): boolean {
  if (head.revision <= revision) return head.revision < revision || head.turnId !== turnId;
  return next?.revision === revision + 1 && next.previousTurnId !== turnId;
}

/** Applies other replicas' entries up to the head, and returns what they changed. */
export function catchUp(memory: Memory, head: Head, entries: readonly LogEntry[]): Change[] {
  if (hasLostCommits(memory, head, entries))
    throw new CommitsLost(
      `the database, at revision ${head.revision}, lacks this replica's revision ${memory.revision}`,
    );
  noteCounter(memory, head.sequence);
  const changes: Change[][] = [];
  for (const entry of entries) {
    if (entry.revision > head.revision) break;
    if (entry.revision !== memory.revision + 1 || entry.previousTurnId !== memory.turnId)
      throw new OutOfStep(`the log does not continue from revision ${memory.revision}`);
    try {
      changes.push(replay(memory.fleet, JSON.parse(entry.changes) as Write[]));
    } catch (cause) {
      throw new OutOfStep(`revision ${entry.revision} cannot be replayed`, { cause });
    }
    memory.revision = entry.revision;
    memory.turnId = entry.turnId;
    memory.contended = performance.now();
  }
  if (memory.revision !== head.revision || memory.turnId !== head.turnId)
    throw new OutOfStep(`memory at revision ${memory.revision} is not the database's revision ${head.revision}`);
  return changes.flat();
}
