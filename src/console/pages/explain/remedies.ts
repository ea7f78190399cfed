// What the console can do about each thing that Explain suggests.
import { unwrap } from "../../../core/routing/wrapping.js";
import type { Candidate, Obstacle, ObstacleKind, Route, Suggestion } from "../../../gen/caproute/v1/routing_pb.js";
import { hrefOf, type Query } from "../../data/place.js";

export type Fix = { readonly label: string } & (
  | { readonly by: "form" | "page"; readonly href: string }
  | { readonly by: "question"; readonly change: Partial<Route> }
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

function asking(label: string, change: Partial<Route>): Fix {
  return { by: "question", label, change };
}

function newAgent({ requiredCapabilities, forTask, agent }: Route): Fix {
  return form("Add an agent for this work", ["agents"], {
    new: "1",
    "new.name": agent,
    "new.capabilities": requiredCapabilities,
    "new.acceptsTasks": forTask ? "true" : "",
  });
}

/** A new agent would get no work that is pinned to another. */
function anotherAgent(route: Route): Fix {
  return route.agent ? asking("Ask without the pin", { agent: "" }) : newAgent(route);
}

function inEditor(label: string, { route, candidate: { agent }, inCode }: Case, values: Query): Fix[] {
  if (!inCode) return [form(label, ["agents", agent], values)];
  return [{ by: "others", label: `${agent} registers itself, so this is changed in its code.` }, anotherAgent(route)];
}

function whereItRuns(_: Obstacle, { route, candidate: { agent } }: Case): Fix[] {
  return [
    { by: "others", label: `This is mended where ${agent} runs. The answer here then follows.` },
    anotherAgent(route),
  ];
}

function lift(which: "disabled" | "draining", it: Obstacle, of: Case): Fix[] {
  return it.switchName ? [{ by: "switch", label: which, which, name: it.switchName }] : whereItRuns(it, of);
}

function newRule(principal: string, { group, obstacles }: Candidate): Fix {
  const lacking = obstacles.filter((it) => it.principal === principal && it.rule === undefined);
  // A workload's route is for anyone, and it is for the admin to choose whom.
  const named = principal === "*" ? "" : principal;
  return form(`Add a rule for ${named || "this work"}`, ["settings", "rules"], {
    new: "1",
    "new.name": named && `${named}-through-${group}`,
    "new.principals": named,
    "new.capabilities": lacking.map(({ capability }) => capability),
    "new.groups": group,
  });
}

function authorize({ rule, principal, scopeGroup, capability }: Obstacle, { route, candidate }: Case): Fix[] {
  if (rule !== undefined) return rule ? [form(`Edit rule ${rule}`, ["settings", "rules"], { edit: rule })] : [];
  if (scopeGroup === undefined) return principal ? [newRule(principal, candidate)] : [];
  const lease = scopeGroup ? `the lease of ${scopeGroup}` : "that lease";
  return [
    { by: "others", label: `Only whoever takes ${lease} can put ${capability} in its scope.` },
    asking("Ask without the parent", {
      parentLeaseId: "",
      chain: [],
      principal: route.principal,
      executor: route.executor,
    }),
  ];
}

function include(_: Obstacle, { route, candidate: { agent, group } }: Case): Fix[] {
  const names = route.excludedAgents.filter((name) => name === agent || name === group);
  const excludedAgents = route.excludedAgents.filter((name) => !names.includes(name));
  return names.length > 0 ? [asking(`Stop excluding ${names.join(" and ")}`, { excludedAgents })] : [];
}

function makeRoom({ quota, neededLimit, fittingCosts }: Obstacle, { route }: Case): Fix[] {
  return [
    ...Object.entries(fittingCosts).map(([unit, amount]) =>
      asking(`Ask with ${amount} ${unit}`, { costs: { ...route.costs, [unit]: amount } }),
    ),
    form(`Edit quota ${quota}`, ["policy", "quotas"], { edit: quota, "with.limit": neededLimit?.toString() }),
  ];
}

/** A kind that is added to the contract does not compile until it has its fix. */
export const REMEDIES: Record<Exclude<keyof typeof ObstacleKind, "UNSPECIFIED">, (it: Obstacle, of: Case) => Fix[]> = {
  NOT_DECLARED(_, of) {
    const { agent, matchedCapabilities } = of.candidate;
    const missing = of.route.requiredCapabilities.filter((_, at) => !matchedCapabilities[at]);
    return inEditor(`Add ${missing.length > 1 ? "them" : "it"} to ${agent}`, of, { "with.capabilities": missing });
  },
  NOT_AUTHORIZED: authorize,
  IN_DELEGATION_CHAIN: (_, { route }) => [anotherAgent(route)],
  MISSING_CREDENTIALS: ({ credentials }, { route: { executor } }) => [
    form(`Edit executor ${executor}`, ["settings", "executors"], {
      edit: executor,
      "with.credentials": credentials[0],
    }),
  ],
  TAKES_NO_TASKS: (_, of) => inEditor(`Let ${of.candidate.agent} accept tasks`, of, { "with.acceptsTasks": "true" }),
  EXCLUDED: include,
  DISABLED: (it, of) => lift("disabled", it, of),
  DRAINING: (it, of) => lift("draining", it, of),
  OFFLINE: whereItRuns,
  STREAM_CLOSED: whereItRuns,
  CAPABILITY_DOWN: whereItRuns,
  EJECTED: (_, { candidate: { agent } }) => [{ by: "readmitting", label: "Readmit", name: agent }],
  AT_CAPACITY: (it, of) => [
    ...(it.neededLimit === undefined
      ? whereItRuns(it, of)
      : inEditor(`Raise the capacity of ${of.candidate.agent}`, of, { "with.capacity": String(it.neededLimit) })),
    {
      by: "page",
      label: "See what holds its slots",
      href: hrefOf(["activity", "leases"], { agent: of.candidate.agent, state: "ACTIVE" }),
    },
  ],
  OVER_QUOTA: makeRoom,
  TIER_NOT_REACHED: ({ awaitedTier }, { preference }) => [
    form(`Edit preference ${preference}`, ["policy", "preferences"], {
      edit: preference,
      [`with.tiers.${awaitedTier - 1}.spillAfter`]: "0s",
    }),
  ],
};

/** The fixes that a suggestion holds besides those for its agent's obstacles. */
export function ownFixes({ agent, requirement, respelled }: Suggestion, route: Route): Fix[] {
  if (!requirement) return agent ? [] : [newAgent(route)];
  const names = respelled ? [respelled] : unwrap(requirement);
  const requiredCapabilities = route.requiredCapabilities.flatMap((it) => (it === requirement ? names : it));
  return [asking(respelled ? `Use ${respelled}` : "Ask for them separately", { requiredCapabilities })];
}
