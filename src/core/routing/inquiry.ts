import type { Pattern } from "../capability/pattern-index.js";
import type { Agent } from "../fleet/agent.js";
import type { Fleet } from "../fleet/fleet.js";
import { holderCount, Pool } from "../fleet/pool.js";
import type { Preference } from "../fleet/preference.js";
import type { Quota } from "../fleet/quota.js";
import type { AllowanceKey } from "../fleet/rows/policy.js";
import type { Route } from "../fleet/rows/request.js";
import { signatureOf } from "../fleet/signature.js";
import { profileOf, type Standpoint } from "../fleet/standpoint.js";

const FEW_PATTERNS = 16;

export interface Need {
  readonly requirement: string;
  /** Every declared pattern that matches it, the best first. */
  readonly patterns: readonly Pattern<Pool>[];
  /** Their places by their texts, once they have proved too many to go through for each agent. */
  places?: ReadonlyMap<string, number>;
}

/** One use that the work has no authority for. */
export interface Lack {
  readonly capability: string;
  /** Whose authority is lacking. */
  readonly principal?: string;
  /** The DENY rule that matched. */
  readonly rule?: string;
  /** The group whose delegation scope leaves the capability out. */
  readonly scopeOf?: string;
}

/** An allowance that has no room for the work. */
export interface Shortfall extends AllowanceKey {
  readonly quota: Quota;
  /** These three are in millionths. */
  readonly cost: number;
  readonly used: number;
  readonly reserved: number;
  /** When time alone will have made room, if it will. */
  readonly roomTime: number | undefined;
  /** Whether it can be otherwise for an agent that is alike. */
  readonly isOwn: boolean;
}

/** A route, looked up in a fleet: all that the gates and the ranking read. */
export interface Inquiry {
  readonly fleet: Fleet;
  readonly route: Route;
  readonly needs: readonly Need[];
  /** Everyone whose authority the work needs: its principal, then each delegating agent. */
  readonly principals: readonly string[];
  readonly standpoint: Standpoint;
  /** Those that cover the work on some group, the narrowest first. */
  readonly quotas: readonly Quota[];
  readonly preference: Preference | undefined;
  /** The assignee that asks about someone else's work, and may know of fewer groups than the work can use. */
  readonly reader?: string;
  // The rest is worked out when something needs it.
  signature?: string;
  /** What it lacks for the group last asked about, since a group's instances are mostly asked about together. */
  authority?: { readonly group: string; readonly findings: readonly Lack[] };
  /** The tier that the work still waits for. Infinity if there is none. */
  heldAt?: number;
  /** The allowances that were all that kept it from an agent, by their ids. */
  shortfalls?: Map<string, Shortfall>;
}

export function principalOfGroup(group: string): string {
  return `agent:${group}`;
}

/** Empty text if it is no agent's principal. */
export function groupOfPrincipal(principal = ""): string {
  return principal.startsWith("agent:") ? principal.slice("agent:".length) : "";
}

export function inquire(fleet: Fleet, route: Route, standpoint: Standpoint = {}): Inquiry {
  const needs = route.requirements.map((requirement) => ({ requirement, patterns: fleet.index.match(requirement) }));
  const principals = [route.principal];
  if (route.chain) for (const hop of route.chain) principals.push(principalOfGroup(hop.group));
  const [quotas, preference] = [fleet.quotas.covering(route), fleet.preferences.applyingTo(route)];
  return { fleet, route, needs, principals, standpoint, quotas, preference };
}

/** Equal for work that the same agents fit and that is refused in the same words, the use of quotas aside. */
export function signatureIn(inquiry: Inquiry): string {
  const { fleet, route, standpoint, quotas, preference } = inquiry;
  inquiry.signature ??= signatureOf(route) + profileOf(fleet, route, standpoint, quotas, preference);
  return inquiry.signature;
}

export function bestPattern(agent: Agent, need: Need): Pattern<Pool> | undefined {
  const { patterns } = need;
  if (patterns.length > FEW_PATTERNS + agent.patternCount) {
    need.places ??= new Map(patterns.map(({ text }, at) => [text, at]));
    let best = patterns.length;
    for (const text of agent.row.capabilities) best = Math.min(best, need.places.get(text) ?? best);
    return patterns[best];
  }
  for (const pattern of patterns) if (pattern.value.has(agent)) return pattern;
  return undefined;
}

/** The agent's best pattern for each requirement, or empty text where it has none. */
export function matchedPatterns(agent: Agent, { needs }: Inquiry): string[] {
  return needs.map((need) => bestPattern(agent, need)?.text ?? "");
}

export function specificity(agent: Agent, { needs }: Inquiry): number {
  let sum = 0;
  for (const need of needs) sum += bestPattern(agent, need)?.specificity ?? 0;
  return sum;
}

/** The agents that the pin leaves in the running, or undefined if there is no pin. */
export function pinned({ fleet, route }: Inquiry): Pool | undefined {
  return route.pin === undefined ? undefined : (fleet.agents.named(route.pin) ?? new Pool());
}

/** Pools that hold every agent that could take the work, and perhaps others. */
export function poolsFor(inquiry: Inquiry): Pool[] {
  const pin = pinned(inquiry);
  if (pin) return [pin];
  const scarcest = inquiry.needs.reduce((a, b) => (holderCount(b.patterns) < holderCount(a.patterns) ? b : a));
  return scarcest.patterns.map(({ value }) => value);
}

/** Whether an agent may know of the group: its own, or one that the rules open to it. */
export function knowsOf({ policy }: Fleet, agentPrincipal: string, group: string): boolean {
  return agentPrincipal === principalOfGroup(group) || policy.opens(agentPrincipal, group);
}

/** Whether whoever asks may know of the group. */
export function isVisible(group: string, { fleet, route, principals, reader }: Inquiry): boolean {
  if (reader !== undefined && !knowsOf(fleet, reader, group)) return false;
  return !route.restricted || principals.every((principal) => fleet.policy.opens(principal, group));
}

/** Whether the agent that asks, or whoever else reads, must not learn of this group in the delegation chain. */
function isHiddenAbove(group: string, { fleet, route, reader }: Inquiry): boolean {
  const asker = route.restricted && route.chain?.at(-1)?.group;
  const readers = [asker && principalOfGroup(asker), reader];
  return readers.some((principal) => principal !== undefined && !knowsOf(fleet, principal, group));
}

const HIDDEN = "an agent above";

/** What a reason calls a group of the delegation chain. */
export function groupWords(group: string, inquiry: Inquiry): string {
  return isHiddenAbove(group, inquiry) ? HIDDEN : group;
}

/** What a reason calls one of those whose authority the work needs. */
export function principalWords(principal: string, inquiry: Inquiry): string {
  const hop = inquiry.route.chain?.find(({ group }) => principalOfGroup(group) === principal);
  return hop && isHiddenAbove(hop.group, inquiry) ? HIDDEN : principal;
}

/** What a field holds for a name that a reason calls by these words. */
export const unlessHidden = (words: string): string => (words === HIDDEN ? "" : words);

export function principalsWords(principals: Iterable<string>, inquiry: Inquiry): string[] {
  return [...new Set(Array.from(principals, (principal) => principalWords(principal, inquiry)))];
}
