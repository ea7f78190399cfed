import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { timestampOf } from "../../api/fields.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Route } from "../../core/fleet/rows.js";
import { signatureOf } from "../../core/fleet/signature.js";
import { workloadRoute } from "../../core/routing/takers.js";
import { compareText } from "../../core/words.js";
import type { WorkSchema } from "../../gen/caproute/v1/audit_pb.js";
import { routeMessage } from "../../scheduling/leases/message.js";
import type { Lane } from "../../store/database.js";
import { WorkflowEntity, WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import { SeenRouteEntity, type SeenRouteRow } from "../../store/entities/record.js";
import { ScheduleEntity, SubscriptionEntity } from "../../store/entities/triggers.js";
import { sql } from "../../store/fragment.js";
import { eachRow, scanRows } from "../../store/scan.js";
import { statedRoute } from "../triggers/shared/destination.js";

/** Of requests that had a route, and as many again of those that had none, so that neither crowds out the other. */
const MOST_SEEN = 2_000;
const MOST_WORKLOADS = 10_000;

export interface Work {
  readonly route: Route;
  readonly workload?: WorkloadRow;
  readonly triggerId?: string;
  /** Of a workload or a trigger: sorts among the record's ids by when the work became what it is. */
  readonly sinceId?: string;
  readonly lastSeenTime?: number;
  /** Known only of requests: a workload or a trigger may never have had a route. */
  readonly wasRoutable: boolean;
}

export interface WorkList {
  /** Workloads by requirement, then triggers, the oldest first, then requests, the most recently seen first. */
  readonly work: readonly Work[];
  readonly truncated: boolean;
}

async function allOf<Row>(rows: AsyncIterable<Row>, most = Infinity): Promise<Row[]> {
  const all: Row[] = [];
  for await (const row of rows) if (all.push(row) === most) break;
  return all;
}

async function recentRequests(lane: Lane, namespace: string): Promise<WorkList> {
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
      const signature = signatureOf(route) + JSON.stringify(route.costs ?? "");
      const known = found.get(signature);
      const lastSeenTime = Math.max(row.seenTime, known?.lastSeenTime ?? 0);
      found.set(signature, { route, lastSeenTime, wasRoutable: routable || known?.wasRoutable === true });
    }
  }
  return { work: [...found.values()].sort((a, b) => b.lastSeenTime - a.lastSeenTime), truncated };
}

/** The tasks of the triggers that can still fire: a schedule that is paused or has ended has no next time. */
async function triggerWork(lane: Lane, namespace: string, catalog: readonly WorkloadRow[]): Promise<Work[]> {
  const fields = ["id", "requirements", "workloadId", "principal", "pin", "terms"];
  const triggers = [
    ...(await allOf(
      eachRow(lane, namespace, { entity: ScheduleEntity, fields, filters: [sql`next_time is not null`] }),
    )),
    ...(await allOf(eachRow(lane, namespace, { entity: SubscriptionEntity, fields, filters: [sql`not paused`] }))),
  ];
  const ofWorkload = new Map(catalog.map((workload) => [workload.id, workload]));
  const name = [...new Set(triggers.flatMap(({ terms }) => terms.workflow ?? []))];
  const workflows = name.length > 0 ? await lane.em().find(WorkflowEntity, { namespace, name }) : [];
  const locks = new Map(workflows.map((workflow) => [workflow.name, workflow.lockedAgent]));
  return triggers
    .sort((a, b) => compareText(a.id, b.id))
    .flatMap(({ id, workloadId, principal, pin, terms, ...own }): Work | Work[] => {
      const workload = ofWorkload.get(workloadId ?? "");
      const requirements = workloadId ? workload && [workload.requirement] : own.requirements;
      if (!requirements) return [];
      const revisionId = workload?.revisionId ?? "";
      const lock = locks.get(terms.workflow ?? "") || null;
      const route = statedRoute({ principal, pin: pin ?? lock, terms }, requirements);
      return { route, triggerId: id, sinceId: compareText(revisionId, id) > 0 ? revisionId : id, wasRoutable: false };
    });
}

/** The work that drift and previews check. */
export async function workToCheck({ database }: Context, asker: Asker): Promise<WorkList> {
  const { namespace } = asker;
  const lane = database.for(asker);
  const requests = await recentRequests(lane, namespace);
  const source = { entity: WorkloadEntity, fields: ["id", "flow", "name", "requirement", "revisionId"] };
  const catalog = await allOf(eachRow(lane, namespace, source, "requirement"), MOST_WORKLOADS + 1);
  const workloads = catalog.slice(0, MOST_WORKLOADS).map((workload) => ({
    route: workloadRoute(workload.requirement),
    workload,
    sinceId: workload.revisionId ?? workload.id,
    wasRoutable: false,
  }));
  const triggers = await triggerWork(lane, namespace, catalog);
  return {
    work: [...workloads, ...triggers, ...requests.work],
    truncated: requests.truncated || catalog.length > MOST_WORKLOADS,
  };
}

/** Makes a test that passes only the first of the requests that differ in nothing but their costs. */
export function firstOfItsKind(): (work: Work) => boolean {
  const kinds = new Set<string>();
  return ({ route, lastSeenTime }) =>
    !route.costs || lastSeenTime === undefined || kinds.size < kinds.add(signatureOf(route)).size;
}

export function workMessage({ route, workload, triggerId, lastSeenTime }: Work): MessageInitShape<typeof WorkSchema> {
  return {
    route: routeMessage(route),
    workloadId: workload?.id,
    workloadName: workload?.name,
    triggerId,
    lastSeenTime: timestampOf(lastSeenTime),
  };
}
