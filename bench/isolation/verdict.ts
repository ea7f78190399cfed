import { markdownTable, whole } from "../report.js";
import type { Case } from "./case.js";
import type { Trial } from "./trial.js";

const STALL_MS = { must: 250, aim: 50 };
const MOST_GROWTH = 12;
/** Less than these is noise, so the smaller run counts as having taken this much. */
const LEAST_SECONDS = 0.1;
const LEAST_BYTES = 16e6;

/** A case at a tenth of its size, and at all of it. */
export interface Result {
  readonly name: string;
  readonly subject: Case;
  readonly tenth: Trial;
  readonly full: Trial;
}

function stallOf({ suspends }: Case, { peaks }: Trial, clock: "wall" | "own" = "wall"): number | undefined {
  return peaks?.[suspends ? "cpu" : clock];
}

function heapAdded({ peaks, idleHeap = 0 }: Trial): number | undefined {
  return peaks && peaks.heap - idleHeap;
}

function growthOf({ tenth, full }: Result): Record<"time" | "memory", number | undefined> {
  const ratio = (small: number | undefined, large: number | undefined, least: number): number | undefined =>
    small === undefined || large === undefined ? undefined : large / Math.max(small, least);
  return {
    time: ratio(tenth.seconds, full.seconds, LEAST_SECONDS),
    memory: ratio(heapAdded(tenth), heapAdded(full), LEAST_BYTES),
  };
}

function missesIn(subject: Case, trial: Trial): string[] {
  const { failure, experience, seconds = 0, size } = trial;
  const stall = stallOf(subject, trial) ?? 0;
  const misses = [
    failure,
    experience?.lost && `leases lost: ${experience.lost}`,
    experience?.errors && `errors: ${experience.errors}, the first in ${experience.firstError}`,
    stall > STALL_MS.must && `a stall of ${whole(stall)} ms`,
    seconds > (subject.mostSeconds ?? Infinity) && `${seconds.toFixed(1)} s, over ${subject.mostSeconds}`,
  ];
  return misses.flatMap((miss) => (miss ? [`at ${whole(size)} ${subject.unit}, ${miss}`] : []));
}

/** Each target that the case missed, at either size. */
export function missesOf(result: Result): string[] {
  const { name, subject, tenth, full } = result;
  const grown = Object.entries(growthOf(result)).flatMap(([what, ratio = 0]) =>
    ratio > MOST_GROWTH ? [`${what} grew ${ratio.toFixed(1)} times`] : [],
  );
  return [...missesIn(subject, tenth), ...missesIn(subject, full), ...grown].map((miss) => `${name}: ${miss}`);
}

function rowOf(result: Result): string[] {
  const { name, subject, full } = result;
  const { experience, peaks } = full;
  const { time, memory } = growthOf(result);
  const figures = (digits: number, ...values: (number | undefined)[]): string =>
    values.map((value) => (value === undefined ? "-" : digits ? value.toFixed(digits) : whole(value))).join(", ");
  return [
    name,
    `${whole(full.size)} ${subject.unit}`,
    figures(0, experience?.lost),
    figures(0, experience?.errors),
    experience ? `${whole(experience.slowestMs)} (${experience.slowest})` : "-",
    figures(0, stallOf(subject, full), stallOf(subject, full, "own")),
    figures(0, peaks && peaks.heap / 1e6, peaks && peaks.rss / 1e6),
    figures(0, full.logLines),
    figures(2, full.seconds),
    figures(1, time, memory),
    full.failure === undefined ? (full.outcome ?? "") : "failed",
  ];
}

const HEAD = [
  "Case",
  "Size",
  "Leases lost",
  "Errors",
  "Slowest call, ms",
  "Stall, ms: all, own",
  "Peak MB: heap, RSS",
  "Log lines",
  "Seconds",
  "Growth: time, heap",
  "Outcome",
];

export function reportOf(build: string, results: readonly Result[]): string[] {
  const misses = results.flatMap(missesOf);
  const smooth = results.filter(({ subject, full }) => (stallOf(subject, full) ?? Infinity) <= STALL_MS.aim);
  return [
    "",
    ...markdownTable(HEAD, results.map(rowOf)),
    "",
    `${build}: ${smooth.length} of ${results.length} cases met the aim of no stall over ${STALL_MS.aim} ms`,
    `${build}: ${misses.length === 0 ? "every target was met" : "TARGETS MISSED"}`,
    ...misses.map((miss) => `- ${miss}`),
  ];
}
