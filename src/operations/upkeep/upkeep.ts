import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../api/context.js";
import { LEAST_LIMITS } from "../../core/limits.js";
import { KEPT_SECONDS } from "../../store/watch-log/read.js";
import { checkpoints } from "./checkpoints.js";
import { deadReplicas } from "./dead-replicas.js";
import { deletedNamespaces } from "./deleted-namespaces.js";
import type { Job } from "./job.js";
import { offlineInstances } from "./offline-instances.js";
import { oldLeases } from "./old-leases.js";
import { oldRows } from "./old-rows.js";
import { unseenRoutes } from "./unseen-routes.js";
import { vacuums } from "./vacuums.js";

const FIRST_ROUND_MS = 1_000;

function jobsOf(context: Context): Job[] {
  const { limits } = context;
  const database = context.database.forJob("upkeep");
  const history = Math.max(limits.historyHours, LEAST_LIMITS.historyHours) * 3_600;
  return [
    oldRows(database, { table: "change_log", key: "revision", since: "create_time", seconds: 60 }),
    oldRows(database, { table: "watch_log", key: "revision", since: "create_time", seconds: KEPT_SECONDS }),
    oldLeases(database, history),
    oldRows(database, { table: "decision", key: "id", since: "last_time", seconds: history }),
    unseenRoutes(database, history),
    // Ahead of their tasks, so that a listed delivery can say how it ended.
    oldRows(database, {
      table: "delivery",
      key: "id",
      since: "create_time",
      seconds: history - 60,
      companions: ["delivery_input"],
    }),
    oldRows(database, {
      table: "task",
      key: "id",
      since: "end_time",
      seconds: history,
      companions: ["task_payload", "task_checkpoint"],
      parts: { table: "task_events", column: "task_id" },
    }),
    oldRows(database, { table: "seen_event", key: "id", since: "create_time", seconds: history }),
    oldRows(database, { table: "approval", key: "id", since: "end_time", seconds: history }),
    deadReplicas(database),
    deletedNamespaces(context),
    offlineInstances(context),
    ...(database.embedded ? [checkpoints(database), vacuums(database)] : []),
  ];
}

async function repeat(job: Job, { engine, stopping, log }: Context): Promise<void> {
  const rest = (millis: number): Promise<boolean> => sleep(millis, true, { signal: stopping }).catch(() => false);

  async function round(): Promise<void> {
    let removed = 0;
    let stepStarted = performance.now();
    for await (const rows of job.run()) {
      removed += rows;
      // Resting as long as the step took leaves a struggling database, or the embedded one's connection, to the calls.
      if (!(await rest(performance.now() - stepStarted)) || engine.refusal) break;
      stepStarted = performance.now();
    }
    if (removed > 0) log.debug({ job: job.name, removed }, "upkeep removed rows");
  }

  // The spread keeps replicas that started together from doing the same work at the same moment.
  for (let pause = FIRST_ROUND_MS; await rest(pause * (0.75 + Math.random() / 2)); pause = job.everyMs) {
    if (engine.refusal) continue;
    await round().catch((err: unknown) => log.warn({ job: job.name, err }, "upkeep failed; it will try again"));
  }
}

/** Runs every job until the replica stops. */
export function startUpkeep(context: Context): void {
  for (const job of jobsOf(context)) context.finishBeforeClosing(repeat(job, context));
}
