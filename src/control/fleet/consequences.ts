// What the reply to a prune says beyond its changes.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Sliced } from "../../core/slices.js";
import { countOf } from "../../core/words.js";
import { GainedAuthoritySchema, LostRouteSchema } from "../../gen/caproute/v1/admin_pb.js";
import { Routability } from "../../gen/caproute/v1/audit_pb.js";
import type { Impact } from "../impact/impact.js";
import { routeChanges } from "../impact/routes.js";
import { firstFew, MOST_LISTED } from "./first-few.js";

export interface Consequences {
  readonly lostRoutes: MessageInitShape<typeof LostRouteSchema>[];
  readonly gainedAuthority: MessageInitShape<typeof GainedAuthoritySchema>[];
  readonly warnings: string[];
}

/** Call it while the fleet still holds the change. */
export function* consequencesOf(fleet: Fleet, { lost, authority, revoked, truncated }: Impact): Sliced<Consequences> {
  const changes = yield* routeChanges(fleet, lost.slice(0, MOST_LISTED));
  const all = changes.map(({ work, after, routingReason }) => ({
    route: work?.route,
    workloadName: work?.workloadName,
    triggerId: work?.triggerId,
    triggerName: work?.triggerName,
    waiterCount: work?.waiterCount,
    temporary: after === Routability.UNAVAILABLE,
    routingReason,
  }));
  const routes = firstFew(LostRouteSchema, all, "lost_routes", lost.length);
  const gains = authority.slice(0, MOST_LISTED).map(({ principals, capabilities, groups, ...gain }) => ({
    principals: [...principals],
    capabilities: [...capabilities],
    groups: [...groups],
    ...gain,
  }));
  const gained = firstFew(GainedAuthoritySchema, gains, "gained_authority", authority.length);
  // Taking authority away needs no force: whoever held a lease could otherwise keep the rule from going.
  const lapsing = revoked.filter(({ atRenewal }) => atRenewal);
  const warnings = [...routes.warnings, ...gained.warnings];
  if (lapsing[0])
    warnings.push(`${countOf(lapsing.length, "live lease")} will not be renewed, the first since ${lapsing[0].reason}`);
  if (truncated) warnings.push("there is more work than was tried, so more may lose its route than is listed");
  return { lostRoutes: routes.entries, gainedAuthority: gained.entries, warnings };
}
