// What new or changed quotas would do to known work.
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Quota } from "../../core/fleet/quota.js";
import { alikeInSlices } from "../../core/routing/alike.js";
import { isTemporary, obstaclesOf } from "../../core/routing/gates.js";
import { type Inquiry, inquire } from "../../core/routing/inquiry.js";
import { shortfallOf } from "../../core/routing/shortfall.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import { QuotaFit } from "../../gen/caproute/v1/audit_pb.js";
import { Effort } from "../impact/routability.js";
import { firstOfItsKind, type Work } from "../impact/work.js";

interface Covered {
  readonly work: Work;
  readonly quotaName: string;
  readonly fit: QuotaFit;
}

/** Undefined if the quota covers no agent that could take the work. */
function* fitIn(quota: Quota, inquiry: Inquiry, effort: Effort): Sliced<QuotaFit | undefined> {
  let fit: QuotaFit | undefined;
  for (const { sample, agents } of yield* alikeInSlices(inquiry)) {
    effort.add(inquiry.needs.length);
    yield;
    if (!quota.covers(sample.group)) continue;
    if (!obstaclesOf(sample, inquiry).every((obstacle) => obstacle.quota || isTemporary(obstacle))) continue;
    if (quota.costOf(inquiry.route) > quota.limit) return QuotaFit.NEVER_FITS;
    fit = QuotaFit.OVER_NOW;
    for (const agent of agents()) {
      const shortfall = shortfallOf(quota, agent, inquiry);
      if (!shortfall) return QuotaFit.HAS_ROOM;
      if (!shortfall.isOwn) break;
      effort.add(1);
      yield;
    }
  }
  return fit;
}

/** The work under the named quotas, the worst off first. */
export function* coveredWork(
  fleet: Fleet,
  list: readonly Work[],
  names: ReadonlySet<string>,
): Sliced<{ entries: Covered[]; cut: boolean }> {
  const effort = new Effort();
  const found: Covered[] = [];
  for (const work of names.size > 0 ? list : []) {
    const inquiry = inquire(fleet, work.route);
    for (const quota of inquiry.quotas) {
      const fit = names.has(quota.name) && !effort.spent && (yield* fitIn(quota, inquiry, effort));
      if (fit) found.push({ work, quotaName: quota.name, fit });
    }
    if (effort.spent) break;
    yield;
  }
  const isFirst = new Map([...names].map((name) => [name, firstOfItsKind()]));
  const entries: Covered[] = [];
  for (const fit of [QuotaFit.NEVER_FITS, QuotaFit.OVER_NOW, QuotaFit.HAS_ROOM])
    yield* forEachOf(
      found,
      (entry) => entry.fit === fit && isFirst.get(entry.quotaName)?.(entry.work) && entries.push(entry),
    );
  return { entries, cut: effort.spent };
}
