import type { Agent } from "../fleet/agent.js";
import type { Sliced } from "../slices.js";
import { listOf } from "../words.js";
import { type Candidate, measureFor, nearestFirst } from "./candidates.js";
import { everyAgent } from "./every-agent.js";
import { describeObstacle, isTemporary, obstaclesOf } from "./gates.js";
import type { Inquiry } from "./inquiry.js";

/** What a task form knows, beyond the route. Agents are groups here. */
interface Form {
  readonly current: string | undefined;
  readonly lock: { readonly workflow: string; readonly agent: string } | undefined;
  readonly lastUsed: string | undefined;
}

interface Resolution {
  readonly state: "LOCKED_DISABLED" | "LOCKED_INCOMPATIBLE" | "KEPT" | "REPLACED" | "NONE_COMPATIBLE";
  /** Set exactly when a task can be started. */
  readonly selected: string | undefined;
  readonly compatible: readonly string[];
  readonly message: string;
  /** Whether credentials on the executor are all that is lacking. */
  readonly needsCredentials: boolean;
}

/** How the groups that whoever asks may know of stand to the work. */
interface Groups {
  /** Each one's instance that Explain would list first. */
  readonly nearest: Map<string, Candidate>;
  readonly enabled: Set<string>;
  readonly compatible: Set<string>;
}

function lacksOnlyCredentials(agent: Agent, inquiry: Inquiry): boolean {
  const lasting = obstaclesOf(agent, inquiry).filter((obstacle) => !isTemporary(obstacle));
  return lasting.length > 0 && lasting.every(({ kind }) => kind === "MISSING_CREDENTIALS");
}

function why(agent: Agent | undefined, inquiry: Inquiry): string {
  if (!agent) return "it does not exist";
  return listOf(obstaclesOf(agent, inquiry).map((obstacle) => describeObstacle(obstacle, agent, inquiry).detail));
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

function underLock({ workflow, agent: group }: NonNullable<Form["lock"]>, groups: Groups, inquiry: Inquiry): Verdict {
  if (groups.compatible.has(group)) return kept(group);
  const agent = groups.nearest.get(group)?.agent;
  if (!agent && inquiry.route.restricted)
    return blocked(
      "LOCKED_INCOMPATIBLE",
      `Workflow ${workflow} is locked to an agent that you cannot use${where(inquiry)}.`,
    );
  const locked = `Workflow ${workflow} is locked to agent ${group}`;
  if (agent && !groups.enabled.has(group)) return blocked("LOCKED_DISABLED", `${locked}, which is disabled.`);
  const message = `${locked}, which cannot run this${where(inquiry)}: ${why(agent, inquiry)}.`;
  return blocked("LOCKED_INCOMPATIBLE", message, agent && lacksOnlyCredentials(agent, inquiry));
}

function noneCompatible({ nearest }: Groups, inquiry: Inquiry): Verdict {
  const none = `No agent can run this${where(inquiry)}`;
  if (nearest.size === 0)
    return blocked(
      "NONE_COMPATIBLE",
      `${none}: ${inquiry.route.restricted ? "no rule opens any to you" : "there are none"}.`,
    );
  const { agent } = [...nearest.values()].reduce((best, next) => (nearestFirst(next, best) < 0 ? next : best));
  const message = `${none}. The nearest is ${agent.name}, but ${why(agent, inquiry)}.`;
  return blocked("NONE_COMPATIBLE", message, lacksOnlyCredentials(agent, inquiry));
}

function unlocked(form: Form, groups: Groups, compatible: readonly string[], inquiry: Inquiry): Verdict {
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
  if (selected === undefined) return noneCompatible(groups, inquiry);
  const message =
    current === undefined
      ? `Selected ${selected}, ${which}.`
      : `Switched from ${current} to ${selected}, ${which}. ${current} cannot run this${where(inquiry)}: ${why(groups.nearest.get(current)?.agent, inquiry)}.`;
  return { state: "REPLACED", selected, message, needsCredentials: false };
}

/** Which agent a task form should show. It asks the gates that Dispatch will, leaving out load and liveness. */
export function* resolveAgent(inquiry: Inquiry, form: Form): Sliced<Resolution> {
  const groups: Groups = { nearest: new Map(), enabled: new Set(), compatible: new Set() };
  const measure = measureFor(inquiry);
  yield* everyAgent(inquiry, (agent, fit) => {
    const [candidate, best] = [measure(agent, fit), groups.nearest.get(agent.group)];
    if (!best || nearestFirst(candidate, best) < 0) groups.nearest.set(agent.group, candidate);
    if (!agent.disabled) groups.enabled.add(agent.group);
    if (fit.obstacles.every(isTemporary)) groups.compatible.add(agent.group);
  });
  const compatible = [...groups.compatible].sort();
  yield;
  const verdict = form.lock ? underLock(form.lock, groups, inquiry) : unlocked(form, groups, compatible, inquiry);
  return { ...verdict, compatible };
}
