import type { Context } from "../../api/context.js";
import { enumFilter, queryOf } from "../../api/fields.js";
import { type CountedPage, pagerOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import type { Asker, Names, Resource } from "../../api/resource/declaration.js";
import { EVERYONE } from "../../api/service.js";
import { canonical } from "../../core/capability/normalise.js";
import { Rejection } from "../../core/rejection.js";
import { atOnce } from "../../core/slices.js";
import { countOf } from "../../core/words.js";
import { type Flow, FlowSchema, type ListWorkloadsRequest, WorkloadSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import { ScheduleEntity, SubscriptionEntity } from "../../store/entities/triggers.js";
import { sql } from "../../store/fragment.js";
import { eachRow, scanRows } from "../../store/scan.js";
import type { Transaction } from "../../store/transaction.js";
import { keptForAgents } from "./agents-use.js";
import { type Takers, takersFor, workloadMessage, workloadNotFound } from "./workload.js";

/** A paused trigger counts too, since it would fail once it was resumed. */
async function checkUnused({ em, namespace }: Transaction, rows: readonly WorkloadRow[]): Promise<void> {
  const where = { namespace, workloadId: rows.map(({ id }) => id) };
  const options = { fields: ["id", "name", "workloadId"], disableIdentityMap: true } as const;
  const all = [
    ...(await em.find(ScheduleEntity, where, options)),
    ...(await em.find(SubscriptionEntity, where, options)),
  ];
  const [first] = all;
  if (!first) return;
  const users = all.filter(({ workloadId }) => workloadId === first.workloadId);
  const count = countOf(users.length, "schedule or subscription", "schedules or subscriptions");
  const used = rows.find(({ id }) => id === first.workloadId);
  throw new Rejection(
    "WORKLOAD_IN_USE",
    `workload ${used?.requirement} is used by ${count}, such as ${first.name || first.id}, which must be deleted first`,
    { field: "workload_id" },
  );
}

async function pageOf(
  { database }: Context,
  request: ListWorkloadsRequest,
  asker: Asker,
): Promise<CountedPage<WorkloadRow>> {
  const { namespace } = asker;
  const { size, after, tokenAfter, gather } = pagerOf(request, "workloads");
  const flow = enumFilter<typeof Flow>(FlowSchema, request.flow, "flow");
  const query = queryOf(request.query);
  if (flow === "TOOL" || flow === "SKILL") return { items: [], nextPageToken: "", totalSize: 0 };
  const source = { entity: WorkloadEntity, filters: flow ? [sql`flow = ${flow}`] : [] };
  // How the database folds case depends on its locale, so names are searched here.
  if (query !== "")
    return gather(
      eachRow(database.for(asker), namespace, source),
      (row) => row.requirement,
      (row) => row.requirement.includes(query) || canonical(row.name).includes(query),
    );
  // A requirement begins with its flow, and a semicolon sorts next after a colon.
  const [from, below] = flow ? [`${flow.toLowerCase()}:`, `${flow.toLowerCase()};`] : [];
  const scan = { namespace, sources: [source], key: "requirement", order: "asc", above: after ?? from, below } as const;
  const { rows, reached } = await scanRows<WorkloadRow>(database.for(asker), { ...scan, most: size });
  const totalSize = await database
    .for(asker)
    .em()
    .count(WorkloadEntity, { namespace, ...(flow && { flow }) });
  return { items: rows, nextPageToken: reached === undefined ? "" : tokenAfter(reached), totalSize };
}

/** Unset in the reply to a write, which finds them in its turn. */
type KnownTakers = ReadonlyMap<WorkloadRow, Takers> | undefined;

function readTakers(context: Context, asker: Asker, rows: readonly WorkloadRow[]): Promise<KnownTakers> {
  return readInParts(context, asker, function* (fleet) {
    const takers = new Map<WorkloadRow, Takers>();
    for (const row of rows) takers.set(row, yield* takersFor(row, fleet, asker.caller));
    return takers;
  });
}

export const workloads: Resource<WorkloadRow, typeof WorkloadSchema, KnownTakers> & Names<"workload", "id"> = {
  kind: "workload",
  key: "id",
  schema: WorkloadSchema,
  home: { entity: WorkloadEntity, checkUnused, keeps: keptForAgents("workload_id", ({ id }) => id) },
  fields: {
    id: "identity",
    flow: "identity",
    name: "shown",
    slug: "shown",
    description: "shown",
    requirement: "state",
    revisionId: "state",
  },
  readers: EVERYONE,
  nameOf: (row) => row.requirement,
  maySee: () => true,
  notFound: workloadNotFound,
  related: readTakers,
  message: (row, { fleet, caller, related }) =>
    workloadMessage(row, related?.get(row) ?? atOnce(takersFor(row, fleet, caller))),
  page: pageOf,
};
