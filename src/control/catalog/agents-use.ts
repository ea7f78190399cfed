import { AGENT_PREFIX } from "../../api/caller.js";
import type { OrmHome } from "../../api/resource/declaration.js";
import { quote } from "../../core/words.js";

/** The triggers that can have each column. */
const USERS = {
  workload_id: ["schedule", "subscription"],
  connection_id: ["subscription"],
  event_type: ["subscription"],
} as const;

/** A file cannot delete an agent's trigger, so an agent could otherwise make every prune fail by using something. */
export function keptForAgents<Row>(
  column: keyof typeof USERS,
  keyOf: (row: Row) => string,
): NonNullable<OrmHome<Row>["keeps"]> {
  return async ({ em, namespace }, rows) => {
    const reasons = new Map<string, string>();
    for (const kind of rows.length > 0 ? USERS[column] : []) {
      const users = await em.execute<{ used: string; name: string; creator: string }[]>(
        `select distinct on (1) ${column} as used, coalesce(name, id) as name, creator from ${kind}
          where namespace = ? and starts_with(creator, ?) order by 1, id`,
        [namespace, AGENT_PREFIX],
      );
      for (const { used, name, creator } of users)
        reasons.set(used, `${quote(creator)} made the ${kind} ${name}, which uses it; delete that by hand`);
    }
    return (row) => reasons.get(keyOf(row));
  };
}
