import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { startChild } from "../support/child.js";
import { connect } from "../support/clients.js";
import { startOtlpReceiver } from "../support/otlp.js";
import { ROOT, startServerProcess } from "../support/process.js";

const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1" };

test("unless the variables ask for traces the SDK is not even loaded, and an endpoint that is no URL is refused", async () => {
  const cases = [
    {},
    { OTEL_SERVICE_NAME: "router" },
    { ...ENDPOINT, OTEL_SDK_DISABLED: "TRUE" },
    { ...ENDPOINT, OTEL_TRACES_EXPORTER: "none" },
    { OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4318" },
  ];
  const script = `import("./dist/src/telemetry/start.js").then(async ({ startTelemetry }) => {
    for (process.env of ${JSON.stringify(cases)}) console.log(await startTelemetry({}).catch((error) => error.message));
    console.log(Object.keys(require.cache).filter((path) => path.includes("@opentelemetry/sdk")).length);
  })`;
  const { stdout } = await startChild(process.execPath, ["-e", script], { cwd: ROOT }).exited;
  expect(stdout).toMatch(/^(undefined\n){4}OTEL_EXPORTER_OTLP_ENDPOINT is not an http or https URL.*\n0\n$/);
});

test("a server follows the variables, sends over gRPC, and flushes when it stops", async () => {
  const otlp = await startOtlpReceiver();
  onTestFinished(() => otlp.close());
  const env = {
    ...otlp.env("grpc"),
    OTEL_BSP_SCHEDULE_DELAY: "600000",
    OTEL_EXPORTER_OTLP_HEADERS: "x-api-key=abc",
    OTEL_SERVICE_NAME: "router",
    OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=test",
    OTEL_TRACES_SAMPLER: "parentbased_always_off",
  };
  const server = await startServerProcess({ env });
  onTestFinished(() => void server.kill());
  const { routing } = connect(server);
  await routing.lease({ requiredCapabilities: ["job:a"] });
  const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
  await routing.lease({ requiredCapabilities: ["job:a"] }, { headers: { traceparent } });
  const { code, stderr } = await server.kill("SIGTERM");
  expect(code).toBe(0);
  expect(stderr).not.toContain("tracing:");
  const resource = { "service.name": "router", "deployment.environment.name": "test" };
  expect(otlp.spans).toMatchObject([{ name: "decision", resource }, { name: "caproute.v1.RoutingService/Lease" }]);
  expect(otlp.requests).toMatchObject([{ headers: { "x-api-key": "abc" } }]);
  expect(otlp.requests[0]?.body.includes("--http-port")).toBe(false);
});

test("a collector that never answers holds up neither calls nor the exit, and takes one line of the log", async () => {
  const silent = createServer((socket) => socket.on("error", () => {}).resume());
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void silent.close());
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(silent.address() as AddressInfo).port}`,
    OTEL_EXPORTER_OTLP_TIMEOUT: "600000",
    OTEL_BSP_EXPORT_TIMEOUT: "5",
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "2",
  };
  const server = await startServerProcess({ env });
  onTestFinished(() => void server.kill());
  const { routing } = connect(server);
  for (let n = 0; n < 50; n++) await routing.lease({ requiredCapabilities: ["job:a"] });
  const { code, stderr } = await server.kill("SIGTERM");
  expect(code).toBe(0);
  expect(stderr.match(/tracing: spans could not be sent/g)).toHaveLength(1);
});
