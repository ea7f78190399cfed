import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Task } from "../../src/gen/caproute/v1/task_pb.js";
import { insist } from "./caller.js";
import { awaitEnd, cancel, type Dispatcher, dispatch } from "./dispatchers.js";
import { PATIENCE_MS } from "./faults.js";
import { pick } from "./random.js";
import type { Worker } from "./workers.js";

/** The agent processes that are alive, and how to start one in the place of another. */
export interface Crew {
  readonly workers: readonly Worker[];
  replace(dead: Worker, name: string): Promise<void>;
}

/** Strikes at once, and mends. `takenOver` resolves when another process has started the victim's task. */
type AgentFault = (victim: Worker, takenOver: () => Promise<unknown>, crew: Crew) => Promise<unknown>;

function killAndStart(nameAfter: (victim: Worker) => string): AgentFault {
  return (victim, takenOver, crew) =>
    Promise.all([victim.kill().then(() => crew.replace(victim, nameAfter(victim))), takenOver()]);
}

export const AGENT_FAULTS = {
  "kill -9 of an agent, which restarts under its name": killAndStart(({ log }) => log.name),
  "kill -9 of an agent, which another replaces": killAndStart(() => `worker-${randomUUID().slice(0, 8)}`),
  "SIGSTOP of an agent"(victim, takenOver) {
    const thaw = victim.freeze();
    return takenOver().finally(thaw);
  },
  "partition of an agent"(victim, takenOver) {
    const heal = victim.partition();
    return takenOver().finally(heal);
  },
} satisfies Record<string, AgentFault>;

export type AgentFaultName = keyof typeof AGENT_FAULTS;

function isRunning({ log }: Worker, { taskId }: Task): boolean {
  return log.runs.some((run) => run.taskId === taskId && run.end === Infinity);
}

async function until<Found>(what: string, find: () => Found | undefined): Promise<Found> {
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(10)) {
    const found = find();
    if (found) return found;
  }
  throw new Error(`${what} within ${PATIENCE_MS} ms`);
}

async function fateOf(caller: Dispatcher, { taskId }: Task): Promise<string> {
  const { task } = await insist(caller, ({ tasks }, options) => tasks.getTask({ taskId }, options));
  return [
    task?.error || task?.routingReason,
    ...(task?.attempts ?? []).map(({ agent, error }) => `${agent}: ${error}`),
  ].join("\n");
}

/**
 * Strikes an agent while it runs a task that never finishes, and returns the milliseconds until another process had
 * started that task. A task with one attempt is sent to the victim first, so that the fault mostly meets that too.
 */
export async function playAgentFault(name: AgentFaultName, crew: Crew, caller: Dispatcher): Promise<number> {
  const terms = { preferredAgents: [pick(caller.random, crew.workers).log.name], priority: 1 };
  const endless = await dispatch(caller, { ...terms, maxAttempts: 100, input: { ms: 3_600_000 } });
  const runner = (but?: Worker) => crew.workers.find((worker) => worker !== but && isRunning(worker, endless));
  const untilRun = (what: string, but?: Worker): Promise<Worker> =>
    until(what, () => runner(but)).catch(async (error: Error) => {
      throw new Error(`${error.message}: ${await fateOf(caller, endless)}`);
    });
  const first = await untilRun("no agent started a task");
  const single = await dispatch(caller, { ...terms, preferredAgents: [first.log.name], input: { ms: 2_000 } });
  const hasStarted = ({ log }: Worker): boolean => log.runs.some(({ taskId }) => taskId === single.taskId);
  const singleEnded = awaitEnd(caller, single).catch((error: unknown) => caller.history.errors.push(String(error)));
  // A fault on a replica can end it before it starts.
  await until(
    "a task neither started nor ended",
    () => crew.workers.some(hasStarted) || caller.tasks.get(single.taskId)?.endTime,
  );

  const victim = await untilRun("no agent started a task again");
  const since = performance.now();
  let took = 0;
  async function takenOver(): Promise<void> {
    await untilRun(`after the ${name}, no other process started its task`, victim);
    took = performance.now() - since;
  }
  await Promise.all([AGENT_FAULTS[name](victim, takenOver, crew), singleEnded]);
  await cancel(caller, endless);
  return took;
}
