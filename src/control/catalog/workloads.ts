import type { Context } from "../../api/context.js";
import { enumFilter, idOf, queryOf, required } from "../../api/fields.js";
import { type Page, pagerOf } from "../../api/paging.js";
import { ADMINS, type Call, EVERYONE, type Handlers, WORKERS } from "../../api/service.js";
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
function checkUnused({ found }: Turn, { id, requirement }: WorkloadRow): void {
  const users = [...found(ScheduleEntity), ...found(SubscriptionEntity)].filter(({ workloadId }) => workloadId === id);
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

  /** Runs with every workload in view, so that no two can come to share a requirement. */
  function withAll<Result>(
    { namespace }: Call,
    run: (turn: Turn, stored: readonly WorkloadRow[]) => Result,
  ): Promise<Result> {
    const lookups = () => [{ entity: WorkloadEntity }];
    return engine.submit(namespace, { alone: true, lookups, run: (turn) => run(turn, turn.found(WorkloadEntity)) });
  }

  return {
    createWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const fields = workloadFields(required(request.workload, "workload"), "workload");
        return withAll(call, ({ draft, carry }, stored) => {
          const row = workloadRow(draft.next().id, fields, requirementsOf(stored), "workload");
          carry({ entity: WorkloadEntity, kind: "insert", row });
          return {
            workload: workloadMessage(row, draft.fleet, call.caller),
            warnings: routeWarnings(row, draft.fleet),
          };
        });
      },
    },
    updateWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const workload = required(request.workload, "workload");
        const id = idOf(workload.workloadId, "workload.workload_id");
        return withAll(call, ({ draft, carry }, stored) => {
          const before = existingWorkload(
            stored.find((row) => row.id === id),
            id,
          );
          const others = requirementsOf(stored.filter((row) => row !== before));
          const row = workloadRow(id, workloadFields(workload, "workload", before), others, "workload", before);
          const isRevised = row.requirement !== before.requirement;
          const revisionId = isRevised ? draft.next().id : before.revisionId;
          carry({ entity: WorkloadEntity, kind: "upsert", row: { ...row, revisionId } });
          const warnings = isRevised ? routeWarnings(row, draft.fleet) : [];
          return { workload: workloadMessage(row, draft.fleet, call.caller), warnings };
        });
      },
    },
    deleteWorkload: {
      roles: ADMINS,
      handle(request, call) {
        const id = idOf(request.workloadId, "workload_id");
        return engine.submit(call.namespace, {
          alone: true,
          lookups: () => [
            { entity: WorkloadEntity, by: { property: "id", values: [id] } },
            { entity: ScheduleEntity },
            { entity: SubscriptionEntity },
          ],
          run(turn) {
            checkUnused(turn, existingWorkload(turn.found(WorkloadEntity)[0], id));
            turn.carry({ entity: WorkloadEntity, kind: "delete", row: { id } });
            return {};
          },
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
