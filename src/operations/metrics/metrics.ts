import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Context } from "../../api/context.js";
import { STATUS } from "../../core/rejection.js";
import { fleetSeries } from "./fleet-series.js";
import type { Monitor } from "./monitor.js";
import { oldestTransactionSeries } from "./oldest-transaction.js";
import { triggerSeries } from "./trigger-series.js";
import { turnSeries } from "./turn-series.js";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
const CODES = new Map<number, string>(Object.entries(STATUS).map(([name, code]) => [code, name]));

type MetricSources = Pick<Context, "database" | "engine" | "limits" | "log">;

let processRegistry: Registry | undefined;

/** Shared by the servers of one process, because its observers cannot be stopped. */
function processMetrics(): Registry {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
  }
  return processRegistry;
}

export function createMetrics(sources: MetricSources): Monitor {
  const registry = new Registry();
  const process = processMetrics();
  const named = (name: string, help: string) => ({ name: `caproute_${name}`, help, registers: [registry] });
  const decisions = new Counter({ ...named("decisions_total", "Committed decisions."), labelNames: ["outcome"] });
  const errors = new Counter({ ...named("rpc_errors_total", "Calls that failed."), labelNames: ["method", "code"] });
  const latency = new Histogram({
    ...named("rpc_duration_seconds", "Time from a decoded request to its answer."),
    labelNames: ["method", "waited"],
    buckets: SECONDS,
  });
  const gauges = {
    requests: new Gauge(named("requests_in_flight", "Calls that count against --requests-in-flight.")),
    waiting: new Gauge(named("calls_waiting", "Open calls that wait, and so do not count as in flight.")),
    bytes: new Gauge(named("bytes_in_flight", "Request bytes that count against --bytes-in-flight.")),
    ready: new Gauge(named("ready", "1 while /readyz succeeds.")),
  };
  const readFleet = fleetSeries(sources, registry);
  const readOldestTransaction = oldestTransactionSeries(sources, registry);
  const readTriggers = triggerSeries(sources, registry);
  // Plain numbers until a scrape: a labelled increment hashes its labels each time.
  const uncounted = { GRANTED: 0, BUSY: 0, UNROUTABLE: 0 };
  let gathering: Promise<unknown> | undefined;

  sources.engine.observe((turn, { changes, refusals }) =>
    turn.afterCommit(() => {
      for (const { table, before } of changes) if (table === "lease" && !before) uncounted.GRANTED++;
      for (const { refusal } of refusals) uncounted[refusal.outcome]++;
    }),
  );
  turnSeries(sources.engine, registry, SECONDS);

  return {
    answered(method, code, seconds, waited = false) {
      if (code !== 0) errors.inc({ method, code: CODES.get(code) ?? "UNKNOWN" });
      if (seconds !== undefined) latency.observe({ method, waited: String(waited) }, seconds);
    },
    async scrape(load) {
      // Scrapes that overlap share the work.
      gathering ??= Promise.all([readFleet(), readOldestTransaction(), readTriggers()]).finally(() => {
        gathering = undefined;
      });
      await gathering;
      for (const name of Object.keys(gauges) as (keyof typeof gauges)[]) gauges[name].set(Number(load[name]));
      for (const outcome of Object.keys(uncounted) as (keyof typeof uncounted)[]) {
        decisions.inc({ outcome }, uncounted[outcome]);
        uncounted[outcome] = 0;
      }
      return `${await registry.metrics()}\n${await process.metrics()}`;
    },
  };
}
