import type { Outcome, Story } from "./simulated-fleet.js";

/** A failure that comes at once still takes a round trip. */
const AT_ONCE = 5;
const BROKEN = { agent: 1, tool: "tool:a" };
const OUTAGE = 60_000;

export type Size = Pick<Story, "agents" | "taskMs" | "demand">;

export function oneBroken(size: Size, share = 1, tasks = 400, maxAttempts = 1): Story {
  const chance: Story["chance"] = (agent) => (agent === BROKEN.agent ? share : 0);
  return { ...size, failureMs: AT_ONCE, maxAttempts, until: { tasks }, chance, broken: BROKEN };
}

export function oneToolBroken(size: Size): Story {
  return {
    ...oneBroken(size),
    until: { ms: 500 * size.taskMs },
    work: (n) => ({ tool: n % 2 === 0 ? "tool:a" : "tool:b", caller: "one" }),
    chance: (agent, { tool }) => Number(agent === BROKEN.agent && tool === BROKEN.tool),
  };
}

/** The other two callers' work fails now and then, as any does. */
export function oneBadCaller(size: Size): Story {
  return {
    ...size,
    failureMs: AT_ONCE,
    until: { ms: 500 * size.taskMs },
    work: (n) => ({ tool: "tool:a", caller: ["bad", "one", "two"][n % 3] ?? "" }),
    chance: (_, { caller }) => (caller === "bad" ? 1 : 0.02),
  };
}

/** The outage begins once the fleet is busy. */
function recoveryTime({ taskMs }: Size): number {
  return 2.5 * taskMs + OUTAGE;
}

export function outage(size: Size, failureMs: number): Story {
  const end = recoveryTime(size);
  const chance: Story["chance"] = (_agent, _work, now) => Number(now >= end - OUTAGE && now < end);
  return { ...size, failureMs, until: { ms: end + 20_000 + 2 * size.taskMs }, chance };
}

export function allFailing(size: Size, share: number, tasks: number): Story {
  return { ...size, failureMs: AT_ONCE, until: { tasks }, chance: () => share };
}

export function failures({ attempts }: Outcome): number {
  return attempts.filter(({ failed }) => failed).length;
}

export function failuresBesideTrials({ attempts }: Outcome): number {
  return attempts.filter(({ failed, trial }) => failed && !trial).length;
}

/** Until the last time at which work waited beside a free slot. */
export function secondsToRecover(size: Size, { lastIdleTime }: Outcome): number {
  return Math.max(0, lastIdleTime - recoveryTime(size)) / 1_000;
}
