import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError } from "commander";
import { startCluster } from "./cluster.js";
import type { FaultName } from "./faults.js";
import { deadHolderThroughRestarts, HOLDERS, holdersThroughOutage } from "./outage.js";
import { playFaults, underLoad } from "./run.js";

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
  .description("Plays faults, then outages, against three replicas and a PostgreSQL that it starts on loopback")
  .option("--minutes <n>", "how long to repeat the faults; the outages add about 70 s", upTo(600), 2)
  .option("--seed <n>", "picks the faults, their victims and the callers' choices", upTo(2 ** 32), randomInt(2 ** 31))
  .option("--sticky", "keep the callers on one replica until it fails, so that faults meet presumed turns")
  .parse()
  .opts<{ minutes: number; seed: number; sticky?: true }>();

process.stdout.write(`seed ${seed}\n`);
const cluster = await startCluster();
try {
  const { history, violations } = await underLoad(cluster, { seed, sticky }, async (caller) => {
    for (const [name, times] of await playFaults(cluster, caller, seed, minutes * 60_000)) {
      const [worst, target] = [Math.ceil(Math.max(...times)), TARGETS_MS[name]];
      const figures = `carried on within ${worst} ms, worst of ${times.length}`;
      report(worst <= (target ?? Infinity), `${name}: ${figures}${target ? ` (target ${target} ms)` : ""}`);
    }
    const kept = await holdersThroughOutage(cluster, caller);
    report(kept === HOLDERS, `40 s outage: ${kept} of ${HOLDERS} holders kept their 10 s leases`);
    const restarts = await deadHolderThroughRestarts(cluster, caller);
    const fate = restarts ? `had expired after ${restarts} restarts` : "outlived every restart";
    report(restarts !== undefined, `a dead holder's 10 s lease ${fate}`);
  });
  const { holdings, puts, retries } = history;
  const totals = `${holdings.length} grants, ${puts.length} agent puts, ${retries} retries`;
  report(violations.length === 0, `history: ${totals}, ${violations.length} violations`);
  for (const { kind, detail } of violations.slice(0, 20)) report(false, `${kind}: ${detail}`);
} finally {
  await cluster.close();
}
