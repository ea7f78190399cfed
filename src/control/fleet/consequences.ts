// What the reply to a prune says beyond its changes.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Fleet } from "../../core/fleet/fleet.js";
import { Rejection } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import { countOf } from "../../core/words.js";
import { type ApplyFleetRequest, GainedAuthoritySchema, LostRouteSchema } from "../../gen/caproute/v1/admin_pb.js";
import { Routability } from "../../gen/caproute/v1/audit_pb.js";
import type { Impact } from "../impact/impact.js";
import { routeChanges } from "../impact/routes.js";
import { firstFew, MOST_LISTED } from "./first-few.js";

interface Consequences {
  readonly lostRoutes: MessageInitShape<typeof LostRouteSchema>[];
  readonly gainedAuthority: MessageInitShape<typeof GainedAuthoritySchema>[];
  readonly warnings: string[];
}

const LEASES_NAMED = 5;

/** Refuses a prune that takes the authority of live leases, unless it is forced or only tried. Then it warns. */
export function checkLapsing({ prune, force, validateOnly }: ApplyFleetRequest, { revoked }: Impact): string[] {
  const lapsing = revoked.filter(({ atRenewal }) => atRenewal);
  if (prune.length === 0 || lapsing.length === 0) return [];
  const named = lapsing.slice(0, LEASES_NAMED).map(({ lease, reason }) => `${lease.id} (${reason})`);
  const more = lapsing.length > named.length ? ` and ${lapsing.length - named.length} more` : "";
  const count = countOf(lapsing.length, "live lease");
  const which = named.join(", ") + more;
  if (force || validateOnly) return [`${count} will not be renewed${force ? "" : ", which needs force"}: ${which}`];
  throw new Rejection(
    "PRUNE_REVOKES_LEASES",
    `${count} would not be renewed: ${which}; wait for the work to end, or set force to go on`,
  );
}

/** Call it while the fleet still holds the change. */
export function* consequencesOf(fleet: Fleet, { lost, authority, truncated }: Impact): Sliced<Consequences> {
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
  const warnings = [...routes.warnings, ...gained.warnings];
  if (truncated) warnings.push("there is more work than was tried, so more may lose its route than is listed");
  return { lostRoutes: routes.entries, gainedAuthority: gained.entries, warnings };
}
