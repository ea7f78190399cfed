import type { MessageInitShape } from "@bufbuild/protobuf";
import { timestampOf } from "../../api/fields.js";
import type { Route } from "../../core/fleet/rows/request.js";
import type { WaiterRow } from "../../core/fleet/rows/work.js";
import { signatureOf } from "../../core/fleet/signature.js";
import type { WorkSchema } from "../../gen/caproute/v1/audit_pb.js";
import { routeMessage } from "../../scheduling/leases/message.js";
import type { Lane } from "../../store/database.js";
import type { WorkloadRow } from "../../store/entities/catalog.js";
import { SeenRouteEntity, type SeenRouteRow } from "../../store/entities/record.js";
import { sql } from "../../store/fragment.js";
import { scanRows } from "../../store/scan.js";

/** Of requests that had a route, and as many again of those that had none, so that neither crowds out the other. */
const MOST_SEEN = 2_000;
const TASKS_NAMED = 10;

export interface Work {
  readonly route: Route;
  readonly workload?: WorkloadRow;
  readonly triggerId?: string;
  readonly triggerName?: string;
  /** Of a workload or a trigger: sorts among the record's ids by when the work became what it is. */
  readonly sinceId?: string;
  /** Of a trigger: why each firing would fail, whatever the fleet holds. */
  readonly blocked?: string;
  readonly lastSeenTime?: number;
  /** The tasks or Lease calls of this kind that wait. */
  readonly waiters?: readonly WaiterRow[];
  /** Known only of requests: a workload or a trigger may never have had a route. */
  readonly wasRoutable: boolean;
}

export interface WorkList {
  readonly work: readonly Work[];
  readonly truncated: boolean;
}

/** Equal for routes that have a route alike in any fleet. */
export function kindOf(route: Route): string {
  return route.costs ? signatureOf(route) + JSON.stringify(route.costs) : signatureOf(route);
}

/** Undefined for a request. */
export function storedIdOf({ triggerId, workload }: Work): string | undefined {
  return triggerId ?? workload?.id;
}

/** The most recently seen first. */
export async function recentRequests(lane: Lane, namespace: string): Promise<WorkList> {
  const found = new Map<string, Work & { lastSeenTime: number }>();
  let truncated = false;
  for (const routable of [true, false]) {
    const sources = [{ entity: SeenRouteEntity, run: sql`routable = ${routable} and namespace = ${namespace}` }];
    const scan = { namespace, sources, key: "seen_time", order: "desc", most: MOST_SEEN } as const;
    const { rows, reached } = await scanRows<SeenRouteRow>(lane, scan);
    truncated ||= reached !== undefined;
    for (const row of rows) {
      // Whoever reads this may see every group.
      const route = { ...row.route, restricted: undefined };
      const signature = kindOf(route);
      const known = found.get(signature);
      const lastSeenTime = Math.max(row.seenTime, known?.lastSeenTime ?? 0);
      found.set(signature, { route, lastSeenTime, wasRoutable: routable || known?.wasRoutable === true });
    }
  }
  return { work: [...found.values()].sort((a, b) => b.lastSeenTime - a.lastSeenTime), truncated };
}

/** Makes a test that passes only the first of the requests that differ in nothing but their costs. */
export function firstOfItsKind(): (work: Work) => boolean {
  const kinds = new Set<string>();
  return (work) =>
    !work.route.costs || storedIdOf(work) !== undefined || kinds.size < kinds.add(signatureOf(work.route)).size;
}

export function workMessage(work: Work): MessageInitShape<typeof WorkSchema> {
  const { route, workload, triggerId, triggerName, lastSeenTime, waiters = [] } = work;
  return {
    route: routeMessage(route),
    workloadId: workload?.id,
    workloadName: workload?.name,
    triggerId,
    triggerName,
    lastSeenTime: timestampOf(lastSeenTime),
    waiterCount: waiters.length,
    taskIds: waiters.slice(0, TASKS_NAMED).flatMap(({ terms }) => terms.taskId ?? []),
  };
}
