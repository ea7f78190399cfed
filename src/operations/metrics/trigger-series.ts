import { Counter, Gauge, type Registry } from "prom-client";
import type { Context } from "../../api/context.js";
import { countTroubles, type TroubleCount } from "../../control/triggers/schedules/trouble.js";
import { onDelivered } from "../../control/triggers/shared/delivered.js";
import { compareText } from "../../core/words.js";
import { described } from "./described.js";
import { OTHER } from "./label-limit.js";
import { ifPrompt } from "./patience.js";

type Sources = Pick<Context, "database" | "engine" | "limits">;

function countDeliveries({ engine }: Sources, registry: Registry): void {
  const deliveries = new Counter({
    name: "caproute_deliveries_total",
    help: "Committed firings of schedules and subscriptions.",
    labelNames: ["kind", "outcome"],
    registers: [registry],
  });
  // From zero, so that `increase` sees the first failure.
  for (const outcome of ["dispatched", "skipped", "failed"]) deliveries.inc({ kind: "schedule", outcome }, 0);
  for (const outcome of ["dispatched", "failed"]) deliveries.inc({ kind: "subscription", outcome }, 0);
  onDelivered(engine, ({ scheduleTime, outcome }) =>
    deliveries.inc({ kind: scheduleTime === null ? "subscription" : "schedule", outcome: outcome.toLowerCase() }),
  );
}

/** The namespaces that have series of their own: those with most trouble, and then the loaded ones. */
function namedNamespaces({ engine, limits }: Sources, counts: readonly TroubleCount[]): Set<string> {
  const totals = new Map(engine.loaded.map((namespace) => [namespace, 0]));
  for (const { namespace, count } of counts) totals.set(namespace, (totals.get(namespace) ?? 0) + count);
  const ranked = [...totals].sort(([a, inA], [b, inB]) => inB - inA || compareText(a, b));
  return new Set(ranked.slice(0, limits.metricNamespaces).map(([namespace]) => namespace));
}

/** The series of deliveries and of troubled schedules. Returns what refreshes them. */
export function triggerSeries(sources: Sources, registry: Registry): () => Promise<void> {
  countDeliveries(sources, registry);
  const troubled = new Gauge(
    described(registry, "schedules_troubled", "Schedules that are skipping or failing.", "kind"),
  );
  return async () => {
    const counts = sources.engine.ready ? await ifPrompt(countTroubles(sources)) : undefined;
    troubled.reset();
    if (!counts) return;
    const named = namedNamespaces(sources, counts);
    for (const namespace of named) for (const kind of ["skipping", "failing"]) troubled.set({ namespace, kind }, 0);
    for (const { namespace, kind, count } of counts)
      troubled.inc({ namespace: named.has(namespace) ? namespace : OTHER, kind: kind.toLowerCase() }, count);
  };
}
