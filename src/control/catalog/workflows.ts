import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { ifSet, required } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { checkDistinct, type SectionReader } from "../../api/section.js";
import { ADMINS, EVERYONE, type Handlers } from "../../api/service.js";
import { checkClean } from "../../core/capability/clean.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import type { CatalogService, Workflow } from "../../gen/caproute/v1/catalog_pb.js";
import { WorkflowEntity, type WorkflowRow } from "../../store/entities/catalog.js";
import type { Transaction } from "../../store/transaction.js";

function workflowOf({ name, lockedAgent }: Workflow, field: string): WorkflowRow {
  return {
    name: normaliseName(name, `${field}.name`),
    lockedAgent: ifSet(lockedAgent, `${field}.locked_agent`, normaliseName) ?? "",
  };
}

function checkLock({ lockedAgent }: WorkflowRow, { agents }: Fleet, field: string): string[] {
  if (lockedAgent === "" || agents.byGroup.has(lockedAgent)) return [];
  const group = agents.byName.get(lockedAgent)?.group;
  if (group)
    throw invalid(`${field}.locked_agent`, `${quote(lockedAgent)} is one instance; lock its group ${quote(group)}`);
  return [`locked_agent ${quote(lockedAgent)} does not exist yet, so no task can start under it`];
}

function putWorkflow(
  { em, namespace }: Transaction,
  before: WorkflowRow | null | undefined,
  row: WorkflowRow,
  field: string,
): void {
  if (before) return void Object.assign(before, row);
  checkClean(`${field}.`, { name: row.name });
  em.persist(em.create(WorkflowEntity, { namespace, ...row }));
}

export function existingWorkflow(rows: readonly WorkflowRow[], name: string, field: string): WorkflowRow {
  const row = rows.find((workflow) => workflow.name === name);
  if (row) return row;
  throw new Rejection("WORKFLOW_NOT_FOUND", `${field} ${quote(name)} is not in this namespace; check the name`, {
    field,
  });
}

export const workflowSection: SectionReader = ({ workflows }) => {
  const rows = workflows.map((workflow, at) => workflowOf(workflow, `workflows[${at}]`));
  checkDistinct(
    rows.map(({ name }) => name),
    "workflows",
  );
  return async (transaction) => {
    const { em, namespace } = transaction;
    const stored = new Map(
      (rows.length > 0 ? await em.find(WorkflowEntity, { namespace }) : []).map((row) => [row.name, row]),
    );
    const written = rows.map((row, at) => {
      const difference = differenceOf(stored.get(row.name), row, ["lockedAgent"]);
      putWorkflow(transaction, stored.get(row.name), row, `workflows[${at}]`);
      return { row, difference, field: `workflows[${at}]` };
    });
    return ({ draft }) =>
      written.map(({ row, difference, field }) => ({
        kind: "workflow",
        name: row.name,
        ...difference,
        warnings: checkLock(row, draft.fleet, field).map((warning) => `${field} (${row.name}): ${warning}`),
      }));
  };
};

export function workflowHandlers({ engine, database }: Context) {
  return {
    putWorkflow: {
      roles: ADMINS,
      handle(request, { namespace }) {
        const workflow = workflowOf(required(request.workflow, "workflow"), "workflow");
        return engine.transact(namespace, async (transaction) => {
          const before = await transaction.em.findOne(WorkflowEntity, { namespace, name: workflow.name });
          putWorkflow(transaction, before, workflow, "workflow");
          return { run: ({ draft }: Turn) => ({ workflow, warnings: checkLock(workflow, draft.fleet, "workflow") }) };
        });
      },
    },
    deleteWorkflow: {
      roles: ADMINS,
      handle(request, { namespace }) {
        const name = normaliseName(request.workflowName, "workflow_name");
        return engine.transact(namespace, async ({ em }) => {
          em.remove(existingWorkflow(await em.find(WorkflowEntity, { namespace, name }), name, "workflow_name"));
          return { result: {} };
        });
      },
    },
    listWorkflows: {
      roles: EVERYONE,
      async handle(request, { namespace, caller }) {
        const pager = pagerOf(request, "workflows");
        const { items, nextPageToken } = pager.pick(
          await database.orm.em.fork().find(WorkflowEntity, { namespace }),
          (row) => row.name,
        );
        return engine.read(namespace, ({ policy }) => {
          const shown = (group: string): string =>
            !isRestricted(caller) || policy.opens(caller.principal, group) ? group : "";
          return {
            workflows: items.map(({ name, lockedAgent }) => ({ name, lockedAgent: shown(lockedAgent) })),
            nextPageToken,
          };
        });
      },
    },
  } satisfies Partial<Handlers<typeof CatalogService>>;
}
