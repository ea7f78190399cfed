import type { MessageInitShape } from "@bufbuild/protobuf";
import { type EntityManager, type EntitySchema, raw } from "@mikro-orm/postgresql";
import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { type Paging, pagerOf } from "../../api/paging.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";
import type { ListNamespacesResponseSchema, NamespaceSchema } from "../../gen/caproute/v1/admin_pb.js";
import {
  AgentEntity,
  LeaseEntity,
  NamespaceEntity,
  RuleEntity,
  SettingEntity,
  WaiterEntity,
} from "../../store/entities/fleet.js";
import { etagOf, settingsFrom, settingsOf } from "./settings.js";

type NamespaceMessage = MessageInitShape<typeof NamespaceSchema>;

export function namespaceMessage(name: string, fleet: Fleet): NamespaceMessage {
  const sizes = { agentCount: fleet.agents.byName.size, activeLeases: fleet.leases.size };
  const settings = settingsOf(fleet);
  return { name, ...settings, etag: etagOf(settings), ...sizes, waiterCount: fleet.queue.waiters.size };
}

async function countsByNamespace(em: EntityManager, entity: EntitySchema, where: object): Promise<Map<string, number>> {
  const rows = await em
    .createQueryBuilder(entity)
    .select(["namespace", raw("count(*)::int as count")])
    .where(where)
    .groupBy("namespace")
    .execute<{ namespace: string; count: number }[]>();
  return new Map(rows.map(({ namespace, count }) => [namespace, count]));
}

/** Reads the tables, so that a list does not bring every fleet into this replica's memory. */
async function storedMessages(em: EntityManager, names: string[]): Promise<NamespaceMessage[]> {
  const where = { namespace: names };
  const rules = await em.find(RuleEntity, { ...where, name: ALLOW_ALL.name });
  const settings = await em.find(SettingEntity, where);
  const agents = await countsByNamespace(em, AgentEntity, where);
  const leases = await countsByNamespace(em, LeaseEntity, { ...where, activeAgent: { $ne: null } });
  const waiters = await countsByNamespace(em, WaiterEntity, where);
  return names.map((name) => {
    const own = ({ namespace }: { namespace: string }): boolean => namespace === name;
    const stored = settingsFrom(rules.find(own), settings.filter(own));
    const sizes = { agentCount: agents.get(name), activeLeases: leases.get(name), waiterCount: waiters.get(name) };
    return { name, ...stored, etag: etagOf(stored), ...sizes };
  });
}

export async function listNamespaces(
  { database }: Context,
  request: Paging,
  asker: Asker,
): Promise<MessageInitShape<typeof ListNamespacesResponseSchema>> {
  const { caller } = asker;
  const pager = pagerOf(request, "namespaces");
  const where = caller.namespace === undefined ? {} : { name: caller.namespace };
  const em = database.for(asker).em();
  const rows = await em.find(NamespaceEntity, where, { fields: ["name"] });
  const { items, nextPageToken } = pager.pick(rows, (row) => row.name);
  const names = items.map((row) => row.name);
  const namespaces = isRestricted(caller) ? names.map((name) => ({ name })) : await storedMessages(em, names);
  return { namespaces, nextPageToken };
}
