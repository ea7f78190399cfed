import { endLease } from "../src/core/commands/end-lease.js";
import { grant } from "../src/core/commands/grant.js";
import { putAgent } from "../src/core/commands/put-agent.js";
import { Draft } from "../src/core/fleet/draft.js";
import { Fleet } from "../src/core/fleet/fleet.js";
import type { PreferenceRow } from "../src/core/fleet/rows/policy.js";
import type { Route } from "../src/core/fleet/rows/request.js";
import type { LeaseRow } from "../src/core/fleet/rows/work.js";
import { DEFAULT_LIMITS } from "../src/core/limits.js";
import { decide } from "../src/core/routing/decide.js";
import { inquire } from "../src/core/routing/inquiry.js";
import type { Measure } from "./contestant.js";
import { type Bounds, verdict, whole } from "./report.js";
import { median } from "./rounds.js";
import { CALLERS, patternsOf, requirementSets, TEAMS } from "./workload.js";

const SMALL = 1_000;
const LARGE = 100_000;
const STEPS_PER_TURN = 128;
/** The fleet whose patterns all differ takes more memory than a namespace gets by default. */
const LIMITS = { ...DEFAULT_LIMITS, namespaceBytes: Number.POSITIVE_INFINITY };
const DECISION: Bounds = { must: 5, aim: 1.5 };
const STEERED: Bounds = { must: 4, aim: 1.5 };
const WRITE: Bounds = { must: 3, aim: 1.5 };

interface Shape {
  readonly patterns: (agent: number) => string[];
  readonly requests: readonly string[][];
  /** The only groups that the rule opens, and only to users. Unset means that it allows everything. */
  readonly allowed?: readonly string[];
}

const SHAPES: Record<string, Shape> = {
  teams: { patterns: patternsOf, requests: requirementSets() },
  "all identical": {
    patterns: () => patternsOf(0),
    requests: requirementSets().slice(0, 4),
  },
  "all different, each with a catch-all": {
    patterns: (agent) => ["*", ...Array.from({ length: 7 }, (_, skill) => `skill:own-${agent}-${skill}`)],
    // Half are met only by the catch-all, and half best by one agent.
    requests: Array.from({ length: SMALL }, (_, n) => [[`job:other-${n}`], [`skill:own-${n}-0`]]).flat(),
  },
  "rules refuse 99 of 100 agents": {
    patterns: (agent) => ["job:*", `skill:own-${agent}`],
    requests: [["job:a"], ["job:b"]],
    allowed: ["agent-*77"],
  },
};

type Step = (draft: Draft) => void;

type StepName = "grant" | "grant with a key" | "grant with weights" | "write" | "uncached grant" | "uncached refusal";

const BOUNDS: Partial<Record<StepName, Bounds>> = {
  write: WRITE,
  "grant with a key": STEERED,
  "grant with weights": STEERED,
};

/** One agent in ten has the new version. */
const CANARY: PreferenceRow = {
  name: "canary",
  principals: ["user:split"],
  capabilities: [],
  tiers: [
    {
      targets: [
        { group: "", version: "1", weight: 9 },
        { group: "", version: "2", weight: 1 },
      ],
      spillAfter: 0,
    },
  ],
};

/** A fleet in this process, and the things that are timed on it. */
interface Subject {
  turn(step: Step, times: number): void;
  readonly steps: Readonly<Record<StepName, Step>>;
}

