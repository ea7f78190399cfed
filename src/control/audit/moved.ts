// Where new, changed or deleted preferences would send known work.
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Post } from "../../core/fleet/preference.js";
import { Preferences } from "../../core/fleet/preferences.js";
import { valuesDiffer } from "../../core/fleet/route-fields.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import { type Alike, alikeInSlices } from "../../core/routing/alike.js";
import { placeOf, splitAmong } from "../../core/routing/demand.js";
import { isAtMostBusy } from "../../core/routing/gates.js";
import { type Inquiry, inquire, specificity } from "../../core/routing/inquiry.js";
import { firstOf } from "../../core/shortlist.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { Impact } from "../impact/impact.js";
import { Effort, MATCHES_PER_LOOK } from "../impact/routability.js";
import { firstOfItsKind, type Work } from "../impact/work.js";

const GROUPS_SHOWN = 5;

interface Share {
  readonly groups: string[];
  readonly groupCount: number;
  readonly version: string;
  readonly share: number;
}

interface Moved {
  readonly work: Work;
  readonly before: Share[];
  readonly after: Share[];
}

/** The groups of the agents that match the work most closely. */
function* groupsAmong(alikes: readonly Alike[], inquiry: Inquiry, effort: Effort): Sliced<Set<string>> {
  const best = alikes.reduce((most, { sample }) => Math.max(most, specificity(sample, inquiry)), -Infinity);
  const groups = new Set<string>();
  for (const { sample, size, agents } of alikes) {
    if (specificity(sample, inquiry) < best) continue;
    const isOneGroup = inquiry.fleet.agents.isLarge(sample.group);
    yield* forEachOf(isOneGroup ? [sample] : agents(), ({ group }) => groups.add(group));
    effort.add(isOneGroup ? 0 : size / MATCHES_PER_LOOK);
  }
  return groups;
}

/** Where the ranking sends the work while every agent has room. */
function* sharesOf(inquiry: Inquiry, effort: Effort): Sliced<Share[]> {
  let first = Infinity;
  const byPost = new Map<Post | undefined, Alike[]>();
  for (const alike of yield* alikeInSlices(inquiry)) {
    effort.add(inquiry.needs.length);
    yield;
    const { place, post } = placeOf(alike.sample, inquiry);
    if (place > first || !isAtMostBusy(alike.sample, inquiry)) continue;
    if (place < first) byPost.clear();
    first = place;
    if (!byPost.get(post)?.push(alike)) byPost.set(post, [alike]);
  }
  const shares: Share[] = [];
  for (const [post, share] of splitAmong([...byPost.keys()])) {
    const all = yield* groupsAmong(byPost.get(post) ?? [], inquiry, effort);
    const groups = yield* firstOf(all, GROUPS_SHOWN, compareText, (group) => group);
    shares.push({ groups, groupCount: all.size, version: post?.target.version ?? "", share });
  }
  return shares.sort(
    (a, b) => b.share - a.share || compareText(`${a.groups} ${a.version}`, `${b.groups} ${b.version}`),
  );
}

/** The preferences that a change altered, as they were and as they are. */
function* touchedBy(changes: readonly Change[]): Sliced<Preferences[]> {
  const [was, is] = [new Preferences(), new Preferences()];
  yield* forEachOf(changes, ({ table, key, before, row }) => {
    if (table !== "preference") return;
    was.apply(key, before);
    is.apply(key, row);
  });
  return [was, is];
}

/**
 * Notes where work goes under a change, runs `undo`, and compares. Only work under a preference that it altered can
 * move, and work that would go nowhere is a lost route instead.
 */
export function* movedWork(
  fleet: Fleet,
  { work: list, changes }: Impact,
  undo: Sliced<void>,
): Sliced<{ entries: Moved[]; cut: boolean }> {
  const touched = yield* touchedBy(changes);
  const [first, second, isFirst] = [new Effort(), new Effort(), firstOfItsKind()];
  const noted = new Map<Work, Share[]>();
  for (const work of touched.some(({ byName }) => byName.size > 0) ? list : []) {
    if (first.spent) break;
    yield;
    if (!touched.some((each) => each.applyingTo(work.route))) continue;
    const shares = yield* sharesOf(inquire(fleet, work.route), first);
    if (shares.length > 0 && isFirst(work)) noted.set(work, shares);
  }
  yield* undo;
  const entries: Moved[] = [];
  for (const [work, after] of noted) {
    if (second.spent) break;
    const before = yield* sharesOf(inquire(fleet, work.route), second);
    if (before.length > 0 && valuesDiffer(before, after)) entries.push({ work, before, after });
  }
  return { entries, cut: first.spent || second.spent };
}
