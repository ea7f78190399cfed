import { type Abortable, onAbort } from "../abort.js";

/** The handlers that have not returned, aborted ones included. */
export interface Slots {
  /** Whether a slot is free, and no earlier handler of the task still runs. */
  admits(taskId: string): boolean;
  /** Takes a slot for as long as `work` runs. `onStuck` is called if it outlasts its signal. */
  occupy<Value>(taskId: string, signal: Abortable, work: () => Promise<Value>, onStuck: () => void): Promise<Value>;
  taken(): number;
  stuckCount(): number;
  /** Whether a server that knows of this many stuck handlers sees no free slot either. */
  looksFull(knownStuck: number): boolean;
}

/** Below the shortest timeout, so that an assignment which waits for the slot can be given back before it times out. */
const STUCK_AFTER_MS = 750;

export function createSlots(capacity: number): Slots {
  const tasks = new Set<string>();
  const aborted = new Set<string>();
  const stuck = new Set<string>();
  return {
    admits: (taskId) => tasks.size < capacity && !tasks.has(taskId),
    taken: () => tasks.size,
    stuckCount: () => stuck.size,
    looksFull: (knownStuck) => tasks.size - aborted.size + Math.min(knownStuck, stuck.size) >= capacity,
    async occupy(taskId, signal, work, onStuck) {
      let timer: NodeJS.Timeout | undefined;
      tasks.add(taskId);
      const unwatch = onAbort(signal, () => {
        aborted.add(taskId);
        timer = setTimeout(() => {
          stuck.add(taskId);
          onStuck();
        }, STUCK_AFTER_MS).unref();
      });
      try {
        return await work();
      } finally {
        unwatch();
        clearTimeout(timer);
        for (const set of [tasks, aborted, stuck]) set.delete(taskId);
      }
    },
  };
}
