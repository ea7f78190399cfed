import type { Agent } from "../fleet/agent.js";
import type { Sliced } from "../slices.js";
import { compareText, listOf } from "../words.js";
import { everyAgent } from "./every-agent.js";
import { describeObstacle, isTemporary, type Obstacle, type ObstacleKind } from "./gates.js";
import type { Inquiry } from "./inquiry.js";

/** What a task form knows, beyond the route. Agents are groups here. */
export interface Form {
  readonly current: string | undefined;
  readonly lock: { readonly workflow: string; readonly agent: string } | undefined;
  readonly lastUsed: string | undefined;
}

export interface Resolution {
  readonly state: "LOCKED_DISABLED" | "LOCKED_INCOMPATIBLE" | "KEPT" | "REPLACED" | "NONE_COMPATIBLE";
  /** Set exactly when a task can be started. */
  readonly selected: string | undefined;
  readonly compatible: readonly string[];
  readonly message: string;
  /** Whether credentials on the executor are all that is lacking. */
  readonly needsCredentials: boolean;
}

/** A group's instance that comes nearest to the work, and what lastingly keeps it from it. */
interface Nearest {
  readonly agent: Agent;
  readonly obstacles: readonly Obstacle[];
}

function lacksOnly({ obstacles }: Nearest, kind: ObstacleKind): boolean {
  return obstacles.length > 0 && obstacles.every((obstacle) => obstacle.kind === kind);
}

function distanceOf(fit: Nearest): number {
  return (fit.agent.disabled ? 1_000 : 0) + (lacksOnly(fit, "MISSING_CREDENTIALS") ? 0.5 : fit.obstacles.length);
}

function isNearer(a: Nearest, b: Nearest | undefined): boolean {
  return (
    !b ||
    (distanceOf(a) - distanceOf(b) ||
      compareText(a.agent.group, b.agent.group) ||
      compareText(a.agent.name, b.agent.name)) < 0
  );
}

function why(fit: Nearest | undefined, inquiry: Inquiry): string {
  if (!fit) return "it does not exist";
  return listOf(fit.obstacles.map((obstacle) => describeObstacle(obstacle, fit.agent, inquiry).detail));
}

function where({ route }: Inquiry): string {
  return route.executor === undefined ? "" : ` on executor ${route.executor}`;
}

type Verdict = Omit<Resolution, "compatible">;

function blocked(state: Resolution["state"], message: string, needsCredentials = false): Verdict {
  return { state, selected: undefined, message, needsCredentials };
}

function kept(selected: string): Verdict {
  return { state: "KEPT", selected, message: "", needsCredentials: false };
}

function underLock(
  { workflow, agent }: NonNullable<Form["lock"]>,
  fit: Nearest | undefined,
  inquiry: Inquiry,
): Verdict {
  if (!fit && inquiry.route.restricted)
    return blocked(
      "LOCKED_INCOMPATIBLE",
      `Workflow ${workflow} is locked to an agent that you cannot use${where(inquiry)}.`,
    );
  const locked = `Workflow ${workflow} is locked to agent ${agent}`;
  if (fit?.agent.disabled) return blocked("LOCKED_DISABLED", `${locked}, which is disabled.`);
  if (fit?.obstacles.length === 0) return kept(agent);
  const message = `${locked}, which cannot run this${where(inquiry)}: ${why(fit, inquiry)}.`;
  return blocked("LOCKED_INCOMPATIBLE", message, fit && lacksOnly(fit, "MISSING_CREDENTIALS"));
}

function noneCompatible(fits: readonly Nearest[], inquiry: Inquiry): Verdict {
  const none = `No agent can run this${where(inquiry)}`;
  const [first, ...others] = fits;
  if (!first)
    return blocked(
      "NONE_COMPATIBLE",
      `${none}: ${inquiry.route.restricted ? "no rule opens any to you" : "there are none"}.`,
    );
  if (fits.every(({ agent }) => agent.disabled)) return blocked("NONE_COMPATIBLE", `${none}: all are disabled.`);
  const nearest = others.reduce((best, next) => (isNearer(next, best) ? next : best), first);
  const message = `${none}. The nearest is ${nearest.agent.group}, but ${why(nearest, inquiry)}.`;
  return blocked("NONE_COMPATIBLE", message, lacksOnly(nearest, "MISSING_CREDENTIALS"));
}

function unlocked(
  form: Form,
  fits: ReadonlyMap<string, Nearest>,
  compatible: readonly string[],
  inquiry: Inquiry,
): Verdict {
  const { current } = form;
  if (current !== undefined && compatible.includes(current)) return kept(current);
  const { fleet } = inquiry;
  const byDefault = fleet.get("setting", "default_agent")?.value ?? "";
  const fallbacks = [
    [form.lastUsed, "the agent that you used last"],
    [fleet.agents.byName.get(byDefault)?.group ?? byDefault, "the default agent"],
    [compatible[0], "the first compatible agent"],
  ];
  const [selected, which] = fallbacks.find(([name]) => name !== undefined && compatible.includes(name)) ?? [];
  if (selected === undefined) return noneCompatible([...fits.values()], inquiry);
  const message =
    current === undefined
      ? `Selected ${selected}, ${which}.`
      : `Switched from ${current} to ${selected}, ${which}. ${current} cannot run this${where(inquiry)}: ${why(fits.get(current), inquiry)}.`;
  return { state: "REPLACED", selected, message, needsCredentials: false };
}

/** Which agent a task form should show. It asks the gates that Dispatch will, leaving out load and liveness. */
export function* resolveAgent(inquiry: Inquiry, form: Form): Sliced<Resolution> {
  const fits = new Map<string, Nearest>();
  const compatible: string[] = [];
  yield* everyAgent(inquiry, (agent, { obstacles }) => {
    const fit = { agent, obstacles: obstacles.filter((obstacle) => !isTemporary(obstacle)) };
    const best = fits.get(agent.group);
    if (fit.obstacles.length === 0 && best?.obstacles.length !== 0) compatible.push(agent.group);
    if (isNearer(fit, best)) fits.set(agent.group, fit);
  });
  compatible.sort();
  yield;
  const { lock } = form;
  const verdict = lock ? underLock(lock, fits.get(lock.agent), inquiry) : unlocked(form, fits, compatible, inquiry);
  return { ...verdict, compatible };
}
