// Whether a run of results is too bad to be chance. docs/reference/routing.md gives the figures that follow from these numbers.
import type { ScorecardRow } from "../fleet/rows/agents.js";

type Results = ScorecardRow["results"];

/** How many results a scorecard keeps. */
const KEPT = 32;
/** How many of those can be one caller's failures, on the scorecard that all callers share. */
const MOST_OF_ONE_CALLER = 8;
/** This many failures in a row are a streak. */
const STREAK = 4;
/** Peers that have not failed yet are still taken to fail this often. */
const USUAL_RATE = 0.02;
/** The log of how much likelier a fault must make the results than chance does: 100,000 times. */
const CONVINCING = 11.5;
/** The same for an agent that was ejected lately, for which one early failure is enough. */
const CONVINCING_AGAIN = 10;

/** How many of the latest results are failures. */
export function streakOf(results: Results): number {
  return results.length - 1 - results.lastIndexOf(null);
}

export function failuresIn(results: Results): number {
  return results.filter((caller) => caller !== null).length;
}

export function endsInStreak(results: Results): boolean {
  return streakOf(results) >= STREAK;
}

export function hasStreak(results: Results): boolean {
  return results.some((_, at) => endsInStreak(results.slice(0, at + 1)));
}

/** A streak that is over was one fault, however long it lasted, and says little of what is to come. */
function withShortStreak(results: Results): Results {
  return endsInStreak(results) ? results.slice(0, results.length - streakOf(results) + STREAK) : results;
}

export function withSuccess(results: Results): Results {
  return [...withShortStreak(results), null].slice(-KEPT);
}

export function withFailure({ results, caller: only }: ScorecardRow, caller: string): Results {
  const crowds = only === null && results.filter((each) => each === caller).length >= MOST_OF_ONE_CALLER;
  const dropped = crowds ? results.indexOf(caller) : -1;
  return [...results.filter((_, at) => at !== dropped), caller].slice(-KEPT);
}

/** The caller with the most failures. */
export function chiefAccuser(results: Results): string | undefined {
  const count = (caller: string): number => results.filter((each) => each === caller).length;
  return results.filter((caller) => caller !== null).sort((a, b) => count(b) - count(a))[0];
}

/** A peer's share of failures. Its scorecard began with a failure, so what came before that counts as successes. */
export function rateOf(results: Results): number {
  return failuresIn(withShortStreak(results)) / KEPT;
}

/** The most that peers with these rates are likely to fail: their mean, and its standard error. */
export function likelyRate(rates: readonly number[]): number {
  const mean = rates.reduce((sum, rate) => sum + rate) / rates.length;
  return mean + Math.sqrt((mean * (1 - mean)) / (rates.length * KEPT));
}

/**
 * A CUSUM score: the log of how much better some run of the latest results fits an agent that fails half of what its
 * peers would not, than one that fails as they do.
 */
function scoreOf(results: Results, peerRate: number): number {
  const usual = Math.max(peerRate, USUAL_RATE);
  const [failure, success] = [Math.log((1 + usual) / (2 * usual)), -Math.LN2];
  return results.reduce((sum, caller) => Math.max(0, sum + (caller === null ? success : failure)), 0);
}

export function isConvincing(results: Results, wasEjected: boolean, peerRate = 0): boolean {
  return scoreOf(results, peerRate) >= (wasEjected ? CONVINCING_AGAIN : CONVINCING);
}

/** Whether enough has succeeded since its failures that they count against it no more. */
export function isCleared(results: Results): boolean {
  return scoreOf(results, 0) === 0;
}
