import type { MessageInitShape } from "@bufbuild/protobuf";
import { Effect, type RuleSchema } from "../src/gen/caproute/v1/policy_pb.js";
import type { Work } from "./lease-cycle.js";
import { requirementSets, TEAMS } from "./workload.js";

type Rule = MessageInitShape<typeof RuleSchema>;

const USERS_PER_TEAM = 4;
const DEPARTMENTS = 20;
const SETS_PER_TEAM = 4;

export const PRINCIPAL_COUNT = TEAMS * USERS_PER_TEAM;

const teamName = (team: number): string => `user:dept-${team % DEPARTMENTS}/team-${team}`;

function series(count: number, kind: string, effect: Effect, listsOf: (n: number) => string[][]): Rule[] {
  return Array.from({ length: count }, (_, n) => {
    const [principals, capabilities, groups] = listsOf(n);
    return { name: `${kind}-${n}`, effect, principals, capabilities, groups };
  });
}

/** 1,000 rules, 180 of them DENY. About 30 match each principal, and the denials close some of a request's agents. */
export function realisticRules(): Rule[] {
  return [
    ...series(TEAMS, "team", Effect.ALLOW, (n) => [
      [`${teamName(n)}/*`, `service:team-${n}-ci`],
      [`action:team-${n}-*`, `tool:service-${n}/*`],
      ["agent-*"],
    ]),
    ...series(DEPARTMENTS, "department", Effect.ALLOW, (n) => [
      [`user:dept-${n}/*`],
      ["job:*", "report:*-region-*"],
      ["*"],
    ]),
    ...series(200, "person", Effect.ALLOW, (n) => [
      [`${teamName(n)}/member-${n % USERS_PER_TEAM}`],
      [`job:shard-${n}`, `skill:own-${n}`],
      [`agent-${n}`, `agent-${n + 1009}`],
    ]),
    ...series(90, "delegation", Effect.ALLOW, (n) => [[`agent:agent-${n}*`], [`action:review-${n}`], ["agent-*"]]),
    ...series(10, "everyone", Effect.ALLOW, (n) => [["*"], [`tool:shared/operation-${n}*`], ["*"]]),
    ...series(160, "reserved", Effect.DENY, (n) => [
      [`user:dept-${n % DEPARTMENTS}/*`],
      ["job:*", "report:sales-*", "action:*-deploy"],
      [`agent-${n + 100}*`],
    ]),
    ...series(10, "quarantine", Effect.DENY, (n) => [["*"], ["*"], [`agent-9${n}*7`]]),
    ...series(10, "newcomers", Effect.DENY, (n) => [["user:*/member-3"], [`tool:*/delete-${n}*`], ["*"]]),
  ];
}

/** 8,000 requests: each member of a team asks for each of its team's requirement sets. */
export function requestsOfPrincipals(): Work[] {
  return Array.from({ length: USERS_PER_TEAM }, (_, member) =>
    requirementSets().map((requiredCapabilities, at) => ({
      principal: `${teamName(Math.floor(at / SETS_PER_TEAM))}/member-${member}`,
      requiredCapabilities,
    })),
  ).flat();
}
