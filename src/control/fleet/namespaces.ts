import type { MessageInitShape } from "@bufbuild/protobuf";
import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { type Paging, pagerOf } from "../../api/paging.js";
import { type Call, callersBehind } from "../../api/service.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";
import type { ListNamespacesResponseSchema, NamespaceSchema } from "../../gen/caproute/v1/admin_pb.js";
import type { Lane } from "../../store/database.js";
import { RuleEntity, SettingEntity } from "../../store/entities/policy.js";
import { type Fragment, sql } from "../../store/fragment.js";
import { queryByIndex } from "../../store/scan.js";
import { DELETED_TURN } from "../../store/store.js";
import { etagOf, settingsFrom, settingsOf } from "./settings.js";

type NamespaceMessage = MessageInitShape<typeof NamespaceSchema>;

const NAMES = `select name from namespace where ($1::text[] is null or name = any($1)) and name collate "C" > $2
  and turn_id <> '${DELETED_TURN}' order by name collate "C" limit $3`;

export function namespaceMessage(name: string, fleet: Fleet): NamespaceMessage {
  const sizes = { agentCount: fleet.agents.byName.size, activeLeases: fleet.leases.size };
  const settings = settingsOf(fleet);
  return { name, ...settings, etag: etagOf(settings), ...sizes, waiterCount: fleet.queue.waiters.size };
}

/** The live leases are counted in their own index: by their namespace, the planner could go through the history. */
const LIVE_LEASES = sql`(select split_part(active_agent_id, '/', 1) as namespace from lease
  where active_agent_id is not null offset 0) live`;

async function countsOf(lane: Lane, table: Fragment, names: string[]): Promise<Map<string, number>> {
  const counts = sql`select namespace, count(*)::int from ${table} where namespace = any(${names}) group by 1`;
  const rows = await queryByIndex<{ namespace: string; count: number }>(lane, counts);
  return new Map(rows.map(({ namespace, count }) => [namespace, count]));
}

/** Reads the tables, so that a list does not bring every fleet into this replica's memory. */
async function storedMessages(lane: Lane, names: string[]): Promise<NamespaceMessage[]> {
  const where = { namespace: names };
  const rules = await lane.em().find(RuleEntity, { ...where, name: ALLOW_ALL.name });
  const settings = await lane.em().find(SettingEntity, where);
  const agents = await countsOf(lane, sql`agent`, names);
  const leases = await countsOf(lane, LIVE_LEASES, names);
  const waiters = await countsOf(lane, sql`waiter`, names);
  return names.map((name) => {
    const own = ({ namespace }: { namespace: string }): boolean => namespace === name;
    const stored = settingsFrom(rules.find(own), settings.filter(own));
    const sizes = { agentCount: agents.get(name), activeLeases: leases.get(name), waiterCount: waiters.get(name) };
    return { name, ...stored, etag: etagOf(stored), ...sizes };
  });
}

export async function listNamespaces(
  context: Context,
  request: Paging,
  call: Call,
): Promise<MessageInitShape<typeof ListNamespacesResponseSchema>> {
  const pager = pagerOf(request, "namespaces");
  const lane = context.database.for(call);
  const callers = new Map((await callersBehind(context, call)).map((caller) => [caller.namespace, caller]));
  const own = callers.has(undefined) ? null : [...callers.keys()];
  const rows = await lane.query<{ name: string }>(NAMES, [own, pager.after ?? "", pager.size + 1]);
  const { items, nextPageToken } = pager.pick(rows, (row) => row.name);
  const readable = items.map(({ name }) => name).filter((name) => !isRestricted(callers.get(name) ?? call.caller));
  const stored = readable.length > 0 ? await storedMessages(lane, readable) : [];
  const byName = new Map(stored.map((message) => [message.name, message]));
  return { namespaces: items.map(({ name }) => byName.get(name) ?? { name }), nextPageToken };
}
