import type { Context } from "../../api/context.js";
import { enumFilter, queryOf, required } from "../../api/fields.js";
import { type Page, pagerOf } from "../../api/paging.js";
import type { Asker, Names, Resource } from "../../api/resource/declaration.js";
import { resourceHandlers } from "../../api/resource/handlers.js";
import { keyIn, messageOf } from "../../api/resource/read.js";
import { existing, save } from "../../api/resource/write.js";
import { ADMINS, EVERYONE, type Handlers, WORKERS } from "../../api/service.js";
import { canonical } from "../../core/capability/normalise.js";
import { Rejection } from "../../core/rejection.js";
import { slugOf } from "../../core/slug.js";
import { countOf } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import {
  type CatalogService,
  type Flow,
  FlowSchema,
  type ListWorkloadsRequest,
  WorkloadSchema,
} from "../../gen/caproute/v1/catalog_pb.js";
import { madeMessage } from "../../scheduling/tasks/message.js";
import { WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import { ScheduleEntity, SubscriptionEntity } from "../../store/entities/triggers.js";
import type { Transaction } from "../../store/transaction.js";
import { runWorkload } from "./run-workload.js";
import {
  routeWarnings,
  statedRequirement,
  type WorkloadFields,
  workloadFields,
  workloadMessage,
  workloadNotFound,
  workloadRow,
} from "./workload.js";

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
  { namespace }: Asker,
): Promise<Page<WorkloadRow> & { totalSize: number }> {
  const { size, after, cut, pick } = pagerOf(request, "workloads");
  const flow = enumFilter<typeof Flow>(FlowSchema, request.flow, "flow");
  const query = queryOf(request.query);
  if (flow === "TOOL" || flow === "SKILL") return { items: [], nextPageToken: "", totalSize: 0 };
  const em = database.orm.em.fork();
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

/** The requirements of other workloads that these fields could clash with. */
async function takenNear({ em, namespace }: Transaction, fields: WorkloadFields, id: string): Promise<Set<string>> {
  const requirement = statedRequirement(fields, "workload") ?? {
    $like: `${fields.flow.toLowerCase()}:${slugOf(fields.name) ?? ""}%`,
  };
  const where = { namespace, requirement, id: { $ne: id } };
  const rows = await em.find(WorkloadEntity, where, { fields: ["requirement"] });
  return new Set(rows.map((row) => row.requirement));
}

async function write(transaction: Transaction, { caller }: Asker, fields: WorkloadFields, before?: WorkloadRow) {
  const id = before?.id ?? transaction.newId();
  const row = workloadRow(id, fields, await takenNear(transaction, fields, id), "workload", before);
  const isNewWork = row.requirement !== before?.requirement;
  const revision = before && isNewWork && { revisionId: transaction.newId() };
  const record = save(workloads, transaction, caller, before, { ...row, ...revision });
  return {
    run(turn: Turn) {
      const { fleet } = turn.draft;
      record(turn);
      const workload = messageOf(workloads, row, { fleet, caller, related: undefined });
      return { workload, warnings: isNewWork ? routeWarnings(row, fleet) : [] };
    },
  };
}

export function workloadHandlers(context: Context) {
  const { engine } = context;
  return {
    ...resourceHandlers(context, workloads),
    createWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const fields = workloadFields(required(request.workload, "workload"), "workload");
        return engine.transact(call.namespace, (transaction) => write(transaction, call, fields));
      },
    },
    updateWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const { namespace, caller } = call;
        const workload = required(request.workload, "workload");
        const named = keyIn(workloads, workload.workloadId, "workload.workload_id");
        const expected = { ...named, etag: workload.etag, etagField: "workload.etag" };
        return engine.transact(namespace, async (transaction) => {
          const stored = await transaction.em.findOne(WorkloadEntity, { namespace, id: named.key });
          const before = existing(workloads, stored, caller, expected);
          return write(transaction, call, workloadFields(workload, "workload", before), before);
        });
      },
    },
    runWorkload: {
      roles: WORKERS,
      handle: async (request, call) => madeMessage(context, await runWorkload(context, request, call), call),
    },
  } satisfies Partial<Handlers<typeof CatalogService>>;
}
