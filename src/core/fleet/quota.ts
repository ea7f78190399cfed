import { matchesAny } from "../capability/match.js";
import { compareText } from "../words.js";
import type { Costs, QuotaRow } from "./rows/policy.js";
import type { Route, Terms } from "./rows/request.js";

/** Amounts are added up as whole millionths, so that a sum does not depend on the order of its parts. */
export function toMillionths(amount: number): number {
  return Math.round(amount * 1e6);
}

export function fromMillionths(millionths: number): number {
  return millionths / 1e6;
}

export function amountIn(costs: Costs | undefined, unit: string): number | undefined {
  return costs && Object.hasOwn(costs, unit) ? costs[unit] : undefined;
}

/** A quota in memory. */
export class Quota {
  readonly name: string;
  readonly meter: string;
  /** In millionths. */
  readonly limit: number;

  constructor(readonly row: QuotaRow) {
    this.name = row.name;
    this.meter = [row.name, row.per, row.label, row.unit, row.window === null ? "held" : "window"].join("\t");
    this.limit = toMillionths(row.limit);
  }

  /** Whether its allowances belong to agents or groups, and not to the work. */
  get isLocal(): boolean {
    return this.row.per === "AGENT" || this.row.per === "GROUP";
  }

  covers(group: string): boolean {
    return this.row.groups.length === 0 || matchesAny(this.row.groups, group);
  }

  /** In millionths. */
  costOf({ costs }: Pick<Route, "costs">): number {
    const { unit, defaultCost } = this.row;
    return toMillionths(unit === null ? 1 : (amountIn(costs, unit) ?? defaultCost ?? 1));
  }

  /** Which of its allowances counts the work on that agent. */
  keyOf({ principal }: Route, { labels }: Pick<Terms, "labels">, agent: string, group: string): string {
    const { per, label } = this.row;
    if (per === "LABEL")
      return label !== null && labels && Object.hasOwn(labels, label) ? (labels[label] as string) : "";
    return per === "PRINCIPAL" ? principal : per === "AGENT" ? agent : per === "GROUP" ? group : "";
  }
}

const BREADTH = { PRINCIPAL: 0, LABEL: 0, AGENT: 1, GROUP: 2 };

function breadthOf({ row }: Quota): number {
  return row.per === null ? (row.principals.length > 0 ? 0 : 3) : BREADTH[row.per];
}

/** The order in which a waiter claims room: what is its own before what is shared, and what frees slowly before the rest. */
export function narrowestFirst(a: Quota, b: Quota): number {
  return breadthOf(a) - breadthOf(b) || (b.row.window ?? 0) - (a.row.window ?? 0) || compareText(a.name, b.name);
}
