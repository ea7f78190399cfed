import { setTimeout as sleep } from "node:timers/promises";
import type { Tracer } from "@opentelemetry/api";
import { idGenerator } from "./ids.js";

const WARNING_PAUSE_MS = 60_000;
const FLUSH_MS = 3_000;
const EXIT_MS = 500;

interface TelemetryOptions {
  /** The `service.name`, unless the environment gives one. */
  readonly service: string;
  /** Hears of bad settings, and once a minute at most of spans that were lost. */
  warn(message: string): void;
  /** Whether a span stays active across `await`. That slows every promise of the process, so the server does without. */
  readonly activeSpans: boolean;
}

export interface Telemetry {
  readonly tracer: Tracer;
  /** Sends the spans that are left. Call it last: it gives up on a collector after three seconds, and then ends the process. */
  close(): Promise<void>;
}

function variable(name: string): string {
  return process.env[name]?.trim() ?? "";
}

/** OpenTelemetry's own default is to send to localhost, which nobody has asked for. */
function isAskedFor(): boolean {
  if (variable("OTEL_SDK_DISABLED").toLowerCase() === "true") return false;
  const exporters = variable("OTEL_TRACES_EXPORTER");
  if (exporters !== "") return !exporters.split(",").some((name) => name.trim() === "none");
  return variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") !== "" || variable("OTEL_EXPORTER_OTLP_ENDPOINT") !== "";
}

/** The SDK would fall back to localhost, or fail each export. The value is not shown, since it may hold a password. */
function checkEndpoint(): void {
  const name = ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"].find(variable);
  if (!name) return;
  const grpc = (variable("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") || variable("OTEL_EXPORTER_OTLP_PROTOCOL")) === "grpc";
  const value = variable(name);
  if (grpc || (/^https?:\/\//i.test(value) && URL.canParse(value))) return;
  throw new Error(`${name} is not an http or https URL; give one such as http://collector:4318`);
}

/** Makes OpenTelemetry's SDK this process's tracer, if the `OTEL_*` variables ask for traces. If not, nothing is loaded. */
export async function startTelemetry({ service, warn, activeSpans }: TelemetryOptions): Promise<Telemetry | undefined> {
  if (!isAskedFor()) return undefined;
  checkEndpoint();
  const { NodeSDK, api, core, resources } = await import("@opentelemetry/sdk-node");
  let started = false;
  let quietUntil = 0;
  function report(message: string): void {
    if (performance.now() < quietUntil) return;
    if (started) quietUntil = performance.now() + WARNING_PAUSE_MS;
    warn(`tracing: ${message}`);
  }
  function reportLoss(error: unknown): void {
    const { message, code } = Object(error) as { message?: string; code?: string };
    report(`spans could not be sent: ${message || code || "no reason was given"}`);
  }
  const ignore = (): void => {};
  if (variable("OTEL_LOG_LEVEL") === "")
    api.diag.setLogger({ error: report, warn: report, info: ignore, debug: ignore, verbose: ignore });
  core.setGlobalErrorHandler(reportLoss);
  // One commit can end thousands of spans at once, and the SDK's own default holds 2,048.
  process.env.OTEL_BSP_MAX_QUEUE_SIZE ||= "16384";
  const sdk = new NodeSDK({
    resource: resources.defaultResource().merge(resources.resourceFromAttributes({ "service.name": service })),
    // Not the detector of the process: it sends the command line, which may hold a password.
    resourceDetectors: [resources.hostDetector, resources.serviceInstanceIdDetector, resources.envDetector],
    metricReaders: [],
    logRecordProcessors: [],
    idGenerator,
    // The SDK takes null for none, though its types do not say so.
    contextManager: activeSpans ? undefined : (null as never),
  });
  sdk.start();
  started = true;
  return {
    tracer: api.trace.getTracer("caproute"),
    async close() {
      const flushed = new AbortController();
      const late = sleep(FLUSH_MS, undefined, { signal: flushed.signal }).then(() => {
        throw new Error("the collector did not take them in time");
      });
      await Promise.race([sdk.shutdown(), late]).catch((error: unknown) => {
        reportLoss(error);
        // The SDK cannot abort an export, whose socket and retries would keep the process alive.
        setTimeout(() => process.exit(), EXIT_MS).unref();
      });
      flushed.abort();
      for (const global of [api.trace, api.context, api.propagation, api.diag]) global.disable();
    },
  };
}
