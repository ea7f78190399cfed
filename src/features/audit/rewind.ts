import { matchesAny } from "../../core/capability/match.js";
import { Fleet } from "../../core/fleet/fleet.js";
import type { AgentRow, Route } from "../../core/fleet/rows.js";
import { inquire, poolsFor } from "../../core/routing/inquiry.js";
import { Routability } from "../../gen/caproute/v1/audit_pb.js";
import type { DecisionRow, RecordedChange } from "./entities.js";
import { Effort, routabilityOf, routabilityOn } from "./routability.js";

/**
 * Finds the change that broke each route: the first, going back, whose undoing mends it. It works on a copy of the
 * fleet that has only the agents and patterns that bear on the routes.
 */
export class Rewind {
  readonly causes = new Map<Route, DecisionRow>();
  readonly effort = new Effort();
  readonly #scratch = new Fleet();
  readonly #open: Set<Route>;
  readonly #requirements: readonly string[];

  constructor(live: Fleet, routes: readonly Route[]) {
    this.#open = new Set(routes);
    this.#requirements = [...new Set(routes.flatMap((route) => route.requirements))];
    if (routes.length === 0) return;
    for (const table of ["rule", "executor", "groupSwitch"] as const)
      for (const row of live.rows(table)) this.#scratch.apply(table, row.name, row);
    const relevant = new Set(this.#requirements.flatMap((text) => live.index.match(text).map(({ text }) => text)));
    const pools = new Set(routes.flatMap((route) => poolsFor(inquire(live, route))));
    for (const { row } of new Set([...pools].flatMap((pool) => [...pool.agents]))) {
      const capabilities = row.capabilities.filter((pattern) => relevant.has(pattern));
      this.#scratch.apply("agent", row.name, { ...row, capabilities });
    }
  }

  get done(): boolean {
    return this.#open.size === 0;
  }

  /** Takes back the newest change that is not taken back yet. */
  undo(decision: DecisionRow, change: RecordedChange): void {
    if (this.done || this.effort.spent) return;
    const { table, name } = change;
    const before = table === "agent" ? this.#ifRelevant(change.before as AgentRow | null) : change.before;
    this.#scratch.apply(table, name, before);
    if (table === "agent" && !before) return;
    for (const route of this.#open) {
      if (this.effort.spent) return;
      if (this.#standing(route, change) !== Routability.ROUTABLE) continue;
      this.causes.set(route, decision);
      this.#open.delete(route);
    }
  }

  #ifRelevant(row: AgentRow | null): AgentRow | null {
    return row && this.#requirements.some((text) => matchesAny(row.capabilities, text)) ? row : null;
  }

  /** No agent could take the route a step ago, so after a change to one agent only that one can. */
  #standing(route: Route, { table, name }: RecordedChange): Routability {
    const agent = table === "agent" ? this.#scratch.agents.byName.get(name) : undefined;
    if (agent) return routabilityOn(agent, inquire(this.#scratch, route), this.effort);
    return routabilityOf(this.#scratch, route, this.effort);
  }
}
