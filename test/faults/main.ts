import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import type { Caller } from "./caller.js";
import { type Cluster, startCluster } from "./cluster.js";
import type { FaultName } from "./faults.js";
import { operationsIn, type Violation } from "./history.js";
import { deadHolderThroughRestarts, HOLDERS, holdersThroughOutage } from "./outage.js";
import { playFaults, underLoad } from "./run.js";
import { type PlayAgentFaults, withTasks } from "./task-run.js";

const TARGETS_MS: Partial<Record<FaultName, number>> = {
  "kill -9 of the lock holder": 1_000,
  "SIGSTOP of the lock holder": 5_000,
  "SIGSTOP in the middle of a statement": 5_000,
};

/** The callers that `--operations` adds, by their largest batches. Together they want more than their 512 slots. */
const BATCHES = [200, 200, 150, 150, 100];
/** The operations after which the callers stop and all is checked. That bounds the memory which the checks take. */
const STRETCH = 125_000;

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

const { minutes, operations, seed, sticky } = new Command("npm run faults --")
  .description(
    "Plays faults, then outages, against three replicas, their agents and a PostgreSQL that it starts on loopback",
  )
  .option("--minutes <n>", "how long to repeat the faults; the outages add about 70 s", upTo(600), 2)
  .addOption(
    new Option(
      "--operations <n>",
      "add batching callers, and go on until so many grants, renewals, releases and agent puts were acknowledged",
    )
      .argParser(upTo(100_000_000))
      .conflicts(["minutes", "sticky"]),
  )
  .option("--seed <n>", "picks the faults, their victims and the callers' choices", upTo(2 ** 32), randomInt(2 ** 31))
  .option(
    "--sticky",
    "keep the callers on one replica until it fails, so that faults meet optimistic turns; runs no tasks",
  )
  .parse()
  .opts<{ minutes: number; operations?: number; seed: number; sticky?: true }>();

function reportViolations(totals: string, violations: readonly Violation[]): void {
  report(violations.length === 0, `${totals}, ${violations.length} violations`);
  for (const { kind, detail } of violations.slice(0, 20)) report(false, `${kind}: ${detail}`);
}

const recoveries = new Map<FaultName, number[]>();
const takeovers = new Map<string, number[]>();
const totals = { operations: 0, grants: 0, renewals: 0, releases: 0, puts: 0, overQuota: 0, retries: 0, tasks: 0 };
let tokenBefore = -1n;

function gather<Name>(all: Map<Name, number[]>, more: ReadonlyMap<Name, number[]> = new Map()): void {
  for (const [name, times] of more) all.set(name, [...(all.get(name) ?? []), ...times]);
}

async function playOutages(cluster: Cluster, caller: Caller): Promise<void> {
  const kept = await holdersThroughOutage(cluster, caller);
  report(kept === HOLDERS, `40 s outage: ${kept} of ${HOLDERS} holders kept their 10 s leases`);
  const restarts = await deadHolderThroughRestarts(cluster, caller);
  const fate = restarts ? `had expired after ${restarts} restarts` : "outlived every restart";
  report(restarts !== undefined, `a dead holder's 10 s lease ${fate}`);
}

/** Plays faults under load, in the first stretch the outages too, and checks all that the callers were told. */
async function playStretch(cluster: Cluster, stretch: number): Promise<void> {
  const shape = { seed: seed + stretch, sticky, tokenBefore, batches: operations === undefined ? [] : BATCHES };
  const end = performance.now() + minutes * 60_000;
  const wanted = Math.min(STRETCH, (operations ?? 0) - totals.operations);
  async function play(caller: Caller, playAgentFaults?: PlayAgentFaults): Promise<void> {
    const { history } = caller;
    // Callers that only get errors would never reach their count.
    const goesOn = (): boolean =>
      operations === undefined ? performance.now() < end : operationsIn(history) < wanted && !history.errors.length;
    const played = await Promise.all([playFaults(cluster, caller, shape.seed, goesOn), playAgentFaults?.(goesOn)]);
    gather(recoveries, played[0]);
    gather(takeovers, played[1]);
    if (stretch === 0) await playOutages(cluster, caller);
  }
  async function playWithTasks(caller: Caller): Promise<void> {
    const { history, violations } = await withTasks(caller, shape.seed, (faults) => play(caller, faults));
    const succeeded = [...history.tasks.values()].filter(({ state }) => state === TaskState.SUCCEEDED).length;
    const starts = history.processes.flatMap(({ runs }) => runs).length;
    totals.tasks += history.tasks.size;
    reportViolations(
      `tasks: ${history.tasks.size} dispatched, ${succeeded} succeeded, ${starts} handlers started`,
      violations,
    );
  }
  // A fault that cannot be played must not hide what the history shows.
  const { history, violations } = await underLoad(cluster, shape, (caller) =>
    (sticky ? play(caller) : playWithTasks(caller)).catch((error: Error) =>
      report(false, `the faults ended early: ${error.stack}`),
    ),
  );
  totals.operations += operationsIn(history);
  totals.grants += history.holdings.length;
  totals.puts += history.puts.length;
  for (const count of ["renewals", "releases", "overQuota", "retries"] as const) totals[count] += history[count];
  for (const { grant } of history.holdings) if (grant.fencingToken > tokenBefore) tokenBefore = grant.fencingToken;
  reportViolations(`history: ${totals.operations} operations after ${Math.round(process.uptime())} s`, violations);
}

function reportFigures(): void {
  const { grants, renewals, releases, puts, overQuota, retries, tasks } = totals;
  const counts = `${grants} grants, ${renewals} renewals, ${releases} releases and ${puts} agent puts`;
  const beside = `${tasks} tasks, ${overQuota} refusals by a quota and ${retries} retries`;
  report(!process.exitCode, `${totals.operations} operations: ${counts}; beside them ${beside}`);
  for (const [name, times] of recoveries) {
    const [worst, target] = [Math.ceil(Math.max(...times)), TARGETS_MS[name]];
    const figures = `carried on within ${worst} ms, worst of ${times.length}`;
    report(worst <= (target ?? Infinity), `${name}: ${figures}${target ? ` (target ${target} ms)` : ""}`);
  }
  for (const [name, times] of takeovers) {
    const [best, worst] = [Math.min(...times), Math.max(...times)].map(Math.ceil);
    report(true, `${name}: its task started again after ${best} to ${worst} ms, in ${times.length} tries`);
  }
}

process.stdout.write(`seed ${seed}\n`);
const cluster = await startCluster();
try {
  let stretch = 0;
  do await playStretch(cluster, stretch++);
  while (!process.exitCode && totals.operations < (operations ?? 0));
  reportFigures();
} finally {
  await cluster.close();
}
