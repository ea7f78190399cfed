import { ANYONE } from "../fleet/policy.js";
import { countOf, listOf } from "../words.js";
import { GATE_OF, type Obstacle, type ObstacleKind } from "./gates.js";
import { groupWords, type Inquiry, principalsWords } from "./inquiry.js";

/** Agents by their first obstacle. Those neither counted nor hidden do not declare the work. */
export class Tally {
  readonly byKind = new Map<ObstacleKind, number>();
  /** Whose authority was lacking, and whose scope. */
  readonly principals = new Set<string>();
  readonly scopes = new Set<string>();

  constructor(
    readonly total: number,
    readonly hidden: number,
  ) {
    this.byKind.set("NOT_DECLARED", total - hidden);
  }

  count([first]: readonly Obstacle[]): void {
    if (!first) throw new Error("an agent with no obstacle was refused");
    this.byKind.set("NOT_DECLARED", (this.byKind.get("NOT_DECLARED") ?? 0) - 1);
    this.byKind.set(first.kind, (this.byKind.get(first.kind) ?? 0) + 1);
    if (first.principal !== undefined) this.principals.add(first.principal);
    if (first.scopeOf !== undefined) this.scopes.add(first.scopeOf);
  }
}

function unauthorized({ principals, scopes }: Tally, inquiry: Inquiry): string {
  if (principals.has(ANYONE)) return "not authorized (no rule allows it for any principal)";
  const parts: string[] = [];
  if (principals.size > 0) parts.push(`for ${listOf(principalsWords(principals, inquiry).sort(), "or")}`);
  const scoped = new Set(Array.from(scopes, (group) => groupWords(group, inquiry)));
  if (scoped.size > 0) parts.push(`under the delegation scope of ${listOf([...scoped].sort(), "or")}`);
  return `not authorized ${parts.join(" or ")}`;
}

/** The predicate for one agent, and for several. */
function predicates(kind: ObstacleKind, tally: Tally, inquiry: Inquiry): [string, string] {
  const { route } = inquiry;
  const single = route.requirements.length === 1;
  const are = (state: string): [string, string] => [`is ${state}`, `are ${state}`];
  const doNot = (act: string): [string, string] => [`does not ${act}`, `do not ${act}`];
  switch (kind) {
    case "NOT_DECLARED":
      return doNot(single ? "declare it" : "declare them all");
    case "NOT_AUTHORIZED":
      return are(unauthorized(tally, inquiry));
    case "IN_DELEGATION_CHAIN":
      return are("already in the delegation chain");
    case "MISSING_CREDENTIALS":
      return doNot(`have credentials on executor ${route.executor}`);
    case "TAKES_NO_TASKS":
      return doNot("accept tasks");
    case "STREAM_CLOSED":
      return ["has closed its assignment stream", "have closed their assignment streams"];
    case "CAPABILITY_DOWN":
      return single ? ["reports it down", "report it down"] : ["reports one of them down", "report one of them down"];
    case "AT_CAPACITY":
      return are("at capacity");
    default:
      return are(kind.toLowerCase());
  }
}

function remedies(tally: Tally, undeclared: readonly string[], { fleet, route }: Inquiry): string[] {
  const found: string[] = [];
  if (tally.total === 0 && route.pin === undefined) found.push("Add one with PutAgent or `caproute apply`");
  if (undeclared.length > 0 && route.requirements.length > 1 && tally.total > tally.hidden)
    found.push(
      `${route.pin === undefined && tally.hidden === 0 ? "No agent" : "None open to this request"} declares ${listOf(undeclared, "or")}`,
    );
  if (fleet.policy.rules.size === 0)
    found.push("The namespace has no rule, so nothing is allowed: add one with PutRule, or set allow_all on it");
  return found;
}

/** Names what is missing, and counts the agents by their first obstacle. The counts add up. */
export function refusalReason(tally: Tally, undeclared: readonly string[], inquiry: Inquiry): string {
  const { requirements, pin } = inquiry.route;
  const counts = (Object.keys(GATE_OF) as ObstacleKind[]).flatMap((kind) => {
    const count = tally.byKind.get(kind) ?? 0;
    return count === 0 ? [] : [countOf(count, ...predicates(kind, tally, inquiry))];
  });
  if (tally.hidden > 0)
    counts.push(
      `${countOf(tally.hidden, "is", "are")} not open to ${listOf(principalsWords(inquiry.principals, inquiry))}`,
    );
  if (tally.total === 0) counts.push(pin === undefined ? "the namespace has no agents" : "there is no such agent");
  const work = `${listOf(requirements)}${pin === undefined ? "" : ` (pinned to ${pin})`}`;
  const headline = `0 of ${countOf(tally.total, "agent")} can take ${work}: ${counts.join(", ")}`;
  return [headline, ...remedies(tally, undeclared, inquiry)].join(". ");
}
