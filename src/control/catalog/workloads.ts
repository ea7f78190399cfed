import type { Context } from "../../api/context.js";
import { enumFilter, idOf, queryOf, required } from "../../api/fields.js";
import { type Page, pagerOf } from "../../api/paging.js";
import { ADMINS, EVERYONE, type Handlers, WORKERS } from "../../api/service.js";
import { fold } from "../../core/capability/normalise.js";
import { Rejection } from "../../core/rejection.js";
import { countOf } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import {
  type CatalogService,
  type Flow,
  FlowSchema,
  type ListWorkloadsRequest,
} from "../../gen/caproute/v1/catalog_pb.js";
import { madeMessage } from "../../scheduling/tasks/message.js";
import { WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import { ScheduleEntity, SubscriptionEntity } from "../../store/entities/triggers.js";
import type { Transaction } from "../../store/transaction.js";
import { runWorkload } from "./run-workload.js";
import {
  existingWorkload,
  findWorkload,
  routeWarnings,
  workloadFields,
  workloadMessage,
  workloadRow,
} from "./workload.js";

function requirementsOf(rows: readonly WorkloadRow[]): Set<string> {
  return new Set(rows.map((row) => row.requirement));
}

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
  namespace: string,
  request: ListWorkloadsRequest,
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
  const matching = rows.filter((row) => row.requirement.includes(query) || fold(row.name).includes(query));
  return { ...pick(matching, keyOf), totalSize: matching.length };
}

export function workloadHandlers(context: Context) {
  const { engine } = context;

  return {
    createWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const fields = workloadFields(required(request.workload, "workload"), "workload");
        return engine.transact(call.namespace, async ({ em, namespace, newId }) => {
          const row = workloadRow(
            newId(),
            fields,
            requirementsOf(await em.find(WorkloadEntity, { namespace })),
            "workload",
          );
          em.persist(em.create(WorkloadEntity, { namespace, ...row }));
          return {
            run: ({ draft }: Turn) => ({
              workload: workloadMessage(row, draft.fleet, call.caller),
              warnings: routeWarnings(row, draft.fleet),
            }),
          };
        });
      },
    },
    updateWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const workload = required(request.workload, "workload");
        const id = idOf(workload.workloadId, "workload.workload_id");
        return engine.transact(call.namespace, async ({ em, namespace, newId }) => {
          const stored = await em.find(WorkloadEntity, { namespace });
          const before = existingWorkload(
            stored.find((row) => row.id === id),
            id,
          );
          const others = requirementsOf(stored.filter((row) => row !== before));
          const row = workloadRow(id, workloadFields(workload, "workload", before), others, "workload", before);
          const isRevised = row.requirement !== before.requirement;
          Object.assign(before, row, isRevised && { revisionId: newId() });
          return {
            run: ({ draft }: Turn) => ({
              workload: workloadMessage(row, draft.fleet, call.caller),
              warnings: isRevised ? routeWarnings(row, draft.fleet) : [],
            }),
          };
        });
      },
    },
    deleteWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const id = idOf(request.workloadId, "workload_id");
        return engine.transact(call.namespace, async (transaction) => {
          const { em, namespace } = transaction;
          const row = existingWorkload(await em.findOne(WorkloadEntity, { namespace, id }), id);
          await checkUnused(transaction, row);
          em.remove(row);
          return { result: {} };
        });
      },
    },
    getWorkload: {
      roles: EVERYONE,
      async handle(request, { namespace, caller }) {
        const row = await findWorkload(context, namespace, idOf(request.workloadId, "workload_id"));
        return engine.read(namespace, (fleet) => ({ workload: workloadMessage(row, fleet, caller) }));
      },
    },
    listWorkloads: {
      roles: EVERYONE,
      async handle(request, { namespace, caller }) {
        const { items, ...page } = await pageOf(context, namespace, request);
        const workloads = await engine.read(namespace, (fleet) =>
          items.map((row) => workloadMessage(row, fleet, caller)),
        );
        return { workloads, ...page };
      },
    },
    runWorkload: {
      roles: WORKERS,
      handle: async (request, call) => madeMessage(context, await runWorkload(context, request, call), call),
    },
  } satisfies Partial<Handlers<typeof CatalogService>>;
}
