import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Caller, isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { type Paging, pagerOf } from "../../api/paging.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";
import type { ListNamespacesResponseSchema, NamespaceSchema } from "../../gen/caproute/v1/admin_pb.js";
import { NamespaceEntity, RuleEntity, SettingEntity } from "../../store/entities/fleet.js";
import { textArray } from "../../store/sql.js";
import { etagOf, settingsFrom, settingsOf } from "./settings.js";

type NamespaceMessage = MessageInitShape<typeof NamespaceSchema>;

export function namespaceMessage(name: string, fleet: Fleet): NamespaceMessage {
  const sizes = { agentCount: fleet.agents.byName.size, activeLeases: fleet.leases.size };
  const settings = settingsOf(fleet);
  return { name, ...settings, etag: etagOf(settings), ...sizes, waiterCount: fleet.queue.waiters.size };
}

/** Reads the tables, so that a list does not bring every fleet into this replica's memory. */
async function storedMessages({ database }: Context, names: string[]): Promise<NamespaceMessage[]> {
  const em = database.orm.em.fork();
  const rules = await em.find(RuleEntity, { namespace: names, name: ALLOW_ALL.name });
  const settings = await em.find(SettingEntity, { namespace: names });
  const countIn = (table: string, condition = "true"): string =>
    `select namespace, count(*)::int from ${table} where namespace = any(${textArray(names)}) and ${condition} group by 1`;
  const statements = [countIn("agent"), countIn("lease", "active_agent_id is not null"), countIn("waiter")];
  const counts = await database.withSession((session) => session.run(statements.join(";")));
  return names.map((name) => {
    const own = (row: { namespace?: unknown }): boolean => row.namespace === name;
    const [agentCount, activeLeases, waiterCount] = counts.map(({ rows }) => Number(rows.find(own)?.count ?? 0));
    const stored = settingsFrom(rules.find(own), settings.filter(own));
    return { name, ...stored, etag: etagOf(stored), agentCount, activeLeases, waiterCount };
  });
}

export async function listNamespaces(
  context: Context,
  request: Paging,
  caller: Caller,
): Promise<MessageInitShape<typeof ListNamespacesResponseSchema>> {
  const pager = pagerOf(request, "namespaces");
  const where = caller.namespace === undefined ? {} : { name: caller.namespace };
  const rows = await context.database.orm.em.fork().find(NamespaceEntity, where, { fields: ["name"] });
  const { items, nextPageToken } = pager.pick(rows, (row) => row.name);
  const names = items.map((row) => row.name);
  const namespaces = isRestricted(caller) ? names.map((name) => ({ name })) : await storedMessages(context, names);
  return { namespaces, nextPageToken };
}
