import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { AGENT_FAULTS, type AgentFaultName, type Crew, playAgentFault } from "./agent-faults.js";
import { type Caller, insist } from "./caller.js";
import { type Dispatcher, keepDispatching } from "./dispatchers.js";
import { PATIENCE_MS } from "./faults.js";
import type { Violation } from "./history.js";
import { inRounds, seeded } from "./random.js";
import { checkTaskHistory, hasEnded, type TaskHistory } from "./task-history.js";
import { startWorker, type Worker } from "./workers.js";

/** Fewer than the agents' slots, so that an agent is mostly free to take over a task. */
const DISPATCHERS = 6;

export interface TaskVerdict {
  readonly history: TaskHistory;
  readonly violations: readonly Violation[];
}

/** Plays rounds of every fault on the agents: one, and more while `goesOn`. Gives the milliseconds of each takeover. */
export type PlayAgentFaults = (goesOn?: () => boolean) => Promise<Map<AgentFaultName, number[]>>;

async function playRounds(crew: Crew, caller: Dispatcher, goesOn: () => boolean): ReturnType<PlayAgentFaults> {
  const takeovers = new Map<AgentFaultName, number[]>();
  for (const name of inRounds(caller.random, Object.keys(AGENT_FAULTS) as AgentFaultName[], goesOn)) {
    await sleep(caller.random(500));
    const took = await playAgentFault(name, crew, { ...caller, signal: AbortSignal.timeout(3 * PATIENCE_MS) });
    takeovers.set(name, [...(takeovers.get(name) ?? []), took]);
  }
  return takeovers;
}

async function changedResults(caller: Caller, { tasks }: TaskHistory): Promise<Violation[]> {
  const violations: Violation[] = [];
  for (const { taskId, state, output } of [...tasks.values()].filter(hasEnded)) {
    const { task } = await insist(caller, (fleet, options) => fleet.tasks.getTask({ taskId }, options));
    if (task?.state !== state || !isDeepStrictEqual(task.output, output))
      violations.push({ kind: "lost write", detail: `the result of ${taskId}` });
  }
  return violations;
}

/** Keeps an agent process on each replica busy with tasks while `play` runs, and then checks what their handlers did. */
export async function withTasks(
  base: Caller,
  seed: number,
  play: (playAgentFaults: PlayAgentFaults) => Promise<unknown>,
): Promise<TaskVerdict> {
  const history: TaskHistory = { tasks: new Map(), processes: [] };
  const setting = { replicas: base.replicas, history, errors: base.history.errors };
  const giveUp = new AbortController();
  const callerNamed = (name: string): Dispatcher => ({
    ...base,
    tasks: history.tasks,
    random: seeded(seed, name),
    signal: giveUp.signal,
  });
  const workers: Worker[] = [];
  async function start(at: number, name: string): Promise<void> {
    const worker = await startWorker(setting, name, at);
    workers[at] = worker;
    await worker.ready;
  }
  const crew: Crew = { workers, replace: (dead, name) => start(workers.indexOf(dead), name) };

  let playing = true;
  let dispatchers: Promise<void>[] = [];
  try {
    await Promise.all(base.replicas.map((_, at) => start(at, `worker-${at}`)));
    dispatchers = Array.from({ length: DISPATCHERS }, (_, at) =>
      keepDispatching(callerNamed(`dispatcher-${at}`), () => playing),
    );
    await play((goesOn = () => false) => playRounds(crew, callerNamed("agent faults"), goesOn));
  } finally {
    playing = false;
    const timer = setTimeout(() => giveUp.abort(new Error("a caller never saw its task end")), PATIENCE_MS);
    await Promise.all(dispatchers);
    clearTimeout(timer);
    await Promise.all(workers.map((worker) => worker.kill()));
  }
  const auditor = { ...base, signal: AbortSignal.timeout(PATIENCE_MS + 100 * history.tasks.size) };
  return { history, violations: [...checkTaskHistory(history), ...(await changedResults(auditor, history))] };
}
