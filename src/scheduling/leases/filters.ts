import { groupOf, isRestricted } from "../../api/caller.js";
import { ifSet } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { normaliseName, normalisePrincipal } from "../../core/capability/normalise.js";
import { contains } from "../../store/contains.js";
import { labelsOf } from "./request.js";

/** The filters that lists of leases and of tasks share, and the limit of what the caller may see. */
export function workFilters(
  request: { agent: string; principal: string; labels: Record<string, string> },
  { caller }: Call,
  alsoSeen: readonly object[] = [],
): object[] {
  const filters: object[] = [];
  const agent = ifSet(request.agent, "agent", normaliseName);
  const principal = ifSet(request.principal, "principal", normalisePrincipal);
  const labels = labelsOf(request.labels);
  if (agent) filters.push({ $or: [{ agent }, { group: agent }] });
  if (principal) filters.push(contains("route", { principal }));
  if (labels) filters.push(contains("terms", { labels }));
  if (isRestricted(caller)) {
    const group = groupOf(caller);
    const assigned = group === undefined ? [] : [{ group }];
    filters.push({ $or: [contains("terms", { owner: caller.principal }), ...assigned, ...alsoSeen] });
  }
  return filters;
}
