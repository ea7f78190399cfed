// Agents that fail as a story says, under a simulated clock. It is the same for the same seed.

import { completeTask, dispatch } from "../src/core/commands/tasks.js";
import { setEjection } from "../src/core/ejection/lifecycle.js";
import type { Draft } from "../src/core/fleet/draft.js";
import { ALLOW_ALL } from "../src/core/fleet/policy.js";
import type { Change } from "../src/core/fleet/rows/tables.js";
import type { LeaseRow } from "../src/core/fleet/rows/work.js";
import { isEjected } from "../src/core/fleet/scorecards.js";
import { randomFrom } from "./random.js";
import { DAY, declare, Timeline } from "./timeline.js";

export const ROUTERS = ["round robin", "least loaded", "caproute", "oracle"] as const;
export type Router = (typeof ROUTERS)[number];

export const CAPACITY = 4;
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
  readonly #timeline = new Timeline();
  /** Round robin pins each attempt to the next agent, so its retries are new tasks. */
  readonly #attemptsLeft = new Map<string, number>();
  #arrived = 0;
  #rotation = 0;

  constructor(
    private readonly story: Story,
    private readonly router: Router,
    private readonly random: () => number,
  ) {}

  play(): Outcome {
    const { demand, agents, until } = this.story;
    this.#timeline.at(0, (draft) => this.#declare(draft));
    const first =
      demand === "endless" ? 2 * agents * CAPACITY : demand === "burst" && "tasks" in until ? until.tasks : 1;
    for (let n = 0; n < first; n++) this.#timeline.at(0, (draft) => this.#arrive(draft));
    this.#timeline.play(
      (change) => this.#follow(change),
      (time) => this.#advance(time),
    );
    return { ...this.outcome, endTime: this.#now };
  }

  get #now(): number {
    return this.#timeline.now;
  }

  #advance(time: number): void {
    const { leases, queue } = this.#timeline.fleet;
    const idle = Math.min(this.story.agents * CAPACITY - leases.size, queue.waiters.size - queue.delayed.size);
    if (idle > 0 && time > this.#now) {
      this.outcome.idleSlotMs += idle * (time - this.#now);
      this.outcome.lastIdleTime = time;
    }
  }

  #declare(draft: Draft): void {
    const { agents, broken } = this.story;
    draft.put("rule", ALLOW_ALL);
    setEjection(draft, this.router === "caproute");
    for (let agent = 0; agent < agents; agent++) {
      const avoided = this.router === "oracle" && agent === broken?.agent ? broken.tool : undefined;
      const capabilities = TOOLS.filter((tool) => tool !== avoided);
      declare(draft, { name: nameOf(agent), capabilities, capacity: CAPACITY });
    }
  }

  #arrive(draft: Draft): void {
    const { until, demand, agents, taskMs, work, maxAttempts = 1 } = this.story;
    if ("tasks" in until ? this.#arrived >= until.tasks : this.#now >= until.ms) return;
    this.#dispatch(draft, work?.(this.#arrived) ?? { tool: "tool:a", caller: "one" }, maxAttempts);
    this.#arrived++;
    if (typeof demand !== "number") return;
    const gap = (-Math.log(1 - this.random()) * taskMs) / (demand * agents * CAPACITY);
    this.#timeline.at(this.#now + gap, (next) => this.#arrive(next));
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
    if (left) this.#timeline.at(this.#now + 1_000, (draft) => this.#dispatch(draft, work, left));
    else if (this.story.demand === "endless") this.#timeline.at(this.#now, (draft) => this.#arrive(draft));
    if (!left && row.state !== "SUCCEEDED") this.outcome.failedTasks++;
  }

  #start(lease: LeaseRow): void {
    const { story, random } = this;
    const agent = Number(lease.agent.slice(-3));
    const work = { tool: lease.route.requirements[0] ?? "", caller: lease.route.principal };
    const failed = random() < story.chance(agent, work, this.#now);
    const trial = this.#timeline.fleet.scorecards
      .ejectionsOf(lease.agent)
      .some(({ ejection }) => ejection.trialLeaseId === lease.id);
    this.outcome.attempts.push({ ...work, agent, startTime: this.#now, failed, trial });
    const lasts = ((failed ? story.failureMs : undefined) ?? story.taskMs) * (0.8 + 0.4 * random());
    this.#timeline.at(this.#now + lasts, (draft) => completeTask(draft, lease, failed ? { error: "it broke" } : null));
  }
}

export function simulate(story: Story, router: Router, seed: number): Outcome {
  return new Simulation(story, router, randomFrom(seed)).play();
}
