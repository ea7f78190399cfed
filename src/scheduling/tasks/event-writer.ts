import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../api/context.js";
import { type Append, appendEvents, type Found } from "../../store/task-events/append.js";

const MOST_APPENDS = 500;
const MOST_BYTES = 512 * 1_024;
/** While appends come from several calls at once, commits are this far apart. Each costs as much as dozens of events. */
const BUSY_PACE_MS = 10;

interface Pending {
  readonly append: Append;
  resolve(found: Found | undefined): void;
  reject(error: unknown): void;
}

/** Takes the next commit's appends out of the queue. One whose lease is among them stays for a later commit. */
function takeBatch(queue: Set<Pending>): Pending[] {
  const batch = new Map<string, Pending>();
  let bytes = 0;
  for (const pending of queue) {
    const { leaseId, bytes: size, checkpoint = "" } = pending.append;
    if (batch.has(leaseId)) continue;
    batch.set(leaseId, pending);
    queue.delete(pending);
    bytes += size + checkpoint.length;
    if (batch.size === MOST_APPENDS || bytes >= MOST_BYTES) break;
  }
  return [...batch.values()];
}

/**
 * Commits a namespace's appends in batches, one at a time, beside its turns and never in them: so appends on any replica
 * neither wait for leases nor make them contend. Each queued append is a call in flight, which bounds the queue.
 */
export function eventWriter({
  database,
  engine,
  limits,
}: Context): (namespace: string, append: Append) => Promise<Found | undefined> {
  const queues = new Map<string, Set<Pending>>();

  async function commit(namespace: string, batch: readonly Pending[]): Promise<void> {
    try {
      if (engine.refusal) throw engine.refusal;
      const appends = batch.map(({ append }) => append);
      const found = await appendEvents(database.forJob("events", namespace), namespace, appends, limits);
      for (const { append, resolve } of batch) resolve(found.get(append.leaseId));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }

  async function drain(namespace: string, queue: Set<Pending>): Promise<void> {
    while (queue.size > 0) {
      const started = performance.now();
      await commit(namespace, takeBatch(queue));
      const rest = started + BUSY_PACE_MS - performance.now();
      if (queue.size > 0 && queue.size < MOST_APPENDS && rest > 1) await sleep(rest);
    }
    queues.delete(namespace);
  }

  return (namespace, append) =>
    new Promise((resolve, reject) => {
      const queue = queues.get(namespace) ?? new Set();
      queue.add({ append, resolve, reject });
      if (queues.has(namespace)) return;
      queues.set(namespace, queue);
      setImmediate(drain, namespace, queue);
    });
}
