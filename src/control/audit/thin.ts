import type { Fleet } from "../../core/fleet/fleet.js";
import { inquire } from "../../core/routing/inquiry.js";
import { takersOf } from "../../core/routing/takers.js";
import type { Sliced } from "../../core/slices.js";
import { addSurvey, Effort } from "../impact/routability.js";
import type { Work } from "../impact/work.js";

interface Thin {
  readonly work: Work;
  readonly group: string | undefined;
}

/** Workloads that nobody can take, then those that depend on one group. */
export function* thinWorkloads(fleet: Fleet, list: readonly Work[]): Sliced<{ entries: Thin[]; cut: boolean }> {
  const effort = new Effort();
  const found: Thin[] = [];
  for (const work of list) {
    if (!work.workload || effort.spent) break;
    yield;
    const [group, second] = yield* fleet.agents.partitions.patiently(() => takersOf(inquire(fleet, work.route), 2));
    if (second !== undefined) continue;
    addSurvey(inquire(fleet, work.route), effort);
    found.push({ work, group });
  }
  found.sort((a, b) => Number(a.group !== undefined) - Number(b.group !== undefined));
  return { entries: found, cut: effort.spent };
}
