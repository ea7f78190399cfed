import { turnOf } from "../../api/ledger.js";
import { compile } from "../../core/capability/match.js";
import { Fleet } from "../../core/fleet/fleet.js";
import type { Pool } from "../../core/fleet/pool.js";
import type { AgentRow } from "../../core/fleet/rows/agents.js";
import { Multimap } from "../../core/multimap.js";
import { inquire, poolsFor } from "../../core/routing/inquiry.js";
import type { Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import { Routability } from "../../gen/caproute/v1/audit_pb.js";
import type { DecisionRow, RecordedChange } from "../../store/entities/record.js";
import { FLEET_RESOURCES, isResourceTable } from "../fleet/resources.js";
import { Effort, MATCHES_PER_LOOK, routabilityOf, routabilityOn } from "../impact/routability.js";
import type { Work } from "../impact/work.js";

/** Bounds the memory of the copy. */
const MOST_AGENTS = 10_000;

/**
 * Finds the change that broke each route: the first, going back, whose undoing mends it. It works on a copy of the
 * fleet that has only the agents and patterns that bear on the routes.
 */
export class Rewind {
  readonly causes = new Map<Work, DecisionRow>();
  readonly #effort = new Effort();
  readonly #scratch = new Fleet();
  readonly #open: Set<Work>;
  /** Mended by a change of the turn that is being undone. */
  readonly #suspects = new Map<Work, DecisionRow>();
  /** The workloads and triggers that existed before that turn, oldest first. */
  readonly #existing: { id: string; work: Work }[];
  /** An agent that can take work declares each requirement, so the first is enough to find the work by. */
  readonly #byRequirement = new Multimap<string, Work>();
  readonly #byWildcard = new Map<string, Work[]>();
  #turn: string | undefined;

  private constructor(list: readonly Work[]) {
    this.#open = new Set(list);
    this.#existing = list
      .flatMap((work) => (work.sinceId === undefined ? [] : { id: work.sinceId, work }))
      .sort((a, b) => compareText(a.id, b.id));
    for (const work of list) this.#byRequirement.add(work.route.requirements[0] ?? "", work);
  }

  static *of(live: Fleet, list: readonly Work[]): Sliced<Rewind> {
    const rewind = new Rewind(list);
    if (list.length > 0) yield* rewind.#copy(live, list);
    return rewind;
  }

  *#copy(live: Fleet, list: readonly Work[]): Sliced<void> {
    for (const table of [...Object.keys(FLEET_RESOURCES).filter(isResourceTable), "groupSwitch" as const]) {
      for (const row of live.rows(table)) {
        this.#scratch.apply(table, row.name, row);
        yield;
      }
    }
    const relevant = new Set<string>();
    const pools = new Set<Pool>();
    for (const { route } of list) {
      const inquiry = inquire(live, route);
      for (const { patterns } of inquiry.needs) for (const { text } of patterns) relevant.add(text);
      for (const pool of poolsFor(inquiry)) pools.add(pool);
      yield;
    }
    const copied = this.#scratch.agents.byName;
    for (const pool of pools) {
      for (const { row } of pool.agents) {
        yield;
        if (copied.has(row.name)) continue;
        if (copied.size === MOST_AGENTS) return this.#effort.add(Infinity);
        const capabilities = row.capabilities.filter((pattern) => relevant.has(pattern));
        this.#scratch.apply("agent", row.name, { ...row, capabilities });
      }
    }
  }

  /** Whether older changes could tell it no more. */
  get done(): boolean {
    return this.#effort.spent || this.#open.size + this.#suspects.size === 0;
  }

  get gaveUp(): boolean {
    return this.#effort.spent && this.#open.size > 0;
  }

  /** Takes back the newest change that is not taken back yet. */
  *undo(decision: DecisionRow, change: RecordedChange): Sliced<void> {
    if (this.done) return;
    if (turnOf(decision.id) !== this.#turn) yield* this.#enterTurnOf(decision);
    for (const work of this.#takeBack(change)) {
      if (this.#effort.spent) return;
      this.#effort.add(1);
      yield;
      if (!this.#open.has(work) || (yield* this.#routability(work, change)) !== Routability.ROUTABLE) continue;
      this.#open.delete(work);
      this.#suspects.set(work, decision);
    }
  }

  /** Ends a turn. A route that existed only between two of its changes, as within one fleet file, was never one. */
  *settle(): Sliced<void> {
    for (const [work, decision] of this.#suspects) {
      if ((yield* routabilityOf(this.#scratch, work.route, this.#effort)) === Routability.ROUTABLE)
        this.causes.set(work, decision);
      else this.#open.add(work);
    }
    this.#suspects.clear();
  }

  *#enterTurnOf({ id }: DecisionRow): Sliced<void> {
    yield* this.settle();
    this.#turn = turnOf(id);
    const kept = this.#existing.findLastIndex((made) => made.id < id && turnOf(made.id) !== this.#turn) + 1;
    for (const { work } of this.#existing.splice(kept)) this.#open.delete(work);
  }

  /** Returns the work that this may have mended. */
  #takeBack({ table, name, before, action }: RecordedChange): Iterable<Work> {
    if (table === "workload" && action === "CREATED") this.#forgetWorkload(name);
    if (table === "groupSwitch" || isResourceTable(table)) {
      this.#scratch.apply(table, name, before);
      return this.#open;
    }
    if (table !== "agent") return [];
    const declared = new Set((before as AgentRow | null)?.capabilities.flatMap((text) => this.#matching(text)));
    this.#scratch.apply(table, name, declared.size > 0 ? (before as AgentRow) : null);
    return declared;
  }

  /** One that came in the same fleet file as a change never had the route that the change took away. */
  #forgetWorkload(requirement: string): void {
    for (const work of this.#byRequirement.get(requirement)) {
      if (!work.workload) continue;
      this.#open.delete(work);
      this.#suspects.delete(work);
    }
  }

  #matching(pattern: string): Work[] {
    if (!pattern.includes("*")) return [...this.#byRequirement.get(pattern)];
    let found = this.#byWildcard.get(pattern);
    if (!found) {
      this.#effort.add(this.#byRequirement.size / MATCHES_PER_LOOK);
      const requirements = [...this.#byRequirement.keys()].filter(compile(pattern));
      found = requirements.flatMap((requirement) => [...this.#byRequirement.get(requirement)]);
      this.#byWildcard.set(pattern, found);
    }
    return found;
  }

  /** No agent could take the route a step ago, so after a change to one agent only that one can. */
  *#routability({ route }: Work, { table, name }: RecordedChange): Sliced<Routability> {
    const agent = table === "agent" ? this.#scratch.agents.byName.get(name) : undefined;
    if (agent) return routabilityOn(agent, inquire(this.#scratch, route), this.#effort);
    return yield* routabilityOf(this.#scratch, route, this.#effort);
  }
}
