import type { Context } from "../../api/context.js";
import { pruneInstances } from "../../core/commands/registration.js";
import type { Job } from "./job.js";

const MOST_PER_TURN = 500;

/** It leaves out what `pruneInstances` would keep, or such a namespace would be loaded in every round. */
const CANDIDATES = `select distinct namespace from agent
  where now() - offline_time > make_interval(secs => $1) and not disabled and not draining
    and not exists (select from lease where active_agent_id = agent.id)
    and (namespace, "group") in (select namespace, "group" from agent group by 1, 2 having count(*) > 1)`;

/** Removes instances that have long been offline. Only a namespace that may have some is loaded. */
export function offlineInstances({ database, engine, limits }: Context): Job {
  const millis = limits.offlineInstanceSeconds * 1000;
  return {
    name: "agent",
    everyMs: Math.min(millis, 60_000),
    async *run() {
      const candidates = await database
        .forJob("upkeep")
        .query<{ namespace: string }>(CANDIDATES, [limits.offlineInstanceSeconds]);
      for (const { namespace } of candidates) {
        for (let pruned = MOST_PER_TURN; pruned > 0; yield pruned) {
          pruned = await engine.submit(namespace, {
            weight: MOST_PER_TURN,
            run: ({ draft }) => pruneInstances(draft, draft.now - millis, MOST_PER_TURN),
          });
        }
      }
    },
  };
}
