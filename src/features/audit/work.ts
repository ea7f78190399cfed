import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Route } from "../../core/fleet/rows.js";
import { signatureOf } from "../../core/fleet/signature.js";
import { workloadRoute } from "../../core/routing/takers.js";
import type { WorkSchema } from "../../gen/caproute/v1/audit_pb.js";
import { WorkloadEntity, type WorkloadRow } from "../catalog/entities.js";
import type { Context } from "../context.js";
import { timestampOf } from "../fields.js";
import { routeMessage } from "../leases/message.js";
import { SeenRouteEntity } from "./entities.js";

/** Of requests that had a route, and as many again of those that had none, so that neither crowds out the other. */
const MOST_SEEN = 2_000;

export interface Work {
  readonly route: Route;
  readonly workload?: WorkloadRow;
  readonly lastSeenTime?: number;
  /** Known only of requests: a workload may never have had a route. */
  readonly wasRoutable: boolean;
}

export interface WorkList {
  /** Workloads by requirement, then requests, the most recently seen first. */
  readonly work: readonly Work[];
  readonly truncated: boolean;
}

/** The work that drift and previews check. */
export async function workToCheck({ database }: Context, namespace: string): Promise<WorkList> {
  const em = database.orm.em.fork();
  const found = new Map<string, Work & { lastSeenTime: number }>();
  let truncated = false;
  for (const routable of [true, false]) {
    const options = { orderBy: { seenTime: "desc", id: "asc" }, limit: MOST_SEEN + 1 } as const;
    const rows = await em.find(SeenRouteEntity, { namespace, routable }, options);
    truncated ||= rows.length > MOST_SEEN;
    for (const row of rows.slice(0, MOST_SEEN)) {
      // Whoever reads this may see every group.
      const route = { ...row.route, restricted: undefined };
      const signature = signatureOf(route);
      const known = found.get(signature);
      const lastSeenTime = Math.max(row.seenTime, known?.lastSeenTime ?? 0);
      found.set(signature, { route, lastSeenTime, wasRoutable: routable || known?.wasRoutable === true });
    }
  }
  const requests = [...found.values()].sort((a, b) => b.lastSeenTime - a.lastSeenTime);
  const catalog = await em.find(
    WorkloadEntity,
    { namespace },
    { orderBy: { requirement: "asc" }, disableIdentityMap: true },
  );
  const workloads = catalog.map((workload) => ({
    route: workloadRoute(workload.requirement),
    workload,
    wasRoutable: false,
  }));
  return { work: [...workloads, ...requests], truncated };
}

export function workMessage({ route, workload, lastSeenTime }: Work): MessageInitShape<typeof WorkSchema> {
  return {
    route: routeMessage(route),
    workloadId: workload?.id,
    workloadName: workload?.name,
    lastSeenTime: timestampOf(lastSeenTime),
  };
}
