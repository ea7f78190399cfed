import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { timestampOf } from "../../api/fields.js";
import { readInParts } from "../../api/read-in-parts.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Preference } from "../../core/fleet/preference.js";
import type { Target } from "../../core/fleet/rows/policy.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { Tally } from "../../core/shares.js";
import { forEachOf } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { CountPreferredGrantsResponseSchema } from "../../gen/caproute/v1/audit_pb.js";
import type { Lane } from "../../store/database.js";
import { LeaseEntity } from "../../store/entities/work.js";
import { sql } from "../../store/fragment.js";
import { queryByIndex, SCAN_STEPS, scanRows } from "../../store/scan.js";
import { changesOf } from "./listing.js";

const MOST_GRANTS = 2_000;
const FIELDS = ["id", "route", "agent", "group", "createTime"] as const;

type Grant = Pick<LeaseRow, (typeof FIELDS)[number]>;

/** The id of each preference's last change, of those after an id. */
async function lastChanges(lane: Lane, namespace: string, after: string): Promise<Map<string, string>> {
  const query = sql`select change->>'name' as name, max(id) as id from (
      select id, change from decision where ${changesOf(namespace)} and id > ${after} order by id desc limit ${SCAN_STEPS}
    ) changes where change->>'table' = 'preference' group by 1`;
  return new Map((await queryByIndex<{ name: string; id: string }>(lane, query)).map(({ name, id }) => [name, id]));
}

/** A lease does not hold its agent's version, so that of an agent that is gone is unknown. */
function targetOf({ agent, group }: Grant, preference: Preference, { agents }: Fleet): Target | undefined {
  const version = agents.byName.get(agent)?.row.version;
  const post = preference.posts.find(({ matches, target }) => matches({ group, version: version ?? target.version }));
  return version === undefined && post?.target.version ? undefined : post?.target;
}

export async function countPreferredGrants(
  context: Context,
  asker: Asker,
): Promise<MessageInitShape<typeof CountPreferredGrantsResponseSchema>> {
  const { namespace } = asker;
  await context.engine.catchUp(namespace);
  const lane = context.database.for(asker);
  const sources = [{ entity: LeaseEntity, fields: FIELDS }];
  const { rows } = await scanRows<Grant>(lane, { namespace, sources, order: "desc", most: MOST_GRANTS });
  const oldest = rows.at(-1);
  const changed = oldest && (await lastChanges(lane, namespace, oldest.id));

  return readInParts(context, asker, function* (fleet) {
    // A grant outside the targets is counted under its preference.
    const counts = new Tally<Target | Preference>();
    const since = new Map<Preference, number>();
    yield* forEachOf(rows, (grant) => {
      const preference = grant.route.pin === undefined ? fleet.preferences.applyingTo(grant.route) : undefined;
      if (!preference || grant.id < (changed?.get(preference.name) ?? "")) return;
      counts.add(targetOf(grant, preference, fleet) ?? preference, 1);
      since.set(preference, grant.createTime);
    });
    const counted = [...since.keys()].sort((a, b) => compareText(a.name, b.name));
    return {
      preferences: counted.map((preference) => ({
        preferenceName: preference.name,
        targetCounts: preference.row.tiers.flatMap(({ targets }) => targets.map((target) => counts.of(target))),
        otherCount: counts.of(preference),
        startTime: timestampOf(since.get(preference)),
      })),
    };
  });
}
