// A request is put to one agent of each cohort, and not to every agent. So its cost follows the number of kinds of agent.
import type { Agent } from "../fleet/agent.js";
import type { Cohort } from "../fleet/cohort.js";
import { holderCount, Pool } from "../fleet/pool.js";
import type { Sliced } from "../slices.js";
import { bestPattern, groupOfPrincipal, type Inquiry, poolsFor } from "./inquiry.js";

/** Agents that have the same obstacles for a request, their load and their own allowances aside, and match it by the same patterns. */
export interface Alike extends Pick<Cohort, "size" | "open" | "agents" | "walkOpen" | "walkHomes"> {
  /** The first of them by `compareAtRest`. */
  readonly sample: Agent;
}

function alone(agent: Agent): Alike {
  return {
    sample: agent,
    size: 1,
    open: Number(agent.open),
    agents: () => [agent],
    walkOpen: (visit) => agent.open && visit(agent),
    walkHomes: (_key, _wants, visit) => agent.open && visit(agent),
  };
}

function restOf(cohort: Cohort, sample: Agent, taken: readonly Agent[], singles: ReadonlySet<Agent>): Alike {
  return {
    sample,
    size: cohort.size - taken.length,
    open: cohort.open - taken.filter(({ open }) => open).length,
    *agents() {
      for (const agent of cohort.agents()) if (!singles.has(agent)) yield agent;
    },
    walkOpen: (visit) => cohort.walkOpen((agent) => singles.has(agent) || visit(agent)),
    walkHomes: (key, wants, visit) => cohort.walkHomes(key, wants, (agent) => singles.has(agent) || visit(agent)),
  };
}

function declares(agent: Agent, { needs, route: { pin } }: Inquiry): boolean {
  return (pin === undefined || agent.goesBy(pin)) && needs.every((need) => bestPattern(agent, need));
}

/** The agents that a request can tell from their cohorts: those that it names, and the holders of its rare patterns. */
function singledOut({ fleet: { agents }, route, needs, reader }: Inquiry): Set<Agent> {
  const singles = new Set<Agent>();
  const above = route.chain?.map(({ group }) => group) ?? [];
  // These two mostly only rank, but they bear on the tier that work waits for, and on whose demand it is.
  const ranked = [...(route.preferred ?? []), ...(route.avoided ?? [])];
  for (const name of [...(route.excluded ?? []), ...above, ...ranked, groupOfPrincipal(reader)])
    if (!agents.isLarge(name)) for (const agent of agents.named(name)?.agents ?? []) singles.add(agent);
  for (const { patterns } of needs)
    for (const { value } of patterns)
      if (value.size <= agents.few) for (const agent of value.agents) singles.add(agent);
  return singles;
}

/** Where there are few candidates, or a requirement has no pattern that many hold. */
function fewCandidates({ fleet: { agents }, needs }: Inquiry, within: string | undefined): Pool[] | undefined {
  if (within !== undefined && !agents.isLarge(within)) return [agents.named(within) ?? new Pool()];
  const rare = needs.filter(({ patterns }) => patterns.every(({ value }) => value.size <= agents.few));
  if (rare.length === 0) return undefined;
  const scarcest = rare.reduce((a, b) => (holderCount(b.patterns) < holderCount(a.patterns) ? b : a));
  return scarcest.patterns.map(({ value }) => value);
}

function membersOf(pools: readonly Pool[]): Set<Agent> {
  const members = new Set<Agent>();
  for (const pool of pools) for (const agent of pool.agents) members.add(agent);
  return members;
}

/** The agents in the running that declare every requirement, or those of them that go by a name. */
export function alikeIn(inquiry: Inquiry, within = inquiry.route.pin): Alike[] {
  const { fleet, needs } = inquiry;
  const belongs = (agent: Agent): boolean => (within === undefined || agent.goesBy(within)) && declares(agent, inquiry);
  const pools = fewCandidates(inquiry, within);
  const singles = pools ? membersOf(pools) : singledOut(inquiry);
  const found = [...singles].filter(belongs).map(alone);
  if (pools) return found;

  const common = needs.map(({ patterns }) => patterns.filter(({ value }) => value.size > fleet.agents.few));
  const partition = fleet.agents.partitions.of(common);
  const taken = new Map<Cohort | undefined, Agent[]>();
  for (const agent of singles) {
    const cohort = partition.cohortOf(agent);
    if (!taken.get(cohort)?.push(agent)) taken.set(cohort, [agent]);
  }
  for (const cohort of partition.cohorts.values()) {
    const sample = cohort.first(singles);
    if (sample && belongs(sample)) found.push(restOf(cohort, sample, taken.get(cohort) ?? [], singles));
  }
  return found;
}

/** The same, for work that can pause. */
export function alikeInSlices(inquiry: Inquiry): Sliced<Alike[]> {
  return inquiry.fleet.agents.partitions.patiently(() => alikeIn(inquiry));
}

/** Whether any of those agents passes a test that does not depend on load. In a sound fleet, one of the first does. */
export function someAgent(inquiry: Inquiry, test: (agent: Agent) => boolean): boolean {
  let looks = inquiry.shortfalls ? inquiry.fleet.agents.few - 1 : 0;
  for (const pool of poolsFor(inquiry)) {
    for (const agent of pool.agents) {
      if (looks++ >= inquiry.fleet.agents.few) return alikeIn(inquiry).some(({ sample }) => test(sample));
      if (declares(agent, inquiry) && test(agent)) return true;
    }
  }
  return false;
}
