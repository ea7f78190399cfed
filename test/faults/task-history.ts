import { type Task, TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import type { Violation } from "./history.js";

/** One call of a handler, as its process logged it. */
export interface Run {
  readonly id: string;
  readonly taskId: string;
  readonly leaseId: string;
  readonly attempt: number;
  readonly ignoresSignal: boolean;
  readonly start: number;
  /** When it returned or threw, or its process was killed. Infinity until then. */
  end: number;
  /** Whether it gave an output, which names its `id`. */
  returned: boolean;
}

/** What one agent process did, and what was done to it. Times are those of `monotonicNow`. */
export interface ProcessLog {
  readonly name: string;
  readonly capacity: number;
  readonly runs: Run[];
  readonly freezes: { readonly start: number; readonly end: number }[];
}

export interface TaskHistory {
  /** Every task whose Dispatch was acknowledged, as its caller last saw it, by id. */
  readonly tasks: Map<string, Task>;
  readonly processes: ProcessLog[];
}

type PlacedRun = Run & { readonly process: ProcessLog };

/** A process that is frozen between the SDK's last check and the handler's first line logs that start after the thaw. */
const THAW_MS = 250;

/** Milliseconds on the clock that all processes of this machine share, and that is never set. */
export function monotonicNow(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

export function hasEnded({ state }: Task): boolean {
  return state !== TaskState.QUEUED && state !== TaskState.RUNNING;
}

/** Only the older attempt has to give way, and one process can always wait for its own handler. */
function isExcused(older: PlacedRun, newer: PlacedRun): boolean {
  if (older.process === newer.process) return false;
  const wasFrozen = older.process.freezes.some(({ start, end }) => start < newer.start && end + THAW_MS > older.start);
  return older.ignoresSignal || wasFrozen;
}

function* checkOverlaps(runs: readonly PlacedRun[]): Generator<Violation> {
  const byAttempt = runs.toSorted((a, b) => a.attempt - b.attempt);
  for (const [at, older] of byAttempt.entries())
    for (const newer of byAttempt.slice(at + 1)) {
      const shared = Math.min(older.end, newer.end) - Math.max(older.start, newer.start);
      if (shared <= 0 || isExcused(older, newer)) continue;
      const where = `${older.process.name} and ${newer.process.name}`;
      yield { kind: "overlap", detail: `${older.taskId} ran on ${where} at once, for ${Math.ceil(shared)} ms` };
    }
}

function* checkTask(task: Task, runs: readonly PlacedRun[]): Generator<Violation> {
  const { taskId, state, maxAttempts, output, leaseId } = task;
  yield* checkOverlaps(runs);
  const leases = new Set(runs.map((run) => run.leaseId)).size;
  if (runs.length > Math.min(maxAttempts, leases))
    yield {
      kind: "extra start",
      detail: `${taskId} started ${runs.length} times under ${leases} lease(s), with max_attempts ${maxAttempts}`,
    };
  if (!hasEnded(task))
    yield { kind: "unended task", detail: `${taskId} is still ${TaskState[state]}: ${task.routingReason}` };
  const gaveOutput = (run: Run): boolean => run.returned && run.id === output?.run && run.leaseId === leaseId;
  if (state === TaskState.SUCCEEDED && !runs.some(gaveOutput))
    yield { kind: "false result", detail: `no handler of ${leaseId} returned ${JSON.stringify(output)} for ${taskId}` };
}

function* checkCapacity({ name, capacity, runs }: ProcessLog): Generator<Violation> {
  let running: Run[] = [];
  for (const run of runs.toSorted((a, b) => a.start - b.start)) {
    running = [...running.filter(({ end }) => end > run.start), run];
    if (running.length > capacity)
      yield { kind: "over capacity", detail: `${run.taskId} made ${running.length} handlers in ${name}` };
  }
}

/** What the handlers' logs and the callers' answers show to be wrong. */
export function checkTaskHistory({ tasks, processes }: TaskHistory): Violation[] {
  const violations = processes.flatMap((process) => [...checkCapacity(process)]);
  const runsOf = new Map([...tasks.keys()].map((taskId): [string, PlacedRun[]] => [taskId, []]));
  for (const process of processes)
    for (const run of process.runs) {
      const runs = runsOf.get(run.taskId);
      // Every Dispatch is repeated until it is answered, so this is a second task for one request id.
      if (!runs) violations.push({ kind: "extra start", detail: `${run.taskId} ran, but no caller was told of it` });
      runs?.push({ ...run, process });
    }
  return [...violations, ...[...tasks.values()].flatMap((task) => [...checkTask(task, runsOf.get(task.taskId) ?? [])])];
}
