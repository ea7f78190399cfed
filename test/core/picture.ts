import type { Fleet } from "../../src/core/fleet/fleet.js";
import { useOf } from "../../src/core/fleet/quota-use.js";
import { keyOf, TABLES } from "../../src/core/fleet/rows/tables.js";

/** The rows, and what memory derives from them, in a form that ignores order and absent properties. */
export function pictureOf(fleet: Fleet): unknown {
  const rows = TABLES.flatMap((table) => [...fleet.rows(table)].map((row) => [`${table} ${keyOf(table, row)}`, row]));
  const agents = [...fleet.agents.byName.values()].map((a) => [
    a.name,
    [a.activeLeases, a.lastLease, a.open, a.freeSlot, a.draining, fleet.scorecards.of(a.name).length],
  ]);
  const holders = [...fleet.index.all()].map(({ text, value }) => [text, [...value.agents].map((a) => a.name).sort()]);
  const use = [...fleet.quotas.byName.keys()].map((name) => [name, useOf(fleet, name, Infinity)]);
  const sizes: { size: number }[] = [
    fleet.leasesBelow,
    fleet.waitersBelow,
    fleet.leaseByRequest,
    fleet.unclaimed,
    fleet.queue.byReplica,
  ];
  sizes.push(fleet.streamsByReplica, fleet.queue.delayed, fleet.queue.awaited, fleet.scorecards.ejections);
  const picture = [...[rows, agents, holders, use].map(Object.fromEntries), sizes.map(({ size }) => size)];
  return JSON.parse(JSON.stringify(picture));
}
