import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./process.js";
import { requiresThat } from "./requires.js";

export const PYTHON_SDK = join(ROOT, "sdks/python");

const VERSIONS = `
import sys, grpc, google.protobuf
assert sys.version_info >= (3, 11)
print("Python %d.%d," % sys.version_info[:2], "grpcio", grpc.__version__ + ", protobuf", google.protobuf.__version__)`;

/** The interpreters that can run the SDK, by their versions: TEST_PYTHON or the first on PATH, and Debian's. */
export function requiredPythons(): Map<string, string> {
  const found = new Map<string, string>();
  for (const python of [process.env.TEST_PYTHON || "python3", "/usr/bin/python3"]) {
    const { status, stdout } = spawnSync(python, ["-c", VERSIONS], { encoding: "utf8" });
    if (status === 0 && !found.has(stdout.trim())) found.set(stdout.trim(), python);
  }
  requiresThat(found.size > 0, "Python 3.11 or later with grpcio and protobuf (TEST_PYTHON can name it)");
  return found;
}

/** An interpreter that also has OpenTelemetry's SDK and its OTLP exporter, or "" if the tests that need one skip. */
export function requiredTracingPython(): string {
  const python = process.env.TEST_PYTHON || "python3";
  const { status } = spawnSync(python, ["-c", "import grpc, opentelemetry.exporter.otlp.proto.http"]);
  return requiresThat(status === 0, "Python with grpcio and opentelemetry-exporter-otlp-proto-http") ? python : "";
}
