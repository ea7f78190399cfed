// The engine's turns under a simulated clock, with agents that do as a story says. No I/O, and the same for the same seed.

import { putAgent } from "../src/core/commands/put-agent.js";
import { completeTask, dispatch } from "../src/core/commands/tasks.js";
import { setEjection } from "../src/core/ejection/lifecycle.js";
import type { Draft } from "../src/core/fleet/draft.js";
import { Fleet } from "../src/core/fleet/fleet.js";
import { ALLOW_ALL } from "../src/core/fleet/policy.js";
import type { Change, LeaseRow } from "../src/core/fleet/rows.js";
import { isEjected } from "../src/core/fleet/scorecards.js";
import { Heap } from "../src/core/heap.js";
import { DEFAULT_LIMITS } from "../src/core/limits.js";
import { atOnce } from "../src/core/slices.js";
import { EMPTY_HEAD } from "../src/engine/memory.js";
import { decideTurn } from "../src/engine/turn.js";
import { randomFrom } from "./random.js";

export const ROUTERS = ["round robin", "least loaded", "caproute", "oracle"] as const;
export type Router = (typeof ROUTERS)[number];

export const CAPACITY = 4;
const DAY = 86_400_000;
const TOOLS = ["tool:a", "tool:b"];

export interface Work {
  readonly tool: string;
  readonly caller: string;
}

export interface Story {
  readonly agents: number;
  /** Tasks take this long, give or take a fifth. */
  readonly taskMs: number;
  /** How long a failure takes. Unset means as long as a task. */
  readonly failureMs?: number;
  readonly maxAttempts?: number;
  /** Random arrivals at this share of the fleet's capacity, all at once, or a queue that is never empty. */
  readonly demand: number | "burst" | "endless";
  /** When tasks stop arriving: after so many, or at this time. */
  readonly until: { readonly tasks: number } | { readonly ms: number };
  /** What the nth task asks for. Unset means `tool:a`, for one caller. */
  work?(n: number): Work;
  /** The chance that an attempt which starts now fails. */
  chance(agent: number, work: Work, now: number): number;
  /** What the oracle keeps away from. */
  readonly broken?: { readonly agent: number; readonly tool: string };
}

export interface Attempt extends Work {
  readonly agent: number;
  readonly startTime: number;
  readonly failed: boolean;
  /** Its agent was ejected, and this was its trial. */
  readonly trial: boolean;
}

export interface Outcome {
  readonly attempts: Attempt[];
  failedTasks: number;
  ejections: number;
  /** Slots that were free while work waited, times how long. */
  idleSlotMs: number;
  /** The last time at which that was so. */
  lastIdleTime: number;
  endTime: number;
}

const nameOf = (agent: number): string => `agent-${String(agent).padStart(3, "0")}`;

