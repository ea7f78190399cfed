import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { LeaseRow, TaskRow, Terms } from "../fleet/rows.js";
import { endLease } from "./end-lease.js";
import { cancelTask } from "./tasks.js";

export interface TokenWork {
  /** Plain leases. Those of tasks go with their tasks. */
  readonly leases: readonly LeaseRow[];
  readonly tasks: readonly TaskRow[];
}

/** The live work that a token asked for. Work stored by 0.1.0 names only its owner, and counts as each of its tokens'. */
export function workOf(fleet: Fleet, token: { readonly id: string; readonly principal: string }): TokenWork {
  const isIts = ({ tokenId, owner }: Terms): boolean => owner === token.principal && (tokenId ?? token.id) === token.id;
  return {
    leases: [...fleet.rows("lease")].filter(({ terms }) => terms.taskId === undefined && isIts(terms)),
    tasks: [...fleet.rows("task")].filter(({ terms }) => isIts(terms)),
  };
}

export function endWork(draft: Draft, { leases, tasks }: TokenWork, actor: string): void {
  // Ending one can end another that was delegated from it.
  for (const { id } of tasks) {
    const task = draft.fleet.tasks.get(id);
    if (task) cancelTask(draft, task, `${actor}, who revoked its token`);
  }
  for (const { id } of leases) {
    const lease = draft.fleet.leases.get(id);
    if (lease)
      endLease(draft, lease, { state: "REVOKED", reason: { code: "TOKEN_REVOKED", text: "its token was revoked" } });
  }
}
