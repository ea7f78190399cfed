import type { Pattern, PatternIndex } from "../capability/pattern-index.js";
import { Agent } from "./agent.js";
import { Partitions } from "./partitions.js";
import { Pool } from "./pool.js";
import type { AgentRow, GroupSwitchRow } from "./rows/agents.js";

export interface AgentListener {
  /** A pattern that no agent held has entered the index. */
  patternAdded(pattern: Pattern<Pool>): void;
  /** The agent may fit work that it did not. */
  wake(agent: Agent): void;
}

/** A namespace's agents, by name, by group and by pattern. */
export class Agents {
  readonly byName = new Map<string, Agent>();
  readonly byGroup = new Map<string, Pool>();
  readonly switches = new Map<string, GroupSwitchRow>();
  readonly offline = new Set<Agent>();
  readonly partitions: Partitions;
  readonly #largeGroups = new Set<string>();

  /** `few` is how many agents a decision would rather look at one by one than by cohort. */
  constructor(
    readonly index: PatternIndex<Pool>,
    private readonly listener: AgentListener,
    kindOf: (agent: Agent) => string,
    readonly few: number,
  ) {
    this.partitions = new Partitions(this.byName, kindOf, 4 * few ** 2);
  }

  /** Whether the group has grown large enough for cohorts of its own. Few have, or a fleet of many groups would have as many cohorts. */
  isLarge(group: string): boolean {
    return this.#largeGroups.has(group);
  }

  /** A group with no instance lasts for as long as an operator's switch on it. */
  isGroup(name: string): boolean {
    return this.byGroup.has(name) || this.switches.has(name);
  }

  /** The agents that a name stands for: a group's instances, or one agent. */
  named(name: string): Pool | undefined {
    const group = this.byGroup.get(name);
    if (group) return group;
    const agent = this.byName.get(name);
    return agent && new Pool(agent);
  }

  apply(name: string, row: AgentRow | null): void {
    const existing = this.byName.get(name);
    const agent = existing ?? (row && new Agent(row));
    if (!agent) return;
    const before = existing?.row;
    const wasLarge = row !== null && this.isLarge(row.group);
    // Groups never change, but one turn may delete an agent and make another of its name.
    if (before && before.group !== row?.group) this.#leaveGroup(agent);
    if (row) agent.update(row, this.switches.get(row.group));
    if (row && before?.group !== row.group) this.#joinGroup(agent);
    if (before?.capabilities !== row?.capabilities) this.#reindex(agent, before?.capabilities, row?.capabilities);

    if (row && !agent.online) this.offline.add(agent);
    else this.offline.delete(agent);
    if (row) this.byName.set(name, agent);
    else this.byName.delete(name);
    this.partitions.refile(agent, before?.capabilities);
    if (!row) return;
    if (!wasLarge && this.isLarge(row.group))
      for (const member of this.byGroup.get(row.group)?.agents ?? []) this.partitions.refile(member);
    this.listener.wake(agent);
  }

  applySwitch(group: string, row: GroupSwitchRow | null): void {
    if (row) this.switches.set(group, row);
    else this.switches.delete(group);
    for (const agent of this.byGroup.get(group)?.agents ?? []) {
      agent.update(agent.row, row ?? undefined);
      this.partitions.refile(agent);
      this.listener.wake(agent);
    }
  }

  #joinGroup(agent: Agent): void {
    const group = this.byGroup.get(agent.group);
    if (group) group.add(agent);
    else this.byGroup.set(agent.group, new Pool(agent));
    if (group && group.size > this.few ** 2) this.#largeGroups.add(agent.group);
  }

  #leaveGroup(agent: Agent): void {
    const group = this.byGroup.get(agent.group);
    group?.delete(agent);
    if (group?.size !== 0) return;
    this.byGroup.delete(agent.group);
    this.#largeGroups.delete(agent.group);
  }

  #reindex(agent: Agent, before: readonly string[] = [], after: readonly string[] = []): void {
    const kept = before.length > 0 ? new Set(after) : undefined;
    for (const text of before) {
      const holders = kept?.has(text) ? undefined : this.index.get(text)?.value;
      holders?.delete(agent);
      if (holders?.size === 0) this.index.delete(text);
    }
    for (const text of after) {
      const holders = this.index.get(text)?.value;
      if (holders && !(kept && holders.has(agent))) holders.add(agent);
      if (holders) continue;
      const pattern = this.index.add(text, new Pool(agent));
      this.listener.patternAdded(pattern);
    }
  }
}