class Simulation {
  readonly outcome: Outcome = {
    attempts: [],
    failedTasks: 0,
    ejections: 0,
    idleSlotMs: 0,
    lastIdleTime: 0,
    endTime: 0,
  };
  readonly #fleet = new Fleet();
  readonly #events = new Heap<{ time: number; order: number; run(draft: Draft): void }>(
    (a, b) => a.time - b.time || a.order - b.order,
  );
  /** Round robin pins each attempt to the next agent, so its retries are new tasks. */
  readonly #attemptsLeft = new Map<string, number>();
  #now = 0;
  #head = EMPTY_HEAD;
  #scheduled = 0;
  #arrived = 0;
  #rotation = 0;

  constructor(
    private readonly story: Story,
    private readonly router: Router,
    private readonly random: () => number,
  ) {}

  play(): Outcome {
    const { demand, agents, until } = this.story;
    this.#at(0, (draft) => this.#declare(draft));
    const first =
      demand === "endless" ? 2 * agents * CAPACITY : demand === "burst" && "tasks" in until ? until.tasks : 1;
    for (let n = 0; n < first; n++) this.#at(0, (draft) => this.#arrive(draft));
    while (this.#events.size + this.#fleet.tasks.size > 0) {
      const due = this.#head.dueTime;
      const event = (this.#events.first?.time ?? Infinity) <= due ? this.#events.takeFirst() : undefined;
      this.#advance(event?.time ?? due);
      this.#turn(event?.run);
    }
    return { ...this.outcome, endTime: this.#now };
  }

  #at(time: number, run: (draft: Draft) => void): void {
    this.#events.add({ time: Math.round(time), order: this.#scheduled++, run });
  }

  #advance(time: number): void {
    const { leases, queue } = this.#fleet;
    const idle = Math.min(this.story.agents * CAPACITY - leases.size, queue.waiters.size - queue.delayed.size);
    if (idle > 0 && time > this.#now) {
      this.outcome.idleSlotMs += idle * (time - this.#now);
      this.outcome.lastIdleTime = time;
    }
    this.#now = time;
  }

  #turn(run: ((draft: Draft) => void) | undefined): void {
    const clock = { now: () => this.#now, randomId: () => String(this.#scheduled) };
    const { commit, changes, outcomes } = atOnce(
      decideTurn(
        { id: "", clock, limits: DEFAULT_LIMITS, observers: [] },
        { namespace: "", fleet: this.#fleet, liveReplicas: new Set(), counter: 0 },
        run ? [{ work: { run: ({ draft }) => run(draft) }, resolve() {}, reject() {} }] : [],
        { kind: "locked", head: this.#head, clock: this.#now },
      ),
    );
    for (const outcome of outcomes) if ("error" in outcome) throw outcome.error;
    this.#head = commit.after;
    for (const change of changes) this.#follow(change);
  }

  #declare(draft: Draft): void {
    const { agents, broken } = this.story;
    draft.put("rule", ALLOW_ALL);
    setEjection(draft, this.router === "caproute");
    for (let agent = 0; agent < agents; agent++) {
      const avoided = this.router === "oracle" && agent === broken?.agent ? broken.tool : undefined;
      const capabilities = TOOLS.filter((tool) => tool !== avoided);
      const unset = { group: "pool", description: "", version: "", endpoint: "", credentials: [] };
      putAgent(draft, { ...unset, name: nameOf(agent), capabilities, capacity: CAPACITY, acceptsTasks: true }, "agent");
    }
  }

  #arrive(draft: Draft): void {
    const { until, demand, agents, taskMs, work, maxAttempts = 1 } = this.story;
    if ("tasks" in until ? this.#arrived >= until.tasks : this.#now >= until.ms) return;
    this.#dispatch(draft, work?.(this.#arrived) ?? { tool: "tool:a", caller: "one" }, maxAttempts);
    this.#arrived++;
    if (typeof demand !== "number") return;
    const gap = (-Math.log(1 - this.random()) * taskMs) / (demand * agents * CAPACITY);
    this.#at(this.#now + gap, (next) => this.#arrive(next));
  }

  #dispatch(draft: Draft, { tool, caller }: Work, attempts: number): void {
    const pin = this.router === "round robin" ? nameOf(this.#rotation++ % this.story.agents) : undefined;
    const { task } = dispatch(draft, {
      route: { requirements: [tool], principal: caller, pin, forTask: true },
      terms: { owner: caller },
      ...{ ttl: DAY, maxWait: DAY, waitForAgent: false, maxAttempts: pin ? 1 : attempts, requestKey: null },
    });
    if (pin && attempts > 1) this.#attemptsLeft.set(task.id, attempts - 1);
  }

  #follow({ table, before, row }: Change): void {
    if (table === "lease" && row && !before) this.#start(row);
    if (table === "scorecard" && isEjected(row) && !isEjected(before)) this.outcome.ejections++;
    if (table !== "task" || !row || row.endTime === null) return;
    const left = row.state === "FAILED" ? this.#attemptsLeft.get(row.id) : undefined;
    this.#attemptsLeft.delete(row.id);
    const work = { tool: row.route.requirements[0] ?? "", caller: row.route.principal };
    if (left) this.#at(this.#now + 1_000, (draft) => this.#dispatch(draft, work, left));
    else if (this.story.demand === "endless") this.#at(this.#now, (draft) => this.#arrive(draft));
    if (!left && row.state !== "SUCCEEDED") this.outcome.failedTasks++;
  }

  #start(lease: LeaseRow): void {
    const { story, random } = this;
    const agent = Number(lease.agent.slice(-3));
    const work = { tool: lease.route.requirements[0] ?? "", caller: lease.route.principal };
    const failed = random() < story.chance(agent, work, this.#now);
    const trial = this.#fleet.scorecards
      .ejectionsOf(lease.agent)
      .some(({ ejection }) => ejection.trialLeaseId === lease.id);
    this.outcome.attempts.push({ ...work, agent, startTime: this.#now, failed, trial });
    const lasts = ((failed ? story.failureMs : undefined) ?? story.taskMs) * (0.8 + 0.4 * random());
    this.#at(this.#now + lasts, (draft) => completeTask(draft, lease, failed ? { error: "it broke" } : null));
  }
}

export function simulate(story: Story, router: Router, seed: number): Outcome {
  return new Simulation(story, router, randomFrom(seed)).play();
}
