// Quotas, weights, keys and the queue's rotation, under a simulated clock. Each is the same for the same seed.

import { completeTask, dispatch } from "../src/core/commands/tasks.js";
import type { Draft } from "../src/core/fleet/draft.js";
import { ALLOW_ALL } from "../src/core/fleet/policy.js";
import type { Route } from "../src/core/fleet/rows/request.js";
import type { LeaseRow } from "../src/core/fleet/rows/work.js";
import { select } from "../src/core/routing/decide.js";
import { inquire } from "../src/core/routing/inquiry.js";
import { randomFrom } from "./random.js";
import { DAY, declare, Timeline } from "./timeline.js";

const MINUTE = 60_000;
const TASK_MS = 2_000;
const capabilities = ["model:chat"];
const ROUTE: Route = { requirements: capabilities, principal: "service:one", forTask: true };
const FOR_ALL = { principals: [], capabilities: [] };

/** A timeline in which everything is allowed, and tasks take `TASK_MS`, give or take a fifth. */
class Scene extends Timeline {
  readonly random: () => number;

  constructor(seed: number, setUp: (draft: Draft) => void) {
    super();
    this.random = randomFrom(seed);
    this.at(0, (draft) => {
      draft.put("rule", ALLOW_ALL);
      setUp(draft);
    });
  }

  dispatchAt(time: number, more: Partial<Route> = {}, maxWait = DAY): void {
    const route = { ...ROUTE, ...more };
    const request = { route, terms: { owner: route.caller ?? route.principal }, ttl: DAY, maxWait };
    this.at(time, (draft) => dispatch(draft, { ...request, waitForAgent: false, maxAttempts: 1, requestKey: null }));
  }

  /** `start` hears of each attempt and its end time. A task reports its `real` cost as the tokens that it used. */
  run(start: (lease: LeaseRow, endTime: number) => void): void {
    this.play(({ table, before, row }) => {
      if (table !== "lease" || !row || before) return;
      const endTime = this.now + TASK_MS * (0.8 + 0.4 * this.random());
      const tokens = row.route.costs?.real;
      start(row, endTime);
      this.at(endTime, (draft) => completeTask(draft, row, null, tokens === undefined ? undefined : { tokens }));
    });
  }
}

/** Counts as a model's provider does, and shares no code with quotas. */
class Provider {
  refusals = 0;
  readonly #served: { time: number; tokens: number }[] = [];

  constructor(
    readonly name: string,
    readonly requests: number,
    readonly tokens: number,
  ) {}

  call(time: number, tokens: number): void {
    const recent = this.#served.slice(this.#served.findLastIndex((call) => call.time <= time - MINUTE) + 1);
    const sum = recent.reduce((total, call) => total + call.tokens, tokens);
    if (recent.length >= this.requests || sum > this.tokens) this.refusals++;
    else this.#served.push({ time, tokens });
  }

  /** The share of its tighter limit that was used between two minutes. */
  useBetween(first: number, last: number): number {
    const calls = this.#served.filter(({ time }) => time >= first * MINUTE && time < last * MINUTE);
    const tokens = calls.reduce((total, call) => total + call.tokens, 0);
    return Math.max(calls.length / this.requests, tokens / this.tokens) / (last - first);
  }
}

const MEAN_TOKENS = 1_000;
const MINUTES = 21;

/** The least and the most that a task's estimate is of what it uses. */
export type Estimates = readonly [number, number];

