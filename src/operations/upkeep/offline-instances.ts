import type { Context } from "../../api/context.js";
import { pruneInstances } from "../../core/commands/registration.js";
import type { Job } from "./job.js";

const MOST_PER_TURN = 500;

/** Removes instances that have long been offline. Only a namespace that may have some is loaded and locked. */
export function offlineInstances({ database, engine, limits }: Context): Job {
  const millis = limits.offlineInstanceSeconds * 1000;
  const candidates = `select distinct namespace from agent group by namespace, "group"
    having count(*) > 1 and now() - min(offline_time) > make_interval(secs => ${limits.offlineInstanceSeconds})`;
  return {
    name: "agent",
    everyMs: Math.min(millis, 60_000),
    async *run() {
      const [result] = await database.withSession((session) => session.run(candidates));
      for (const { namespace } of result?.rows ?? []) {
        for (let pruned = MOST_PER_TURN; pruned === MOST_PER_TURN; yield pruned) {
          pruned = await engine.submit(String(namespace), {
            weight: MOST_PER_TURN,
            run: ({ draft }) => pruneInstances(draft, draft.now - millis, MOST_PER_TURN),
          });
        }
      }
    },
  };
}
