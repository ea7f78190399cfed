import type { JSX } from "preact";
import { useSession } from "../../data/session.js";
import { useAnswer } from "../../data/use-read.js";

/** How many approvals or connection requests wait for an admin, or how many of both. */
export function PendingCount({ of }: { of?: "approvals" | "connections" }): JSX.Element | null {
  const { api, namespace } = useSession();
  const { data } = useAnswer([namespace, ["PendingCounts"], null], (call) => api.audit.getOverview({}, call));
  const counts = { approvals: data?.pendingApprovalCount ?? 0, connections: data?.pendingConnectionCount ?? 0 };
  const count = of ? counts[of] : counts.approvals + counts.connections;
  return count === 0 ? null : (
    <span class="badge warn count">
      {count > 99 ? "99+" : count}
      <span class="unseen"> waiting</span>
    </span>
  );
}
