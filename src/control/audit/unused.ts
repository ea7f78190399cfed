import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { firstOf } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";

const MOST_REQUIREMENTS = 50_000;
const MOST_KINDS = 100_000;
const GROUPS_SHOWN = 5;

/** A null says that there are more kinds of request than were read. */
const SERVED = `with kinds as (select route->'requirements' as list from seen_route where namespace = $1 and routable limit $3)
  select null as requirement from kinds having count(*) = $3
  union all select distinct jsonb_array_elements_text(list) from kinds limit $2`;

interface Unused {
  readonly pattern: string;
  readonly groups: string[];
}

/** Every requirement of work that had a route within the retention, or undefined if there are too many. */
export async function servedRequirements({ database }: Context, asker: Asker): Promise<string[] | undefined> {
  const { namespace } = asker;
  const values = [namespace, MOST_REQUIREMENTS + 1, MOST_KINDS + 1];
  const rows = await database.for(asker).query<{ requirement: string | null }>(SERVED, values);
  const served = rows.flatMap(({ requirement }) => requirement ?? []);
  return rows.length > Math.min(served.length, MOST_REQUIREMENTS) ? undefined : served;
}

/**
 * A grant names only its agent's best pattern. Going by that would call a pattern unused when a closer one hides it
 * or it has just been added, so the work's requirements are matched against the patterns of today.
 */
export function* unusedPatterns(fleet: Fleet, served: readonly string[], count: number): Sliced<Unused[]> {
  const requirements = new Set(served);
  // A lease can be renewed for longer than its request is remembered.
  for (const { route } of fleet.leases.values()) {
    for (const text of route.requirements) requirements.add(text);
    yield;
  }
  const used = new Set<string>();
  for (const requirement of requirements) {
    for (const { text } of fleet.index.match(requirement)) used.add(text);
    yield;
  }
  const first = yield* firstOf(fleet.index.all(), count, compareText, ({ text }) =>
    used.has(text) ? undefined : text,
  );
  const unused: Unused[] = [];
  for (const pattern of first) {
    const holders = fleet.index.get(pattern)?.value.agents ?? [];
    unused.push({ pattern, groups: yield* firstOf(holders, GROUPS_SHOWN, compareText, (agent) => agent.group) });
  }
  return unused;
}
