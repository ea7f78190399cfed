import { canaryShare, type Estimates, joining, quietWaits, twoProviders } from "./flow-stories.js";
import { markdownTable, type Target, targetsOf, whole } from "./report.js";
import { mean, quantile } from "./rounds.js";

const SEEDS = 3;
const NAME_SETS = 50;
const KEYS = 10_000;

const SAFE_ESTIMATES: Record<string, Estimates> = { exact: [1, 1], "1 to 2 times the use": [1, 2] };
/** No router can keep to a limit with these, since the provider knows of the excess first. */
const LOW_ESTIMATES: Record<string, Estimates> = { "0.5 to 1.5 times the use": [0.5, 1.5] };

function overSeeds<T>(run: (seed: number) => T, seeds = SEEDS): T[] {
  return Array.from({ length: seeds }, (_, seed) => run(seed + 1));
}

function providerResults(stories: Record<string, Estimates>): { name: string; refusals: number; use: number }[] {
  return Object.entries(stories).map(([words, estimates]) => {
    const runs = overSeeds((seed) => twoProviders(estimates, seed));
    return {
      name: `Two providers, estimates ${words}`,
      refusals: Math.max(...runs.map(({ refusals }) => refusals)),
      use: 100 * Math.min(...runs.flatMap(({ uses }) => uses)),
    };
  });
}

function providerTargets(): Target[] {
  return providerResults(SAFE_ESTIMATES).flatMap(({ name, refusals, use }) => [
    { name: `${name}: 429s`, ratio: refusals, must: 0, atMost: true },
    { name: `${name}: % of the less used limit`, ratio: use, must: 90, aim: 98 },
  ]);
}

function canaryTarget(inFlight: number): Target {
  const ratio = Math.max(...overSeeds((seed) => Math.abs(100 * canaryShare(inFlight, 2_000, seed) - 10)));
  return { name: `A 10% canary, ${whole(inFlight)} in flight: points off`, ratio, must: 2, aim: 0.5, atMost: true };
}

function quietTarget(slots: number): Target {
  const ratio = quantile(overSeeds((seed) => quietWaits(slots, 300, seed)).flat(), 0.99);
  return { name: `A quiet caller's p99 wait in task lengths, slots: ${slots}`, ratio, must: 2, aim: 1, atMost: true };
}

/** Where work goes under quotas, weights, keys and a flood. */
export function flowPlacement(scale: number): string[] {
  const joins = overSeeds((seed) => joining(20, KEYS, seed), Math.ceil(NAME_SETS * scale));
  const [moved, loads] = [joins.map((join) => 100 * join.moved), joins.flatMap((join) => join.loads)];
  const moving = { must: 8, aim: 5, atMost: true };
  return [
    ...targetsOf([
      ...providerTargets(),
      ...[1, 10, 1_000].map(canaryTarget),
      { name: "One joins 20 instances: % of keys that move, mean", ratio: mean(moved), ...moving },
      { name: `The same, worst of ${joins.length} sets of names`, ratio: Math.max(...moved), ...moving },
      ...[1, 4, 16].map(quietTarget),
    ]),
    "",
    ...markdownTable(
      ["Without a target", "Result"],
      [
        ...providerResults(LOW_ESTIMATES).map(({ name, refusals, use }) => [
          name,
          `${refusals} 429s, ${use.toFixed(2)}% used`,
        ]),
        [
          "An instance's keys, to an even share",
          `${Math.min(...loads).toFixed(2)} to ${Math.max(...loads).toFixed(2)}`,
        ],
      ],
    ),
  ];
}
