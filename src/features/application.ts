import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import type { Limits } from "../core/limits.js";
import { bulkTables } from "../db/bulk-table.js";
import type { Database } from "../db/database.js";
import { DatabaseClock } from "../turn/clock.js";
import { Turns } from "../turn/turns.js";
import { prepareNewDatabase } from "./admin/first-start.js";
import { adminService } from "./admin/service.js";
import { agentService } from "./agents/service.js";
import { approvalService } from "./approvals/service.js";
import { createRecorder } from "./audit/record.js";
import { auditService } from "./audit/service.js";
import { catalogService } from "./catalog/service.js";
import type { Context } from "./context.js";
import type { Endpoint } from "./endpoint.js";
import { routingService } from "./leases/service.js";
import { logOutageGrace } from "./metrics/grace-log.js";
import { createMetrics } from "./metrics/metrics.js";
import type { Monitor } from "./metrics/monitor.js";
import { policyService } from "./policy/service.js";
import { toEndpoint } from "./service.js";
import { taskService } from "./tasks/service.js";
import { type Callers, startCallers } from "./tokens/callers.js";
import { tokenService } from "./tokens/service.js";
import type { Toolbox } from "./tools/toolbox.js";
import { warnOfUnreadableSecrets } from "./triggers/connections/key-check.js";
import { createKeyring, type KeySource } from "./triggers/connections/keyring.js";
import { createIntake, type Intake } from "./triggers/intake/intake.js";
import { recordScheduleResults } from "./triggers/schedules/results.js";
import { startScheduler } from "./triggers/schedules/scheduler.js";
import { triggerService } from "./triggers/service.js";
import { startUpkeep } from "./upkeep/upkeep.js";

const SERVICES = [
  adminService,
  auditService,
  agentService,
  routingService,
  taskService,
  catalogService,
  policyService,
  tokenService,
  approvalService,
  triggerService,
];

export interface ApplicationOptions extends KeySource {
  readonly database: Database;
  readonly log: Logger;
  readonly limits: Limits;
  readonly starter: boolean;
  readonly auth: "none" | "token";
  /** The one token for all namespaces. */
  readonly adminToken?: string | undefined;
}

/** The product without its ports. */
export interface Application {
  readonly endpoints: readonly Endpoint[];
  readonly monitor: Monitor;
  readonly intake: Intake;
  /** For routes that are not RPCs. Endpoints authenticate by themselves. */
  readonly callers: Callers;
  loadToolbox(): Promise<Toolbox>;
  /** False while the database is away, or its disk is full. */
  ready(): boolean;
  diskIsFull(): boolean;
  /** Ends open waits and streams with UNAVAILABLE. */
  endWaits(): void;
  close(): Promise<void>;
}

export async function startApplication({
  database,
  log,
  limits,
  starter,
  auth,
  adminToken,
  secretKey,
  dataDir,
}: ApplicationOptions): Promise<Application> {
  const turns = new Turns({
    database,
    tables: bulkTables(database.orm),
    replica: randomUUID(),
    clock: new DatabaseClock(),
    limits,
    log,
    observers: [createRecorder(), recordScheduleResults],
  });
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const unfinished = new Set<Promise<unknown>>();
  const metrics = createMetrics({ database, turns, limits, log });
  logOutageGrace({ turns, log });
  const callers = startCallers({ database, log, auth, adminToken, ready: () => turns.ready });
  const context: Context = {
    keyring: createKeyring({ secretKey, dataDir }, database.embedded),
    callers,
    database,
    turns,
    limits,
    log,
    stopping: stop.signal,
    finishBeforeClosing(work) {
      const settled = work.catch((err: unknown) => log.error({ err }, "background work failed"));
      unfinished.add(settled);
      void settled.then(() => unfinished.delete(settled));
    },
  };
  await prepareNewDatabase(context, { allowAll: auth === "none", starter });
  await warnOfUnreadableSecrets(context);
  await turns.start();
  startUpkeep(context);
  startScheduler(context);
  const endpoints = SERVICES.flatMap((service) => service(context)).map((rpc) => toEndpoint(rpc, callers));
  return {
    monitor: metrics,
    intake: createIntake(context),
    callers,
    endpoints,
    loadToolbox: async () => (await import("./tools/toolbox.js")).createToolbox(context, endpoints),
    ready: () => !turns.refusal,
    diskIsFull: () => database.disk.refusal !== undefined,
    endWaits: () => stop.abort(),
    async close() {
      stop.abort();
      await Promise.all(unfinished);
      await callers.close();
      await turns.close();
    },
  };
}