function subjectOf({ patterns, requests, allowed }: Shape, size: number): Subject {
  const fleet = new Fleet();
  const routes = requests.map((requirements): Route => ({ requirements, principal: "user:bench" }));
  const held: (LeaseRow | undefined)[] = [];
  // Rules leave the small fleet only 40 slots.
  const holders = allowed ? 16 : CALLERS;
  let [sequence, cycles, writes, declared, novel] = [0, 0, 0, 0, 0];

  function turn(step: Step, times: number): void {
    const draft = new Draft(fleet, { now: 0, salt: "bench", sequence, replica: "bench", limits: LIMITS });
    for (let done = 0; done < times; done++) step(draft);
    sequence = draft.sequence;
  }
  function declare(draft: Draft, agent: number, more: string[] = []): void {
    // Not by the last digit, which the agents of a team share.
    const version = (agent + Math.floor(agent / TEAMS)) % 10 === 0 ? "2" : "1";
    const texts = { name: `agent-${agent}`, group: undefined, description: "", version, endpoint: "" };
    const capabilities = [...patterns(agent), ...more].sort();
    putAgent(draft, { ...texts, capabilities, capacity: 4, acceptsTasks: false, credentials: [] }, "agent");
  }
  function selectionFor(route: Route): Parameters<typeof grant>[1] {
    const decision = decide(inquire(fleet, route));
    if (decision.outcome !== "GRANTED") throw new Error(`${route.requirements} was refused: ${decision.outcome}`);
    return decision;
  }
  function nextRoute(): Route {
    return routes[cycles % routes.length] as Route;
  }
  function weightedGrant(draft: Draft): void {
    if (fleet.preferences.byName.size === 0) draft.put("preference", CANARY);
    cycle(draft, { ...nextRoute(), principal: "user:split" });
  }
  function cycle(draft: Draft, route = nextRoute()): void {
    const oldest = held[cycles % holders];
    if (oldest) endLease(draft, oldest, { state: "RELEASED", reason: null });
    const claim = { route, terms: { owner: route.principal }, ttl: 60_000, requestKey: null, calls: [] };
    held[cycles++ % holders] = grant(draft, selectionFor(route), claim);
  }
  function write(draft: Draft): void {
    // A prime stride spreads the writes over the whole fleet.
    const agent = (++writes * 7_919) % size;
    declare(draft, agent, [`fresh:skill-${writes}/*`]);
    const { name } = selectionFor({ requirements: [`fresh:skill-${writes}/run`], principal: "user:bench" }).agent;
    if (name !== `agent-${agent}`) throw new Error(`the decision after a write to agent-${agent} chose ${name}`);
    declare(draft, agent);
  }
  function novelRoute(kind: string): Route {
    return { requirements: [`job:novel-${++novel}`], principal: `${kind}:novel-${novel}` };
  }
  function refusal(): void {
    if (decide(inquire(fleet, novelRoute("service"))).outcome === "GRANTED") throw new Error("a service was granted");
  }

  const lists = { principals: [allowed ? "user:*" : "*"], capabilities: ["*"], groups: allowed ?? ["*"] };
  fleet.apply("rule", "allow", { name: "allow", effect: "ALLOW", ...lists });
  turn((draft) => declare(draft, declared++), size);
  const steps: Subject["steps"] = {
    grant: cycle,
    "grant with a key": (draft) => cycle(draft, { ...nextRoute(), affinityKey: `conversation-${cycles}` }),
    "grant with weights": weightedGrant,
    write,
    "uncached grant": (draft) => cycle(draft, novelRoute("user")),
    "uncached refusal": refusal,
  };
  return { turn, steps };
}

function microsecondsEach(subject: Subject, step: StepName, millis: number): number {
  const start = performance.now();
  let steps = 0;
  while (performance.now() - start < millis) {
    // Turns start small, since a step that visits every agent takes milliseconds.
    const times = Math.min(steps + 1, STEPS_PER_TURN);
    subject.turn(subject.steps[step], times);
    steps += times;
  }
  return ((performance.now() - start) * 1_000) / steps;
}

/** How the core's work grows with the fleet. Rounds are a tenth of the usual length, since a step takes microseconds. */
export const decisions: Measure = async ({ rounds, seconds, warmUpSeconds }) => {
  const report = [
    `The core in process, at ${whole(SMALL)} and ${whole(LARGE)} agents. A grant is a decision, a booking and a ` +
      "release; a write adds a new pattern, decides by it and takes it away. An uncached request has a new principal and requirement",
    "",
  ];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const subjects = [subjectOf(shape, SMALL), subjectOf(shape, LARGE)];
    const steps: StepName[] = shape.allowed
      ? ["grant", "uncached grant", "uncached refusal"]
      : ["grant", "write", "grant with a key", "grant with weights"];
    for (const step of steps) {
      const target = BOUNDS[step] ?? DECISION;
      // The first decision on a pool indexes it, and the timed warm-up may end before it has made every request.
      if (step.startsWith("grant"))
        for (const subject of subjects) subject.turn(subject.steps[step], shape.requests.length);
      for (const subject of subjects) microsecondsEach(subject, step, warmUpSeconds * 100);
      const samples = Array.from({ length: rounds }, () =>
        subjects.map((subject) => microsecondsEach(subject, step, seconds * 100)),
      );
      const [small = 0, large = 0] = subjects.map((_, at) => median(samples.map((sample) => sample[at] ?? 0)));
      const figures = `${small.toFixed(1)} and ${large.toFixed(1)} µs, ratio ${(large / small).toFixed(2)}`;
      report.push(`${name}, ${step}: ${figures} (${verdict(large / small, target)})`);
    }
  }
  return report;
};
