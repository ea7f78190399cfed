import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError } from "commander";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import type { Caller } from "./callers.js";
import { type Cluster, startCluster } from "./cluster.js";
import type { FaultName } from "./faults.js";
import type { Violation } from "./history.js";
import { deadHolderThroughRestarts, HOLDERS, holdersThroughOutage } from "./outage.js";
import { playFaults, underLoad } from "./run.js";
import { type PlayAgentFaults, withTasks } from "./task-run.js";

const TARGETS_MS: Partial<Record<FaultName, number>> = {
  "kill -9 of the lock holder": 1_000,
  "SIGSTOP of the lock holder": 5_000,
  "SIGSTOP in the middle of a statement": 5_000,
};

function upTo(most: number): (text: string) => number {
  return (text) => {
    if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number from 0 to ${most}.`);
  };
}

function report(holds: boolean, line: string): void {
  process.stdout.write(`${holds ? "ok    " : "FAILED"} ${line}\n`);
  if (!holds) process.exitCode = 1;
}

const { minutes, seed, sticky } = new Command("npm run faults --")
  .description(
    "Plays faults, then outages, against three replicas, their agents and a PostgreSQL that it starts on loopback",
  )
  .option("--minutes <n>", "how long to repeat the faults; the outages add about 70 s", upTo(600), 2)
  .option("--seed <n>", "picks the faults, their victims and the callers' choices", upTo(2 ** 32), randomInt(2 ** 31))
  .option(
    "--sticky",
    "keep the callers on one replica until it fails, so that faults meet optimistic turns; runs no tasks",
  )
  .parse()
  .opts<{ minutes: number; seed: number; sticky?: true }>();

function reportViolations(totals: string, violations: readonly Violation[]): void {
  report(violations.length === 0, `${totals}, ${violations.length} violations`);
  for (const { kind, detail } of violations.slice(0, 20)) report(false, `${kind}: ${detail}`);
}

async function play(cluster: Cluster, caller: Caller, playAgentFaults?: PlayAgentFaults): Promise<void> {
  const forMs = minutes * 60_000;
  const [recoveries, takeovers] = await Promise.all([
    playFaults(cluster, caller, seed, forMs),
    playAgentFaults?.(forMs),
  ]);
  for (const [name, times] of recoveries) {
    const [worst, target] = [Math.ceil(Math.max(...times)), TARGETS_MS[name]];
    const figures = `carried on within ${worst} ms, worst of ${times.length}`;
    report(worst <= (target ?? Infinity), `${name}: ${figures}${target ? ` (target ${target} ms)` : ""}`);
  }
  for (const [name, times] of takeovers ?? []) {
    const [best, worst] = [Math.min(...times), Math.max(...times)].map(Math.ceil);
    report(true, `${name}: its task started again after ${best} to ${worst} ms, in ${times.length} tries`);
  }
  const kept = await holdersThroughOutage(cluster, caller);
  report(kept === HOLDERS, `40 s outage: ${kept} of ${HOLDERS} holders kept their 10 s leases`);
  const restarts = await deadHolderThroughRestarts(cluster, caller);
  const fate = restarts ? `had expired after ${restarts} restarts` : "outlived every restart";
  report(restarts !== undefined, `a dead holder's 10 s lease ${fate}`);
}

async function playWithTasks(cluster: Cluster, caller: Caller): Promise<void> {
  const { history, violations } = await withTasks(caller, seed, (faults) => play(cluster, caller, faults));
  const succeeded = [...history.tasks.values()].filter(({ state }) => state === TaskState.SUCCEEDED).length;
  const starts = history.processes.flatMap(({ runs }) => runs).length;
  const totals = `${history.tasks.size} dispatched, ${succeeded} succeeded, ${starts} handlers started`;
  reportViolations(`tasks: ${totals}`, violations);
}

process.stdout.write(`seed ${seed}\n`);
const cluster = await startCluster();
try {
  const { history, violations } = await underLoad(cluster, { seed, sticky }, (caller) =>
    sticky ? play(cluster, caller) : playWithTasks(cluster, caller),
  );
  const { holdings, puts, retries, overQuota } = history;
  reportViolations(
    `history: ${holdings.length} grants, ${overQuota} refusals by a quota, ${puts.length} agent puts, ${retries} retries`,
    violations,
  );
} finally {
  await cluster.close();
}
