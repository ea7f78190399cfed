import type { Quota } from "../fleet/quota.js";
import { countOf, listOf } from "../words.js";
import type { Lacking } from "./check.js";
import { CHECKS, type Obstacle, type ObstacleKind } from "./gates.js";
import { type Inquiry, principalsWords } from "./inquiry.js";

/** Agents by their first obstacle. Those neither counted nor hidden do not declare the work. */
export class Tally implements Lacking {
  readonly byKind = new Map<ObstacleKind, number>();
  readonly principals = new Set<string>();
  readonly scopes = new Set<string>();
  readonly quotas = new Set<Quota>();

  constructor(
    readonly total: number,
    readonly hidden: number,
  ) {
    this.byKind.set("NOT_DECLARED", total - hidden);
  }

  count([first]: readonly Obstacle[], agents: number): void {
    if (!first) throw new Error("an agent with no obstacle was refused");
    this.byKind.set("NOT_DECLARED", (this.byKind.get("NOT_DECLARED") ?? 0) - agents);
    this.byKind.set(first.kind, (this.byKind.get(first.kind) ?? 0) + agents);
    if (first.principal !== undefined) this.principals.add(first.principal);
    if (first.scopeOf !== undefined) this.scopes.add(first.scopeOf);
    if (first.quota) this.quotas.add(first.quota);
  }
}

function remedies(tally: Tally, undeclared: readonly string[], { fleet, route }: Inquiry): string[] {
  const found: string[] = [];
  if (tally.total === 0 && route.pin === undefined) found.push("Add an agent, such as with `caproute agents create`");
  if (undeclared.length > 0 && tally.total > tally.hidden)
    found.push(
      `${route.pin === undefined && tally.hidden === 0 ? "No agent" : "None open to this request"} declares ${listOf(undeclared, "or")}`,
    );
  if (fleet.policy.rules.size === 0)
    found.push(
      "The namespace has no rule, so nothing is allowed: add one, such as with `caproute rules put`, or `caproute namespaces update --allow-all`",
    );
  return found;
}

/** Names what is missing, and counts the agents by their first obstacle. The counts add up. */
export function refusalReason(tally: Tally, undeclared: readonly string[], inquiry: Inquiry): string {
  const { requirements, pin } = inquiry.route;
  const counts = CHECKS.flatMap(({ kind, summarise }) => {
    const count = tally.byKind.get(kind) ?? 0;
    return count === 0 ? [] : [countOf(count, ...summarise(inquiry, tally))];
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
