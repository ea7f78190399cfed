// The live leases and tasks that a change ends.
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { LeaseRow, TaskRow } from "../../core/fleet/rows/work.js";
import { missingAuthority } from "../../core/routing/gate-authorized.js";
import { inquire } from "../../core/routing/inquiry.js";
import { forEachOf, type Sliced } from "../../core/slices.js";

export interface Revoked {
  readonly lease: LeaseRow;
  readonly reason: string;
  /** It loses its authority, which only its next renewal finds out. Otherwise the change itself ends it. */
  readonly atRenewal: boolean;
}

/** The leases that their next renewal would revoke, by id. */
export function* unauthorized(fleet: Fleet): Sliced<Map<string, Revoked>> {
  const found = new Map<string, Revoked>();
  const note = (lease: LeaseRow | undefined, reason: string) =>
    lease && found.set(lease.id, { lease, reason, atRenewal: true });
  yield* forEachOf(fleet.leases.values(), (lease) => {
    const [lost] = missingAuthority(lease.group, inquire(fleet, lease.route));
    if (!lost) return;
    note(lease, `${lost.principal} is no longer authorized to use ${lost.capability} through ${lease.group}`);
    for (const id of fleet.leasesBelow.get(lease.id))
      if (!found.has(id)) note(fleet.leases.get(id), `it was delegated from lease ${lease.id}, which is revoked`);
  });
  return found;
}

/** `already` is what `unauthorized` gave before the change. */
export function* endedBy(
  fleet: Fleet,
  changes: readonly Change[],
  already: ReadonlyMap<string, Revoked>,
): Sliced<{ revoked: Revoked[]; endedTasks: TaskRow[] }> {
  const revoked: Revoked[] = [];
  const endedTasks: TaskRow[] = [];
  yield* forEachOf(changes, ({ table, before, row }) => {
    if (table === "lease" && before && row && row.state !== "ACTIVE")
      revoked.push({ lease: row, reason: row.endReason ?? "", atRenewal: false });
    if (table === "task" && before && row && row.endTime !== null) endedTasks.push(row);
  });
  if (changes.some(({ table }) => table === "rule"))
    yield* forEachOf(yield* unauthorized(fleet), ([id, each]) => already.has(id) || revoked.push(each));
  return { revoked, endedTasks };
}
