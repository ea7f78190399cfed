import type { Contestant, Schedule } from "./contestant.js";

/** One contestant's figures, a value for each round. */
export interface Result {
  readonly name: string;
  readonly cyclesPerSecond: number[];
  readonly p50: number[];
  readonly p99: number[];
  readonly refusals: number[];
}

/** Warms each contestant up, then gives them turns, so that a noisy minute does not fall on just one. */
export async function race(contestants: readonly Contestant[], schedule: Schedule): Promise<Result[]> {
  for (const contestant of contestants) await runRound(contestant, schedule.warmUpSeconds, noRounds(contestant));
  const entries = contestants.map((contestant) => ({ contestant, result: noRounds(contestant) }));
  for (let round = 0; round < schedule.rounds; round++) {
    for (const { contestant, result } of round % 2 === 0 ? entries : entries.toReversed()) {
      await runRound(contestant, schedule.seconds, result);
    }
  }
  return entries.map(({ result }) => result);
}

/** Looks up a contestant's median of cycles a second. */
export function speedsIn(results: readonly Result[]): (contestant: Contestant) => number {
  return ({ name }) => median(results.find((result) => result.name === name)?.cyclesPerSecond ?? []);
}

function noRounds({ name }: Contestant): Result {
  return { name, cyclesPerSecond: [], p50: [], p99: [], refusals: [] };
}

async function runRound({ callers, cycle, beside = [] }: Contestant, seconds: number, result: Result): Promise<void> {
  const start = performance.now();
  const latencies: number[] = [];
  let cycles = 0;
  let refusals = 0;
  async function callUntilTheEnd(): Promise<void> {
    for (let before = performance.now(); before < start + seconds * 1000; before = performance.now()) {
      const completed = await cycle();
      cycles += completed;
      if (completed === 0) refusals++;
      else latencies.push(performance.now() - before);
    }
  }
  const [end] = await Promise.all([
    Promise.all(Array.from({ length: callers }, callUntilTheEnd)).then(() => performance.now()),
    ...beside.map((load) => load.run(seconds)),
  ]);
  result.cyclesPerSecond.push((cycles * 1000) / (end - start));
  result.p50.push(quantile(latencies, 0.5));
  result.p99.push(quantile(latencies, 0.99));
  result.refusals.push(refusals);
}

export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = (sorted.length - 1) * share;
  return ((sorted[Math.floor(position)] ?? Number.NaN) + (sorted[Math.ceil(position)] ?? Number.NaN)) / 2;
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
