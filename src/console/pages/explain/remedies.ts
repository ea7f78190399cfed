// What the console can do about each thing that Explain suggests.
import { canonical } from "../../../core/capability/normalise.js";
import { unwrap } from "../../../core/routing/wrapping.js";
import type { Candidate, Obstacle, ObstacleKind, Route, Suggestion } from "../../../gen/caproute/v1/routing_pb.js";
import { entriesOf, lineOf } from "../../data/entries.js";
import { hrefOf, type Query } from "../../data/place.js";
import type { Question } from "./question.js";

export type Fix = { readonly label: string } & (
  | { readonly by: "form" | "page"; readonly href: string }
  | { readonly by: "question"; change(question: Question): Partial<Question> }
  | { readonly by: "switch"; readonly name: string; readonly which: "disabled" | "draining" }
  | { readonly by: "readmitting"; readonly name: string }
  // No operator can do it from here, and the label says who can.
  | { readonly by: "others" }
);

export interface Case {
  readonly route: Route;
  readonly preference: string;
  readonly candidate: Candidate;
  /** It registers itself, so nothing of it can be edited here. */
  readonly inCode?: boolean;
}

function form(label: string, path: readonly string[], query: Query): Fix {
  return { by: "form", label, href: hrefOf(path, query) };
}

function newAgent({ requiredCapabilities, forTask }: Route, name = ""): Fix {
  return form("Add an agent for this work", ["agents"], {
    new: "1",
    "new.name": name,
    "new.capabilities": requiredCapabilities,
    "new.acceptsTasks": forTask ? "true" : "",
  });
}

function inEditor(label: string, { route, candidate: { agent }, inCode }: Case, add?: readonly string[]): Fix[] {
  if (!inCode) return [form(label, ["agents", agent], { edit: agent, add })];
  return [{ by: "others", label: `${agent} registers itself, so this is changed in its code.` }, newAgent(route)];
}

function whereItRuns(_: Obstacle, { route, candidate: { agent } }: Case): Fix[] {
  return [
    { by: "others", label: `This is mended where ${agent} runs. The answer here then follows.` },
    newAgent(route),
  ];
}

function lift(which: "disabled" | "draining", { detail }: Obstacle, { candidate: { agent, group } }: Case): Fix[] {
  return [{ by: "switch", label: which, which, name: detail.endsWith(` group ${group}`) ? group : agent }];
}

/** The contract has the rule and the principal, who may be a delegating agent, only in the obstacle's words. */
function authorize({ detail, capability }: Obstacle, { route, candidate }: Case): Fix[] {
  const { group, obstacles } = candidate;
  const rule = /^rule (.+?) forbids /.exec(detail)?.[1];
  if (rule) return [form(`Edit rule ${rule}`, ["settings", "rules"], { edit: rule })];
  const principal = /^no rule allows (.+?) to use /.exec(detail)?.[1];
  if (principal) {
    const lacking = obstacles.filter((each) => each.detail.startsWith(`no rule allows ${principal} to use `));
    return [
      form(`Add a rule for ${principal === "*" ? "this work" : principal}`, ["settings", "rules"], {
        new: "1",
        // A workload's route is for anyone, which is for the admin to choose.
        "new.principals": principal === "*" ? "" : principal,
        "new.capabilities": lacking.map((each) => each.capability),
        "new.groups": group,
      }),
    ];
  }
  if (!detail.startsWith("the delegation scope")) return [];
  return [
    { by: "others", label: `Only whoever takes the parent lease can put ${capability} in its scope.` },
    {
      by: "question",
      label: "Ask without the parent",
      change: () => ({ parentLeaseId: "", principal: route.principal }),
    },
  ];
}

function include(_: Obstacle, { route, candidate: { agent, group } }: Case): Fix[] {
  const names = route.excludedAgents.filter((name) => name === agent || name === group);
  const excludedAgents = lineOf(route.excludedAgents.filter((name) => !names.includes(name)));
  return [{ by: "question", label: `Stop excluding ${names.join(" and ")}`, change: () => ({ excludedAgents }) }];
}

/** A kind that is added to the contract does not compile until it has its fix. */
export const REMEDIES: Record<Exclude<keyof typeof ObstacleKind, "UNSPECIFIED">, (it: Obstacle, of: Case) => Fix[]> = {
  NOT_DECLARED(_, of) {
    const { agent, matchedCapabilities } = of.candidate;
    const missing = of.route.requiredCapabilities.filter((_, at) => !matchedCapabilities[at]);
    return inEditor(`Add ${missing.length > 1 ? "them" : "it"} to ${agent}`, of, missing);
  },
  NOT_AUTHORIZED: authorize,
  IN_DELEGATION_CHAIN: (_, { route }) => [newAgent(route)],
  MISSING_CREDENTIALS: (_, { route: { executor } }) => [
    form(`Edit executor ${executor}`, ["settings", "executors"], { edit: executor }),
  ],
  TAKES_NO_TASKS: (_, of) => inEditor(`Let ${of.candidate.agent} accept tasks`, of),
  EXCLUDED: include,
  DISABLED: (it, of) => lift("disabled", it, of),
  DRAINING: (it, of) => (it.detail.startsWith("an operator") ? lift("draining", it, of) : whereItRuns(it, of)),
  OFFLINE: whereItRuns,
  STREAM_CLOSED: whereItRuns,
  CAPABILITY_DOWN: whereItRuns,
  EJECTED: (_, { candidate: { agent } }) => [{ by: "readmitting", label: "Readmit", name: agent }],
  AT_CAPACITY: (_, of) => [
    ...inEditor(`Raise the capacity of ${of.candidate.agent}`, of),
    {
      by: "page",
      label: "See what holds its slots",
      href: hrefOf(["activity", "leases"], { agent: of.candidate.agent, state: "ACTIVE" }),
    },
  ],
  OVER_QUOTA: ({ quota }) => [form(`Edit quota ${quota}`, ["policy", "quotas"], { edit: quota })],
  TIER_NOT_REACHED: (_, { preference }) => [
    form(`Edit preference ${preference}`, ["policy", "preferences"], { edit: preference }),
  ],
};

function replacing(label: string, requirement: string, names: readonly string[]): Fix {
  function change({ requiredCapabilities }: Question): Partial<Question> {
    const entries = entriesOf(requiredCapabilities).flatMap((it) => (canonical(it) === requirement ? names : it));
    return { requiredCapabilities: lineOf(entries) };
  }
  return { by: "question", label, change };
}

/** The cost that would fit is only in the suggestion's words. A count of leases cannot be cut. */
function cheaper(message: string): Fix[] {
  return [...message.matchAll(/cut the cost to ([\d.]+) (?!leases?,)([^\s,]+),/g)].map(([, amount, unit]) => ({
    by: "question",
    label: `Ask with ${amount} ${unit}`,
    change: ({ costs }) => ({
      costs: lineOf([...entriesOf(costs).filter((it) => !canonical(it).startsWith(`${unit}=`)), `${unit}=${amount}`]),
    }),
  }));
}

/** The fixes that a suggestion holds besides those for its agent's obstacles. */
export function ownFixes({ message, agent, requirement, respelled }: Suggestion, route: Route): Fix[] {
  if (respelled) return [replacing(`Use ${respelled}`, requirement, [respelled])];
  if (requirement) return [replacing("Ask for them separately", requirement, unwrap(requirement))];
  if (agent) return cheaper(message);
  return [newAgent(route, route.agent)];
}
