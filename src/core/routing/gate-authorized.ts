import { matchesAny } from "../capability/match.js";
import type { Agent } from "../fleet/agent.js";
import { ANYONE } from "../fleet/policy.js";
import { listOf } from "../words.js";
import { are, type Finding, type Gate, type Lacking, type ObstacleWords, say, when } from "./check.js";
import { groupWords, type Inquiry, type Lack, principalsWords, principalWords, unlessHidden } from "./inquiry.js";

/** Where the rules or a delegation scope forbid the work through a group. */
export function missingAuthority(group: string, inquiry: Inquiry): readonly Lack[] {
  if (inquiry.authority?.group !== group) inquiry.authority = { group, findings: findMissing(group, inquiry) };
  return inquiry.authority.findings;
}

function findMissing(group: string, { fleet, route, principals }: Inquiry): Lack[] {
  const findings: Lack[] = [];
  for (const capability of route.requirements) {
    for (const principal of principals) {
      const rule = fleet.policy.decidingRule(principal, capability, group);
      if (rule?.effect !== "ALLOW") findings.push({ capability, principal, rule: rule?.name });
    }
    for (const hop of route.chain ?? [])
      if (hop.scope && !matchesAny(hop.scope, capability)) findings.push({ capability, scopeOf: hop.group });
  }
  return findings;
}

function lackOfAuthority(finding: Finding, { group }: Agent, inquiry: Inquiry): ObstacleWords {
  const { capability, rule } = finding;
  const principal = principalWords(finding.principal ?? "", inquiry);
  const scopeOf = finding.scopeOf && groupWords(finding.scopeOf, inquiry);
  if (scopeOf !== undefined)
    return say(
      `the delegation scope of ${scopeOf} leaves out ${capability}`,
      `lease ${scopeOf} with a delegation scope that covers ${capability}`,
      { scopeGroup: unlessHidden(scopeOf) },
    );
  const use = `${principal} to use ${capability} through ${group}`;
  const lacking = { principal: unlessHidden(principal) };
  if (rule === undefined) return say(`no rule allows ${use}`, `add a rule that allows ${use}`, lacking);
  // A rule's name can tell of groups that the caller may not know.
  const named = inquiry.route.restricted ? "" : rule;
  const which = named ? `rule ${named}` : "a DENY rule";
  return say(`${which} forbids ${use}`, `narrow ${which}, which forbids ${use}`, { ...lacking, rule: named });
}

function unauthorized(inquiry: Inquiry, { principals, scopes }: Lacking): string {
  if (principals.has(ANYONE)) return "not authorized (no rule allows it for any principal)";
  const parts: string[] = [];
  if (principals.size > 0) parts.push(`for ${listOf(principalsWords(principals, inquiry).sort(), "or")}`);
  const scoped = new Set(Array.from(scopes, (group) => groupWords(group, inquiry)));
  if (scoped.size > 0) parts.push(`under the delegation scope of ${listOf([...scoped].sort(), "or")}`);
  return `not authorized ${parts.join(" or ")}`;
}

export const AUTHORIZED = {
  NOT_AUTHORIZED: {
    temporary: false,
    find: ({ group }, inquiry) => missingAuthority(group, inquiry),
    explain: lackOfAuthority,
    summarise: (inquiry, lacking) => are(unauthorized(inquiry, lacking)),
  },
  IN_DELEGATION_CHAIN: {
    temporary: false,
    find: (agent, { route }) => when(route.chain?.some((hop) => hop.group === agent.group)),
    explain: (_, { name, group }) =>
      say(`${group} is already in the delegation chain`, `add an agent like ${name} in another group`),
    summarise: () => are("already in the delegation chain"),
  },
} satisfies Gate;
