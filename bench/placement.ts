import { writeFile } from "node:fs/promises";
import { barChart } from "./chart.js";
import type { Measure } from "./contestant.js";
import { flowPlacement } from "./placement-flow.js";
import {
  allFailing,
  failures,
  failuresBesideTrials,
  oneBadCaller,
  oneBroken,
  oneToolBroken,
  outage,
  type Size,
  secondsToRecover,
} from "./placement-stories.js";
import { markdownTable, type Target, targetsOf, whole } from "./report.js";
import { mean } from "./rounds.js";
import { CAPACITY, type Outcome, ROUTERS, type Router, type Story, simulate } from "./simulated-fleet.js";

const SEEDS = 10;
const STEADY = 0.6;
const LENGTHS = [200, 60_000];

function runs(story: Story, router: Router, seeds = SEEDS): Outcome[] {
  return Array.from({ length: seeds }, (_, seed) => simulate(story, router, seed + 1));
}

function sizes(fleets: readonly number[], demands: readonly Size["demand"][]): Size[] {
  return fleets.flatMap((agents) => LENGTHS.flatMap((taskMs) => demands.map((demand) => ({ agents, taskMs, demand }))));
}

function wordsOf({ agents, taskMs, demand }: Size): string {
  return `${agents} agents, ${taskMs / 1_000} s, ${typeof demand === "number" ? "steady" : demand}`;
}

function failuresByRouter(story: Story): number[] {
  return ROUTERS.map((router) => mean(runs(story, router).map(failures)));
}

function brokenRows(): { rows: string[][]; targets: Target[] } {
  const all = sizes([4, 50], [STEADY, "burst"]);
  const worst = (value: (outcome: Outcome) => number, attempts: number): number =>
    Math.max(...all.flatMap((size) => runs(oneBroken(size, 1, 400, attempts), "caproute").map(value)));
  const rows = all.map((size) => [
    `One fails all: ${wordsOf(size)}`,
    ...failuresByRouter(oneBroken(size)).map((n) => n.toFixed(1)),
  ]);
  const targets = [
    {
      name: "One fails all: failures beside trials",
      ratio: worst(failuresBesideTrials, 1),
      must: 8,
      aim: 4,
      atMost: true,
    },
    {
      name: "One fails all: tasks that fail with 3 attempts",
      ratio: worst(({ failedTasks }) => failedTasks, 3),
      must: 0,
      atMost: true,
    },
  ];
  return { rows, targets };
}

function halfBrokenRows(): { rows: string[][]; targets: Target[] } {
  const cases = [400, 4_000].flatMap((tasks) =>
    sizes([4], [STEADY, "burst"]).map((size) => ({
      name: `One fails half: ${wordsOf(size)}, ${whole(tasks)} tasks`,
      counts: failuresByRouter(oneBroken(size, 0.5, tasks)),
    })),
  );
  return {
    rows: cases.map(({ name, counts }) => [name, ...counts.map((n) => n.toFixed(1))]),
    targets: cases.map(({ name, counts: [roundRobin = 0, , ours = 0] }) => {
      return { name: `${name}, to round robin`, ratio: ours / roundRobin, must: 0.25, aim: 0.1, atMost: true };
    }),
  };
}

/** The least share of the oracle's count, over the sizes. */
function toOracle(storyOf: (size: Size) => Story, count: (outcome: Outcome) => number): number {
  const total = (size: Size, router: Router): number => mean(runs(storyOf(size), router, 2).map(count));
  return Math.min(...sizes([4], ["endless"]).map((size) => total(size, "caproute") / total(size, "oracle")));
}

function bystanderTargets(scale: number): Target[] {
  const done = (of: (attempt: Outcome["attempts"][number]) => boolean) => (outcome: Outcome) =>
    outcome.attempts.filter((attempt) => !attempt.failed && of(attempt)).length;
  const recoveries = sizes([4, 50], [STEADY, "endless"]).flatMap((size) =>
    [100, 10_000].flatMap((failureMs) =>
      runs(outage(size, failureMs), "caproute", size.taskMs < 1_000 ? 1 : 3).map((run) => secondsToRecover(size, run)),
    ),
  );
  const lost = (share: number): number =>
    Math.max(
      ...sizes([4, 50], ["endless"]).map((size) => {
        const { idleSlotMs, endTime } = simulate(allFailing(size, share, 200_000 * scale), "caproute", 1);
        return (100 * idleSlotMs) / (endTime * size.agents * CAPACITY);
      }),
    );
  return [
    {
      name: "One tool broken: the other's throughput, to the oracle's",
      ratio: toOracle(
        oneToolBroken,
        done(({ tool }) => tool === "tool:b"),
      ),
      must: 0.99,
    },
    {
      name: "One caller's inputs fail: the others' throughput, to the oracle's",
      ratio: toOracle(
        oneBadCaller,
        done(() => true),
      ),
      must: 0.95,
      aim: 1,
    },
    {
      name: "All fail for a minute: seconds to full throughput",
      ratio: Math.max(...recoveries),
      must: 10,
      atMost: true,
    },
    { name: "All fail 2% at random: % of capacity lost", ratio: lost(0.02), must: 1, atMost: true },
    { name: "All fail 15% at random: % of capacity lost", ratio: lost(0.15), must: 5, aim: 1, atMost: true },
  ];
}

/** Where work goes when agents fail, and under policy. Nothing is timed, so it gives the same figures on any machine. */
export const placement: Measure = async ({ chart, scale }) => {
  const [broken, half] = [brokenRows(), halfBrokenRows()];
  if (chart !== undefined) {
    const counts = failuresByRouter(oneBroken({ agents: 4, taskMs: 60_000, demand: STEADY }));
    const bars = ROUTERS.map((name, at) => ({ name, value: counts[at] ?? 0, highlighted: name === "caproute" }));
    await writeFile(chart, barChart("Tasks of 400 that fail when one of 4 instances is broken", bars));
  }
  return [
    `Failed attempts, as the mean of ${SEEDS} seeds. Agents have ${CAPACITY} slots, and steady demand is ${STEADY * 100}% of them`,
    "",
    ...markdownTable(["Fleet", ...ROUTERS], [...broken.rows, ...half.rows]),
    "",
    ...targetsOf([...broken.targets, ...half.targets, ...bystanderTargets(scale)]),
    "",
    ...flowPlacement(scale),
  ];
};
