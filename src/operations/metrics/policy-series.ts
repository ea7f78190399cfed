import { Gauge, type Registry } from "prom-client";
import { firstOf } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { NamespaceCensus, QuotaCensus } from "./census.js";
import { described } from "./described.js";
import { OTHER } from "./label-limit.js";

const QUOTA_GAUGES = {
  limit: ["quota_limit", "The limit of each allowance."],
  fullest: ["quota_used", "The use of the fullest allowance."],
  sum: ["quota_used_overall", "The use of all allowances together."],
  allowances: ["quota_allowances", "Allowances in use."],
  waiters: ["quota_waiters", "Waiters that the quota keeps from an agent."],
} as const;

interface Wanted {
  readonly labels: { readonly namespace: string; readonly capability: string };
  readonly waiters: number;
}

function byLabels({ labels: a }: QuotaCensus | Wanted, { labels: b }: QuotaCensus | Wanted): number {
  return compareText(Object.values(a).join("/"), Object.values(b).join("/"));
}

function tightestFirst(a: QuotaCensus, b: QuotaCensus): number {
  return b.waiters - a.waiters || b.fullest / b.limit - a.fullest / a.limit || byLabels(a, b);
}

function* quotasIn(queues: readonly NamespaceCensus[]): Iterable<QuotaCensus> {
  for (const { quotas } of queues) yield* quotas;
}

function* wantedIn(queues: readonly NamespaceCensus[]): Iterable<Wanted> {
  for (const { labels, capabilities } of queues)
    for (const [capability, waiters] of capabilities)
      yield { labels: { namespace: labels.namespace, capability }, waiters };
}

/**
 * The series of up to `most` quotas, and of the demand for as many capabilities. The function that it returns chooses
 * them, and returns what shows them, so that no scrape finds them half set.
 */
export function policySeries(
  registry: Registry,
  most: number,
): (queues: readonly NamespaceCensus[]) => Sliced<() => void> {
  const demand = new Gauge(described(registry, "capability_queued_demand", "Waiters that require it.", "capability"));
  const gauges = Object.entries(QUOTA_GAUGES).map(
    ([field, [name, help]]) =>
      [field as keyof typeof QUOTA_GAUGES, new Gauge(described(registry, name, help, "quota"))] as const,
  );
  return function* (queues) {
    const quotas = yield* firstOf(quotasIn(queues), most, tightestFirst, (quota) => quota);
    let all = 0;
    const wanted = yield* firstOf(
      wantedIn(queues),
      most,
      (a: Wanted, b) => b.waiters - a.waiters || byLabels(a, b),
      (each) => {
        all += each.waiters;
        return each;
      },
    );
    const rest = wanted.reduce((left, { waiters }) => left - waiters, all);
    return () => {
      for (const [field, gauge] of gauges) {
        gauge.reset();
        for (const quota of quotas) gauge.set(quota.labels, quota[field]);
      }
      demand.reset();
      for (const { labels, waiters } of wanted) demand.set(labels, waiters);
      if (rest > 0) demand.set({ namespace: OTHER, capability: OTHER }, rest);
    };
  };
}
