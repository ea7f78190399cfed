import type { Context } from "../../api/context.js";
import { enumFilter, queryOf } from "../../api/fields.js";
import { type Page, pagerOf } from "../../api/paging.js";
import type { Asker, Names, Resource } from "../../api/resource/declaration.js";
import { EVERYONE } from "../../api/service.js";
import { canonical } from "../../core/capability/normalise.js";
import { Rejection } from "../../core/rejection.js";
import { countOf } from "../../core/words.js";
import { type Flow, FlowSchema, type ListWorkloadsRequest, WorkloadSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import { ScheduleEntity, SubscriptionEntity } from "../../store/entities/triggers.js";
import type { Transaction } from "../../store/transaction.js";
import { workloadMessage, workloadNotFound } from "./workload.js";

/** A paused trigger counts too, since it would fail once it was resumed. */
async function checkUnused({ em, namespace }: Transaction, { id, requirement }: WorkloadRow): Promise<void> {
  const where = { namespace, workloadId: id };
  const options = { fields: ["id"] } as const;
  const users = [
    ...(await em.find(ScheduleEntity, where, options)),
    ...(await em.find(SubscriptionEntity, where, options)),
  ];
  if (!users[0]) return;
  const count = countOf(users.length, "schedule or subscription", "schedules or subscriptions");
  throw new Rejection(
    "WORKLOAD_IN_USE",
    `workload ${requirement} is used by ${count}, such as ${users[0].id}, which must be deleted first`,
    { field: "workload_id" },
  );
}

async function pageOf(
  { database }: Context,
  request: ListWorkloadsRequest,
  asker: Asker,
): Promise<Page<WorkloadRow> & { totalSize: number }> {
  const { namespace } = asker;
  const { size, after, cut, pick } = pagerOf(request, "workloads");
  const flow = enumFilter<typeof Flow>(FlowSchema, request.flow, "flow");
  const query = queryOf(request.query);
  if (flow === "TOOL" || flow === "SKILL") return { items: [], nextPageToken: "", totalSize: 0 };
  const em = database.for(asker).em();
  const where = { namespace, ...(flow && { flow }) };
  const keyOf = (row: WorkloadRow): string => row.requirement;
  if (query === "") {
    const rest = { ...where, requirement: { $gt: after ?? "" } };
    const rows = await em.find(WorkloadEntity, rest, { orderBy: { requirement: "asc" }, limit: size + 1 });
    return { ...cut(rows, keyOf), totalSize: await em.count(WorkloadEntity, where) };
  }
  // How the database folds case depends on its locale, so names are searched here.
  const rows = await em.find(WorkloadEntity, where, { disableIdentityMap: true });
  const matching = rows.filter((row) => row.requirement.includes(query) || canonical(row.name).includes(query));
  return { ...pick(matching, keyOf), totalSize: matching.length };
}

export const workloads: Resource<WorkloadRow, typeof WorkloadSchema> & Names<"workload", "id"> = {
  kind: "workload",
  key: "id",
  schema: WorkloadSchema,
  home: { entity: WorkloadEntity, checkUnused },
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
  related: () => undefined,
  message: (row, { fleet, caller }) => workloadMessage(row, fleet, caller),
  page: pageOf,
};
