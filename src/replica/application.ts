import { setMaxListeners } from "node:events";
import type { Tracer } from "@opentelemetry/api";
import type { Logger } from "pino";
import type { Callers } from "../api/callers.js";
import type { Context } from "../api/context.js";
import type { Endpoint } from "../api/endpoint.js";
import type { Issuer } from "../api/issuer.js";
import { lanesOf } from "../api/lanes.js";
import { toEndpoint } from "../api/service.js";
import { liveTestListener } from "../control/approvals/live-test.js";
import { approvalService } from "../control/approvals/service.js";
import { createRecorder } from "../control/audit/record.js";
import { auditService } from "../control/audit/service.js";
import { catalogService } from "../control/catalog/service.js";
import { prepareNewDatabase } from "../control/fleet/first-start.js";
import { adminService } from "../control/fleet/service.js";
import { startCallers } from "../control/identity/callers.js";
import { tokenService } from "../control/identity/service.js";
import { planAgain } from "../control/tools/plan-again.js";
import type { Toolbox } from "../control/tools/toolbox.js";
import { warnOfUnreadableSecrets } from "../control/triggers/connections/key-check.js";
import { createKeyring, type KeySource } from "../control/triggers/connections/keyring.js";
import { createIntake, type Intake } from "../control/triggers/intake/intake.js";
import { recordScheduleResults } from "../control/triggers/schedules/results.js";
import { startScheduler } from "../control/triggers/schedules/scheduler.js";
import { triggerService } from "../control/triggers/service.js";
import { tellWatchers } from "../control/watch/observer.js";
import type { Limits } from "../core/limits.js";
import type { Live } from "../core/live.js";
import { systemClock } from "../engine/clock.js";
import { Engine } from "../engine/engine.js";
import { logOutageGrace } from "../operations/metrics/grace-log.js";
import { createMetrics } from "../operations/metrics/metrics.js";
import type { Monitor } from "../operations/metrics/monitor.js";
import { workSpans } from "../operations/tracing/work-spans.js";
import { startUpkeep } from "../operations/upkeep/upkeep.js";
import { agentService } from "../scheduling/agents/service.js";
import { policyService } from "../scheduling/policy/service.js";
import { routingService } from "../scheduling/routing/service.js";
import { taskService } from "../scheduling/tasks/service.js";
import type { Database } from "../store/database.js";
import { sqlStore } from "../store/turns/sql-store.js";
import { summarisedLog } from "./summarised-log.js";

const SERVICES = [
  adminService,
  auditService,
  agentService,
  routingService,
  taskService,
  catalogService,
  policyService,
  tokenService,
  (context: Context) => approvalService(context, planAgain),
  triggerService,
];

interface ApplicationOptions extends KeySource {
  readonly database: Database;
  readonly log: Logger;
  readonly tracer?: Tracer | undefined;
  readonly limits: Limits;
  readonly issuers?: readonly Issuer[];
  readonly starter: boolean;
  readonly auth: "none" | "token";
  /** The tokens for all namespaces. */
  readonly adminTokens?: Live<readonly string[]> | undefined;
}

/** The product without its ports. */
interface Application {
  readonly endpoints: readonly Endpoint[];
  readonly events: Engine["events"];
  readonly monitor: Monitor;
  readonly tracer: Tracer | undefined;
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
  log: wholeLog,
  tracer,
  limits,
  issuers = [],
  starter,
  auth,
  adminTokens,
  ring,
  dataDir,
}: ApplicationOptions): Promise<Application> {
  const { log, flush } = summarisedLog(wholeLog);
  const keyring = createKeyring({ ring, dataDir }, database.embedded);
  const engine = new Engine({ store: sqlStore(database, log, keyring.fingerprints), clock: systemClock, limits, log });
  engine.observe(createRecorder(engine.events));
  engine.observe(recordScheduleResults);
  engine.observe(tellWatchers);
  if (tracer) engine.observe(workSpans(tracer));
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const unfinished = new Set<Promise<unknown>>();
  const lanes = lanesOf(database);
  const metrics = createMetrics({ database: lanes, engine, limits, log });
  logOutageGrace({ engine, log });
  // jose and openid-client are loaded only by a replica that needs them.
  const jwts =
    issuers.length > 0
      ? (await import("../control/identity/jwts.js")).startJwts({ issuers, database, engine, log })
      : undefined;
  const callers = startCallers({ database, log, auth, jwts, adminTokens, ready: () => engine.ready });
  const context: Context = {
    keyring,
    callers,
    database: lanes,
    issuers,
    engine,
    limits,
    log,
    tracer,
    stopping: stop.signal,
    finishBeforeClosing(work) {
      const settled = work.catch((err: unknown) => log.error({ err }, "background work failed"));
      unfinished.add(settled);
      void settled.then(() => unfinished.delete(settled));
    },
  };
  await prepareNewDatabase(context, { allowAll: auth === "none", starter });
  await warnOfUnreadableSecrets(context);
  ring?.onChange?.(() => {
    if (!stop.signal.aborted) context.finishBeforeClosing(warnOfUnreadableSecrets(context));
  });
  await engine.start();
  startUpkeep(context);
  startScheduler(context);
  const endpoints = SERVICES.flatMap((service) => service(context)).map((rpc) => toEndpoint(rpc, context));
  return {
    events: engine.events,
    monitor: metrics,
    tracer,
    intake: createIntake(context, liveTestListener(context, planAgain)),
    callers,
    endpoints,
    loadToolbox: async () => (await import("../control/tools/toolbox.js")).createToolbox(context, endpoints),
    ready: () => !engine.refusal,
    diskIsFull: () => database.disk.refusal !== undefined,
    endWaits: () => stop.abort(),
    async close() {
      stop.abort();
      while (unfinished.size > 0) await Promise.all(unfinished);
      await callers.close();
      await engine.close();
      flush();
    },
  };
}
