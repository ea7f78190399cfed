import type { Context } from "../../api/context.js";
import { boundedText, enumFilter, idOf, ifSet, isWithin, periodOf } from "../../api/fields.js";
import { type Page, type Pager, pagerOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import type { Call } from "../../api/service.js";
import { storedPage } from "../../api/stored-page.js";
import { normalisePrincipal } from "../../core/capability/normalise.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { compareText } from "../../core/words.js";
import { type LeaseState, LeaseStateSchema, type ListLeasesRequest } from "../../gen/caproute/v1/routing_pb.js";
import { LEASE_OWNER, LeaseEntity } from "../../store/entities/work.js";
import { contains, filedUnder, sql } from "../../store/fragment.js";
import { conditionsOf, passes, workFilterOf } from "./filters.js";
import { keyOfRequest } from "./request.js";
import { askedWith, leaseKeyOf } from "./request-id.js";

/** Joins two pages, as far back as both reach. Of a lease that is in both, the later page's copy is kept. */
function merged(pages: readonly Page<LeaseRow>[], { size, keyIn, tokenAfter }: Pager): Page<LeaseRow> {
  const [reached = ""] = pages
    .flatMap(({ nextPageToken }) => keyIn(nextPageToken) ?? [])
    .sort((a, b) => compareText(b, a));
  const byId = new Map(pages.flatMap(({ items }) => items).map((lease) => [lease.id, lease]));
  const all = [...byId.values()].filter(({ id }) => id >= reached).sort((a, b) => compareText(b.id, a.id));
  const last = all.length > size ? all[size - 1]?.id : reached;
  return { items: all.slice(0, size), nextPageToken: last ? tokenAfter(last) : "" };
}

/** One page of leases, newest first. No index holds the live ones in order, so those are looked for in memory. */
export async function leasePage(context: Context, request: ListLeasesRequest, call: Call): Promise<Page<LeaseRow>> {
  const { namespace, caller } = call;
  const pager = pagerOf(request, "leases");
  const filter = workFilterOf(request, caller);
  const state = enumFilter<typeof LeaseState>(LeaseStateSchema, request.state, "state");
  const period = periodOf(request);
  const owner = ifSet(request.owner, "owner", normalisePrincipal);
  const requestId = boundedText(request.requestId, "request_id", 4_096);
  const leaseId = ifSet(request.leaseId, "lease_id", idOf);
  const ancestor = ifSet(request.delegatedFrom, "delegated_from", idOf);
  // Whether a lease is listed would tell an agent a right guess at a hidden owner from a wrong one.
  if (caller.role === "AGENT" && owner && owner !== caller.principal) return { items: [], nextPageToken: "" };
  const matches = (lease: LeaseRow): boolean =>
    passes(lease, filter) &&
    isWithin(period, lease.createTime) &&
    (!leaseId || leaseId === lease.id) &&
    (!ancestor || (lease.route.chain ?? []).some((hop) => hop.leaseId === ancestor)) &&
    (!owner || owner === lease.terms.owner) &&
    (!requestId || lease.requestKey === leaseKeyOf(namespace, requestId, lease));
  const live = (): Promise<Page<LeaseRow>> =>
    readInParts(context, call, ({ leases }) => pager.search(leases.values(), ({ id }) => id, matches, "desc"));
  if (state === "ACTIVE") return live();

  const filters = conditionsOf(filter);
  if (state) filters.push(sql`state = ${state}`);
  if (owner) filters.push(contains("terms", { owner }));
  if (ancestor) filters.push(contains("route", { chain: [{ leaseId: ancestor }] }));
  const listing = { asker: call, pager, first: "newest", filters, period } as const;
  if (requestId && owner && filter.principal && !leaseId) {
    const key = keyOfRequest("lease", namespace, owner, filter.principal, requestId);
    return storedPage(context, LeaseEntity, { ...listing, runs: [sql`request_key = ${key}`] });
  }
  if (requestId) filters.push(askedWith(requestId));
  if (leaseId) return storedPage(context, LeaseEntity, { ...listing, runs: [sql`id = ${leaseId}`] });
  if (caller.role !== "CALLER") return storedPage(context, LeaseEntity, listing);
  const runs = [sql`${filedUnder(LEASE_OWNER, namespace, caller.principal)} and state <> 'ACTIVE'`];
  // The live ones first, or one that ends meanwhile would be in neither.
  const pages = state ? [] : [await live()];
  return merged([...pages, await storedPage(context, LeaseEntity, { ...listing, runs })], pager);
}
