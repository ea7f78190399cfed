import { stepThrough } from "../budget.js";
import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Terms } from "../fleet/rows/request.js";
import type { LeaseRow, TaskRow } from "../fleet/rows/work.js";
import type { Sliced } from "../slices.js";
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

/** Each is looked up when it is reached, since ending one can end another that was delegated from it. */
function* stillLive<Row extends { id: string }>(
  rows: readonly Row[],
  live: Pick<Map<string, Row>, "get">,
): Generator<Row> {
  for (const { id } of rows) {
    const row = live.get(id);
    if (row) yield row;
  }
}

/** Returns false if there is more than one turn can end. */
export function* endWork(draft: Draft, { leases, tasks }: TokenWork, actor: string): Sliced<boolean> {
  const [{ fleet }, budget] = [draft, draft.budget()];
  const by = `${actor}, who revoked its token`;
  const ending = { state: "REVOKED", reason: { code: "TOKEN_REVOKED", text: "its token was revoked" } } as const;
  return (
    (yield* stepThrough(budget, stillLive(tasks, fleet.tasks), (task) => cancelTask(draft, task, by))) &&
    (yield* stepThrough(budget, stillLive(leases, fleet.leases), (lease) => endLease(draft, lease, ending)))
  );
}
