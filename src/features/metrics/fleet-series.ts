import { Counter, Gauge, type Registry } from "prom-client";
import { compareText } from "../../core/words.js";
import type { Context } from "../context.js";
import { type GroupCensus, type NamespaceCensus, takeCensus } from "./census.js";

/** No namespace can have this name. */
const OTHER = "_other";
const OTHER_GROUP = { namespace: OTHER, group: OTHER };
/** A refusal keeps its group among those with demand for this long, so that its series outlasts a few scrapes. */
const RECENT_MS = 300_000;
/** Bounds the memory of a replica that nobody scrapes. */
const MOST_TALLIES = 50_000;

type GroupLabels = { namespace: string; group: string };

export interface FleetSeries {
  refused(namespace: string, group: string): void;
  gather(): Promise<void>;
}

const keyOf = (namespace: string, group: string): string => `${namespace}/${group}`;

/** The series of queues and groups. Those past the limits on labels are added up under `_other`. */
export function fleetSeries({ turns, limits }: Pick<Context, "turns" | "limits">, registry: Registry): FleetSeries {
  const described = (name: string, help: string, ...labelNames: string[]) => ({
    name: `caproute_${name}`,
    help,
    labelNames: ["namespace", ...labelNames],
    registers: [registry],
  });
  const depth = new Gauge(described("queue_depth", "Waiters in the queue."));
  const oldest = new Gauge(described("queue_oldest_seconds", "Age of the oldest waiter."));
  const slots = new Gauge(described("group_slots", "Slots of instances that take new work.", "group"));
  const inUse = new Gauge(described("group_slots_in_use", "Live leases.", "group"));
  const queued = new Gauge(described("group_queued_demand", "Waiters that the group would take.", "group"));
  const refused = new Counter(described("group_refused_demand_total", "Refusals that it could have spared.", "group"));
  const tallies = new Map<string, { uncounted: number; lastTime: number }>();
  let shown = new Map<string, GroupLabels>();

  function showQueues(namespaces: NamespaceCensus[]): void {
    namespaces.sort((a, b) => b.depth - a.depth || compareText(a.namespace, b.namespace));
    let oldestOther = 0;
    for (const [rank, census] of namespaces.entries()) {
      const named = rank < limits.metricNamespaces;
      const labels = { namespace: named ? census.namespace : OTHER };
      if (!named) oldestOther = Math.max(oldestOther, census.oldestSeconds);
      depth.inc(labels, census.depth);
      oldest.set(labels, named ? census.oldestSeconds : oldestOther);
    }
  }

  function showGroups(groups: readonly GroupCensus[]): void {
    const ranked = groups
      .map((census) => {
        const key = keyOf(census.namespace, census.group);
        return { census, key, demand: census.queued + Number(tallies.has(key)) };
      })
      .sort((a, b) => b.demand - a.demand || b.census.slots - a.census.slots || compareText(a.key, b.key));
    const before = shown;
    shown = new Map();
    const rest = { ...OTHER_GROUP, slots: 0, inUse: 0, queued: 0 };
    for (const { census, key } of ranked.slice(0, limits.metricGroups)) shown.set(key, show(census));
    for (const { census } of ranked.slice(limits.metricGroups))
      for (const field of ["slots", "inUse", "queued"] as const) rest[field] += census[field];
    if (ranked.length > limits.metricGroups) show(rest);
    for (const [key, labels] of before) if (!shown.has(key)) refused.remove(labels);
  }

  function show(census: GroupCensus): GroupLabels {
    const labels = { namespace: census.namespace, group: census.group };
    slots.set(labels, census.slots);
    inUse.set(labels, census.inUse);
    queued.set(labels, census.queued);
    refused.inc(labels, 0);
    return labels;
  }

  return {
    refused(namespace, group) {
      const key = keyOf(namespace, group);
      const tally = tallies.get(key);
      if (!tally && tallies.size >= MOST_TALLIES) refused.inc(OTHER_GROUP);
      else tallies.set(key, { uncounted: (tally?.uncounted ?? 0) + 1, lastTime: performance.now() });
    },
    async gather() {
      const namespaces = await takeCensus(turns);
      for (const gauge of [depth, oldest, slots, inUse, queued]) gauge.reset();
      showQueues(namespaces);
      showGroups(namespaces.flatMap(({ groups }) => [...groups.values()]));
      for (const [key, tally] of tallies) {
        if (tally.uncounted > 0) refused.inc(shown.get(key) ?? OTHER_GROUP, tally.uncounted);
        tally.uncounted = 0;
        if (performance.now() - tally.lastTime > RECENT_MS) tallies.delete(key);
      }
    },
  };
}
