import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { compareText } from "../../core/words.js";

const MOST_REQUIREMENTS = 50_000;
const GROUPS_SHOWN = 5;

const SERVED = `select distinct jsonb_array_elements_text(route->'requirements') as requirement from seen_route
  where namespace = $1 and routable limit $2`;

export interface Unused {
  readonly pattern: string;
  readonly groups: string[];
}

/** Every requirement of work that had a route within the retention, or undefined if there are too many. */
export async function servedRequirements({ database }: Context, asker: Asker): Promise<string[] | undefined> {
  const { namespace } = asker;
  const rows = await database.for(asker).query<{ requirement: string }>(SERVED, [namespace, MOST_REQUIREMENTS + 1]);
  return rows.length > MOST_REQUIREMENTS ? undefined : rows.map(({ requirement }) => requirement);
}

/** The alphabetically first distinct texts, without sorting what may be a million. */
function firstOf<Item>(items: Iterable<Item>, count: number, textOf: (item: Item) => string | undefined): string[] {
  let kept = new Set<string>();
  let last: string | undefined;
  const cut = (): string[] => [...kept].sort(compareText).slice(0, count);
  for (const item of items) {
    const text = textOf(item);
    if (text === undefined || (last !== undefined && compareText(text, last) >= 0)) continue;
    if (kept.add(text).size < 2 * count) continue;
    const first = cut();
    kept = new Set(first);
    last = first.at(-1);
  }
  return cut();
}

/**
 * A grant names only its agent's best pattern. Going by that would call a pattern unused when a closer one hides it
 * or it has just been added, so the work's requirements are matched against the patterns of today.
 */
export function unusedPatterns(fleet: Fleet, served: readonly string[], count: number): Unused[] {
  const requirements = new Set(served);
  // A lease can be renewed for longer than its request is remembered.
  for (const { route } of fleet.leases.values()) for (const text of route.requirements) requirements.add(text);
  const used = new Set([...requirements].flatMap((text) => fleet.index.match(text)));
  return firstOf(fleet.index.all(), count, (pattern) => (used.has(pattern) ? undefined : pattern.text)).map(
    (pattern) => ({
      pattern,
      groups: firstOf(fleet.index.get(pattern)?.value.agents ?? [], GROUPS_SHOWN, (agent) => agent.group),
    }),
  );
}