/** One provider runs out of requests first, and the other of tokens. Demand is 150% of what they can serve. */
export function twoProviders([least, most]: Estimates, seed: number): { refusals: number; uses: number[] } {
  const providers = [new Provider("north", 150, 500_000), new Provider("south", 500, 200_000)];
  const scene = new Scene(seed, (draft) => {
    for (const { name: group, requests, tokens } of providers) {
      for (let n = 0; n < 4; n++) declare(draft, { name: `${group}-${n}`, group, capabilities, capacity: 100 });
      const quota = { ...FOR_ALL, groups: [group], per: null, label: null, defaultCost: null, window: MINUTE };
      draft.put("quota", { ...quota, name: `${group}-requests`, unit: null, limit: requests });
      draft.put("quota", { ...quota, name: `${group}-tokens`, unit: "tokens", limit: tokens });
    }
  });
  const { random } = scene;
  const servable = providers.reduce((sum, { requests, tokens }) => sum + Math.min(requests, tokens / MEAN_TOKENS), 0);
  for (let time = 0; time < MINUTES * MINUTE; time += (-Math.log(1 - random()) * MINUTE) / (1.5 * servable)) {
    const tokens = Math.round(MEAN_TOKENS * (0.1 + 1.8 * random()));
    const costs = { real: tokens, tokens: Math.round(tokens * (least + (most - least) * random())) };
    scene.dispatchAt(time, { costs }, MINUTE / 2);
  }
  scene.run(({ group, route }) => {
    providers.find(({ name }) => name === group)?.call(scene.now, route.costs?.real ?? 0);
  });
  return {
    refusals: providers.reduce((sum, { refusals }) => sum + refusals, 0),
    uses: providers.map((provider) => provider.useBetween(1, MINUTES)),
  };
}

/** The share of the leases that one instance of ten gets, whose version has a weight of 1 to 9. */
export function canaryShare(inFlight: number, leases: number, seed: number): number {
  const scene = new Scene(seed, (draft) => {
    for (let n = 0; n < 10; n++)
      declare(draft, { name: `agent-${n}`, version: n === 0 ? "2" : "1", capabilities, capacity: inFlight });
    const targets = [
      { group: "", version: "1", weight: 9 },
      { group: "", version: "2", weight: 1 },
    ];
    draft.put("preference", { ...FOR_ALL, name: "canary", tiers: [{ targets, spillAfter: 0 }] });
  });
  let [sent, onCanary] = [0, 0];
  for (; sent < inFlight; sent++) scene.dispatchAt(0);
  scene.run(({ agent }, endTime) => {
    if (agent === "agent-0") onCanary++;
    if (sent++ < leases) scene.dispatchAt(endTime + 1);
  });
  return onCanary / leases;
}

/** When one more instance joins: the share of the keys that move, and each one's keys before, to an even share. */
export function joining(instances: number, keys: number, seed: number): { moved: number; loads: number[] } {
  const scene = new Scene(seed, () => {});
  // Odd seeds number their instances, and even ones name them as a Deployment's pods are named.
  const nameOf = (n: number): string => `pool${seed}-${seed % 2 ? n : scene.random().toString(36).slice(2, 7)}`;
  function homesAfter(names: readonly string[]): (string | undefined)[] {
    for (const name of names) scene.at(0, (draft) => declare(draft, { name, capabilities, capacity: 1 }));
    scene.run(() => {});
    const homeOf = (affinityKey: string) => select(inquire(scene.fleet, { ...ROUTE, affinityKey }))?.agent.name;
    return Array.from({ length: keys }, (_, key) => homeOf(`conversation-${key}`));
  }
  const names = Array.from({ length: instances }, (_, n) => nameOf(n));
  const [before, after] = [homesAfter(names), homesAfter([nameOf(instances)])];
  return {
    moved: before.filter((home, key) => home !== after[key]).length / keys,
    loads: names.map((name) => (before.filter((home) => home === name).length * instances) / keys),
  };
}

const END_USERS = 20;

/** In task lengths, for a caller that sends one task at a time, while another keeps 10 open for each of its end users. */
export function quietWaits(slots: number, tasks: number, seed: number): number[] {
  const scene = new Scene(seed, (draft) => declare(draft, { name: "agent", capabilities, capacity: slots }));
  const waits: number[] = [];
  let sentTime = 0;
  function sendAfter(time: number): void {
    sentTime = Math.round(time + 1 + 2 * TASK_MS * scene.random());
    scene.dispatchAt(sentTime);
  }
  for (let n = 0; n < 10 * END_USERS; n++)
    scene.dispatchAt(0, { caller: "service:flood", principal: `user:${n % END_USERS}` });
  sendAfter(0);
  scene.run(({ route }, endTime) => {
    const isQuiet = route.caller === undefined;
    if (isQuiet) waits.push((scene.now - sentTime) / TASK_MS);
    if (waits.length >= tasks) return;
    if (isQuiet) sendAfter(endTime);
    else scene.dispatchAt(endTime, route);
  });
  return waits;
}
