import { compareText } from "../words.js";
import { Agenda } from "./agenda.js";
import type { Ejection, ScorecardRow } from "./rows/agents.js";

export type EjectedRow = ScorecardRow & { readonly ejection: Ejection };

/** An ejection ends if no work has come for its trial in this long, or it would be listed for good. */
const TRIAL_PATIENCE = 3_600_000;

export function isEjected(row: ScorecardRow | null | undefined): row is EjectedRow {
  return Boolean(row?.ejection);
}

/** The kind of work that an agent's matched patterns stand for. */
export function patternsOf(matched: readonly string[]): readonly string[] {
  return matched.length === 1 ? matched : [...new Set(matched)].sort();
}

function keyOf(patterns: readonly string[], caller: string | null): string {
  return `${caller ?? ""}\n${patterns.join("\n")}`;
}

function file<Row>(byAgent: Map<string, Map<string, Row>>, agent: string, key: string, row: Row | null): void {
  const rows = byAgent.get(agent) ?? new Map<string, Row>();
  if (row) rows.set(key, row);
  else rows.delete(key);
  if (rows.size > 0) byAgent.set(agent, rows);
  else byAgent.delete(agent);
}

/** The agents that have failed lately, and those of them that are ejected. */
export class Scorecards {
  readonly rows = new Map<string, ScorecardRow>();
  /** Each is due when its trial opens, and again when that has gone unused. */
  readonly ejections = new Agenda<EjectedRow>(({ ejection: { trialTime, trialOpen } }) =>
    trialOpen ? trialTime + TRIAL_PATIENCE : trialTime,
  );
  readonly #byAgent = new Map<string, Map<string, ScorecardRow>>();
  readonly #ejectedByAgent = new Map<string, Map<string, EjectedRow>>();

  /** Returns whether a decision can tell the difference. */
  apply(id: string, row: ScorecardRow | null): boolean {
    const before = this.rows.get(id);
    const card = row ?? before;
    if (!card) return false;
    const key = keyOf(card.patterns, card.caller);
    const ejected = isEjected(row) ? row : null;
    if (row) this.rows.set(id, row);
    else this.rows.delete(id);
    // The log can insert a scorecard before it deletes the one that it replaces.
    if (row || this.#byAgent.get(card.agent)?.get(key) === before) file(this.#byAgent, card.agent, key, row);
    file(this.#ejectedByAgent, card.agent, id, ejected);
    this.ejections.set(id, ejected);
    return before?.ejection?.trialOpen !== row?.ejection?.trialOpen;
  }

  /** How many agents have any. */
  get agentCount(): number {
    return this.#byAgent.size;
  }

  has(agent: string): boolean {
    return this.#byAgent.has(agent);
  }

  find(agent: string, patterns: readonly string[], caller: string | null): ScorecardRow | undefined {
    return this.#byAgent.get(agent)?.get(keyOf(patterns, caller));
  }

  of(agent: string): ScorecardRow[] {
    return [...(this.#byAgent.get(agent)?.values() ?? [])];
  }

  hasEjection(agent: string): boolean {
    return this.#ejectedByAgent.has(agent);
  }

  ejectedAgents(): IterableIterator<string> {
    return this.#ejectedByAgent.keys();
  }

  ejectionsOf(agent: string): EjectedRow[] {
    return [...(this.#ejectedByAgent.get(agent)?.values() ?? [])].sort(oldestFirst);
  }

  /** The agent's ejections that bear on a caller's work, which matched these patterns. */
  ejectionsFrom(agent: string, matched: readonly string[], caller: string): EjectedRow[] {
    return this.ejectionsOf(agent).filter(
      (row) => (row.caller ?? caller) === caller && row.patterns.every((pattern) => matched.includes(pattern)),
    );
  }
}

export function oldestFirst(a: EjectedRow, b: EjectedRow): number {
  return a.ejection.startTime - b.ejection.startTime || compareText(a.id, b.id);
}
