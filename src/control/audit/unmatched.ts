import type { Fleet } from "../../core/fleet/fleet.js";
import type { Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import { samplesOf } from "../../scheduling/policy/coverage.js";
import { unmatchedTargets } from "../../scheduling/policy/preference.js";
import { unmatchedGroups } from "../../scheduling/policy/quota.js";
import { Effort, MATCHES_PER_LOOK } from "../impact/routability.js";
import type { Flawed } from "./flawed.js";

function byName<Item extends { name: string }>(items: ReadonlyMap<string, Item>): Item[] {
  return [...items.values()].sort((a, b) => compareText(a.name, b.name));
}

/** The first `count`, or a few more, of the quotas' groups and the preferences' targets that have no agent. */
export function* unmatchedIn(fleet: Fleet, count: number): Sliced<{ entries: Flawed[]; cut: boolean }> {
  const [effort, entries] = [new Effort(), [] as Flawed[]];
  const all = [...byName(fleet.quotas.byName), ...byName(fleet.preferences.byName)];
  const samples = all.length > 0 ? samplesOf(fleet) : [];
  for (const each of all) {
    if (effort.spent || entries.length >= count) return { entries, cut: effort.spent };
    const [kind, patterns, messages] =
      "posts" in each
        ? ["preference", each.posts, unmatchedTargets(each, fleet, samples)]
        : ["quota", each.row.groups, unmatchedGroups(each.row, fleet, samples)];
    effort.add((patterns.length * samples.length) / MATCHES_PER_LOOK);
    for (const message of messages) entries.push({ kind, name: each.name, message });
    yield;
  }
  return { entries, cut: false };
}
