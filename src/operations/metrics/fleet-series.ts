import { Counter, Gauge, type Registry } from "prom-client";
import type { Context } from "../../api/context.js";
import { isEjected } from "../../core/fleet/scorecards.js";
import type { Sliced } from "../../core/slices.js";
import type { Observer } from "../../engine/command.js";
import { type GroupCensus, type NamespaceCensus, takeCensus } from "./census.js";
import { described } from "./described.js";
import { type Candidate, LabelLimit, type Labels, OTHER } from "./label-limit.js";
import { policySeries } from "./policy-series.js";
import { taskEventsOf } from "./task-events.js";
import { taskSeries } from "./task-series.js";

const GROUP_GAUGES = {
  slots: ["group_slots", "Slots of instances that take new work."],
  inUse: ["group_slots_in_use", "Live leases."],
  queued: ["group_queued_demand", "Waiters that the ranking would give the group."],
  ejections: ["group_ejections", "Ejections in force."],
  streamClosed: ["group_agents_stream_closed", "Online instances whose assignment stream has closed."],
  stuck: ["group_agents_stuck", "Online instances with handlers that outlive their leases."],
} as const;

function* groupsIn(queues: readonly NamespaceCensus[]): Iterable<GroupCensus> {
  for (const { groups } of queues) yield* groups.values();
}

function* groupCandidates(queues: readonly NamespaceCensus[]): Iterable<Candidate> {
  for (const { labels, slots, queued, ejections, streamClosed, stuck } of groupsIn(queues))
    yield { labels, urgency: queued + ejections + streamClosed + stuck, size: slots };
}

/** The series of queues and groups. Those past the limits on labels are added up under `_other`. Returns what refreshes them. */
export function fleetSeries(
  { engine, limits }: Pick<Context, "engine" | "limits">,
  registry: Registry,
): () => Promise<void> {
  const ofGroup = (name: string, help: string) => described(registry, name, help, "group");
  const depth = new Gauge(described(registry, "queue_depth", "Waiters for a slot."));
  const delayed = new Gauge(described(registry, "queue_delayed", "Tasks that wait for a start time or a backoff."));
  const oldest = new Gauge(described(registry, "queue_oldest_seconds", "Longest present wait for a slot."));
  const gauges = Object.entries(GROUP_GAUGES).map(
    ([field, [name, help]]) => [field as keyof typeof GROUP_GAUGES, new Gauge(ofGroup(name, help))] as const,
  );
  const refused = new Counter(ofGroup("group_refused_demand_total", "Refusals that it could have spared."));
  const ejected = new Counter(ofGroup("ejections_total", "Ejections that began."));
  const deadlocks = new Counter(ofGroup("deadlocks_total", "Its delegations that were refused to end a deadlock."));
  const counters = [refused, ejected, deadlocks];
  const tasks = taskSeries(registry);
  const choosePolicy = policySeries(registry, limits.metricGroups);
  const namespaces = new LabelLimit(limits.metricNamespaces, { namespace: OTHER }, tasks.remove);
  const groups = new LabelLimit(limits.metricGroups, { namespace: OTHER, group: OTHER }, (labels) => {
    for (const counter of counters) counter.remove(labels);
    tasks.remove(labels);
  });
  // Plain numbers until a scrape: one batch can bring a thousand refusals.
  const uncounted = new Map<Labels, number>();

  const observe: Observer = ({ namespace, draft, afterCommit }, { changes, refusals }) => {
    const events = taskEventsOf(draft, changes);
    if (events.length + refusals.length === 0 && !changes.some(({ table }) => table === "scorecard")) return;
    afterCommit(() => {
      for (const event of events)
        tasks.count(
          event.group === null ? namespaces.forCount(namespace) : groups.forCount(namespace, event.group),
          event,
        );
      for (const { table, before, row } of changes)
        if (table === "scorecard" && isEjected(row) && !isEjected(before))
          ejected.inc(groups.forCount(namespace, row.group));
      for (const { refusal, route } of refusals) {
        const parent = refusal.deadlock && route.chain?.at(-1);
        if (parent) deadlocks.inc(groups.forCount(namespace, parent.group));
        if (refusal.awaitedGroup === undefined) continue;
        const labels = groups.forCount(namespace, refusal.awaitedGroup);
        uncounted.set(labels, (uncounted.get(labels) ?? 0) + 1);
      }
    });
  };
  engine.observe(observe);
  engine.events.on("deleted", (namespace) => {
    for (const labels of uncounted.keys()) if (labels.namespace === namespace) uncounted.delete(labels);
    namespaces.forget(namespace);
    groups.forget(namespace);
  });

  function showQueues(found: NamespaceCensus[]): void {
    // Oldest last, so that it is the one that `_other` keeps.
    for (const census of found.sort((a, b) => a.oldestSeconds - b.oldestSeconds)) {
      const labels = namespaces.shown(census.labels);
      depth.inc(labels, census.depth);
      delayed.inc(labels, census.delayed);
      oldest.set(labels, census.oldestSeconds);
      tasks.open(labels);
    }
  }

  /** Adds up the groups that share labels. */
  function* totalsOf(queues: readonly NamespaceCensus[]): Sliced<Map<Labels, GroupCensus>> {
    const totals = new Map<Labels, GroupCensus>();
    for (const census of groupsIn(queues)) {
      const labels = groups.shown(census.labels);
      const total = totals.get(labels);
      if (total) {
        for (const [field] of gauges) total[field] += census[field];
        total.acceptsTasks ||= census.acceptsTasks;
      } else totals.set(labels, census);
      yield;
    }
    return totals;
  }

  function showGroups(totals: ReadonlyMap<Labels, GroupCensus>): void {
    for (const [labels, total] of totals) {
      for (const [field, gauge] of gauges) gauge.set(labels, total[field]);
      for (const counter of counters) counter.inc(labels, 0);
      if (total.acceptsTasks) tasks.open(labels);
    }
  }

  return async () => {
    const queues = await takeCensus(engine);
    for (const [labels, count] of uncounted) refused.inc(labels, count);
    uncounted.clear();
    const known = new Set(queues.map(({ labels }) => labels.namespace));
    const isKnown = (namespace: string): boolean => known.has(namespace);
    const candidates = queues.map(({ labels, depth, delayed }) => ({ labels, urgency: depth, size: delayed }));
    await engine.inSlices(namespaces.choose(candidates, isKnown));
    await engine.inSlices(groups.choose(groupCandidates(queues), isKnown));
    const totals = await engine.inSlices(totalsOf(queues));
    const showPolicy = await engine.inSlices(choosePolicy(queues));
    for (const gauge of [depth, delayed, oldest, ...gauges.map(([, gauge]) => gauge)]) gauge.reset();
    showQueues(queues);
    showGroups(totals);
    showPolicy();
  };
}
