// The work that a namespace's configuration stands for: its workloads, and the tasks that its triggers would make.
import type { EntityManager, EntitySchema } from "@mikro-orm/postgresql";
import type { Context } from "../../api/context.js";
import { Rejection } from "../../core/rejection.js";
import { workloadRoute } from "../../core/routing/takers.js";
import { mapInSlices } from "../../core/slices.js";
import { compareText, quote } from "../../core/words.js";
import { WorkflowEntity, WorkloadEntity } from "../../store/entities/catalog.js";
import { ConnectionEntity } from "../../store/entities/connections.js";
import { ScheduleEntity, SubscriptionEntity, type TriggerRow } from "../../store/entities/triggers.js";
import { shutOutReason } from "../triggers/connections/connection.js";
import { readCreators } from "../triggers/shared/creator.js";
import { statedRoute } from "../triggers/shared/destination.js";
import type { Work, WorkList } from "./work.js";

const MOST_WORKLOADS = 10_000;
const ROWS_A_READ = 1_000;
const TRIGGER_FIELDS = [
  "id",
  "requirements",
  "workloadId",
  "principal",
  "pin",
  "terms",
  "paused",
  "creator",
  "tokenId",
  "claims",
  "name",
  "namespaceOwned",
];

export interface Configured extends WorkList {
  /** The ids of the triggers that are paused or have ended. */
  readonly dormant: ReadonlySet<string>;
}

/** In the order of the first field. As plain rows, since a flush takes time for every entity that the ORM holds. */
async function readRows<Row extends object>(
  em: EntityManager,
  namespace: string,
  entity: EntitySchema<Row>,
  fields: readonly string[],
  most = Infinity,
): Promise<Row[]> {
  const [key = ""] = fields;
  const rows: Record<string, unknown>[] = [];
  for (;;) {
    const where = { namespace, [key]: { $gt: rows.at(-1)?.[key] ?? "" } };
    const options = { fields, orderBy: { [key]: "asc" }, limit: ROWS_A_READ, ctx: em.getTransactionContext() };
    const part = await em.getDriver().find(entity.meta.className, where as never, options as never);
    rows.push(...part);
    if (part.length < ROWS_A_READ || rows.length > most) return rows as Row[];
  }
}

/** Why a workflow refuses a trigger's task, whatever the fleet holds. Otherwise empty. */
function lockReason({ pin, terms: { workflow } }: TriggerRow, lock: string | undefined): string {
  if (workflow === undefined) return "";
  if (lock === undefined) return `its workflow ${quote(workflow)} does not exist`;
  return lock && pin && pin !== lock
    ? `its workflow ${quote(workflow)} is locked to ${quote(lock)}, but it is pinned to ${quote(pin)}`
    : "";
}

/** Workloads by requirement, then the triggers that can still fire, the oldest first. */
export async function configuredWork(context: Context, em: EntityManager, namespace: string): Promise<Configured> {
  const read = <Row extends object>(entity: EntitySchema<Row>, fields: string[], most?: number) =>
    readRows(em, namespace, entity, fields, most);
  const catalog = await read(WorkloadEntity, ["requirement", "id", "flow", "name", "revisionId"], MOST_WORKLOADS);
  const triggers = [
    ...(await read(ScheduleEntity, [...TRIGGER_FIELDS, "nextTime"])),
    ...(await read(SubscriptionEntity, [...TRIGGER_FIELDS, "connectionId"])),
  ].sort((a, b) => compareText(a.id, b.id));
  const workflows = triggers.length > 0 ? await read(WorkflowEntity, ["name", "lockedAgent"]) : [];
  const sources = triggers.length > 0 ? await read(ConnectionEntity, ["name", "id", "allowedPrincipals"]) : [];
  const creatorOf = await readCreators(context, em, namespace, triggers);
  const workloads = new Map(catalog.map((workload) => [workload.id, workload]));
  const locks = new Map(workflows.map(({ name, lockedAgent }) => [name, lockedAgent]));
  const connections = new Map(sources.map((connection) => [connection.id, connection]));
  const dormant = new Set<string>();

  function taskOf(trigger: (typeof triggers)[number]): Work[] {
    const { id, workloadId, principal, pin, terms } = trigger;
    const workload = workloads.get(workloadId ?? "");
    const requirements = workloadId ? workload && [workload.requirement] : trigger.requirements;
    if ("nextTime" in trigger ? trigger.nextTime === null : trigger.paused) dormant.add(id);
    if (!requirements || dormant.has(id)) return [];
    const [creator, lock] = [creatorOf(trigger), locks.get(terms.workflow ?? "")];
    const connection = "connectionId" in trigger && connections.get(trigger.connectionId);
    const blocked =
      (creator instanceof Rejection && creator.message) ||
      (connection && shutOutReason(connection, trigger)) ||
      lockReason(trigger, lock);
    const route = statedRoute({ principal, pin: pin ?? (lock || null), terms }, requirements);
    const revisionId = workload?.revisionId ?? "";
    const sinceId = compareText(revisionId, id) > 0 ? revisionId : id;
    return [{ route, triggerId: id, triggerName: trigger.name ?? undefined, sinceId, blocked, wasRoutable: false }];
  }

  const stored = catalog.slice(0, MOST_WORKLOADS).map((workload) => ({
    route: workloadRoute(workload.requirement),
    workload,
    sinceId: workload.revisionId ?? workload.id,
    wasRoutable: false,
  }));
  const tasks = await context.engine.inSlices(mapInSlices(triggers, taskOf));
  return { work: [...stored, ...tasks.flat()], truncated: catalog.length > MOST_WORKLOADS, dormant };
}
