import type { Settings } from "./contestant.js";

export const BASELINE = "baseline";

/** A server to measure. */
export interface Build {
  readonly name: string;
  /** Unset means this checkout's program. */
  readonly cli?: string;
}

/** Runs `step` for this build, and then for the baseline if there is one. */
export async function forEachBuild<T>(
  { baseline }: Settings,
  step: (build: Build) => Promise<T>,
): Promise<[T, ...T[]]> {
  const ours = await step({ name: "caproute" });
  return baseline === undefined ? [ours] : [ours, await step({ name: BASELINE, cli: baseline })];
}
