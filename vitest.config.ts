import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { builtModules } from "./test/support/built-modules.js";
import { LongestFirst } from "./test/support/longest-first.js";

const SCENARIOS = "test/scenarios/**/*.test.ts";
/** They install packages or need another toolchain or program, so `npm test` leaves them to `npm run test-slow`. */
const SLOW = [
  "test/packaging/**/*.test.ts",
  "test/db/{embedded-durability,pgbouncer}.test.ts",
  "test/mcp/conformance.test.ts",
  "test/operations/prometheus.test.ts",
  "test/replicas/haproxy.test.ts",
  "test/sdk/{python,python-package}.test.ts",
  "test/tracing/one-trace.test.ts",
];
/** They need a container engine or Kubernetes, so only `npm run test-deploy` runs them. */
const DEPLOY = "test/deploy/**/*.test.ts";
/** It builds the last release from git's history, which a checkout may lack, so only `npm run test-upgrade` runs it. */
const UPGRADE = "test/releases/upgrade/*.test.ts";

/** `npm test` runs these suites on PostgreSQL directly, and `npm run test-slow` behind PgBouncer. */
function onEachDeployment(): string[] {
  const files = readdirSync(join(import.meta.dirname, "test"), { recursive: true }).map((file) => `test/${file}`);
  const textOf = (file: string): string => readFileSync(join(import.meta.dirname, file), "utf8");
  return files.filter((file) => file.endsWith(".test.ts") && textOf(file).includes("onEachDeployment("));
}

// Called directly, vitest runs any file, and from the sources, since nothing has made sure of a build.
const script = process.env.npm_lifecycle_event;
const [quick, slow] = [script === "test", script === "test-slow"];

// Every process would read these certificates, and only a registry or a database elsewhere can need them.
if (quick && !process.env.DATABASE_URL) delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  plugins: quick || slow ? [builtModules(import.meta.dirname)] : [],
  test: {
    // Generous, because a first start of the embedded database takes many seconds on two busy cores.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    teardownTimeout: 30_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
    // More than two cores, since many tests wait for a deadline.
    maxWorkers: slow ? 3 : 5,
    // V8 would optimise much of PGlite, and inline much else, which takes longer than the tests then save.
    execArgv: ["--wasm-tiering-budget=200000000", "--no-turbo-inlining", "--max-semi-space-size=64"],
    sequence: { sequencer: LongestFirst },
    // Loading the server's libraries anew takes a second for each file.
    isolate: false,
    projects: [
      {
        extends: true,
        test: {
          name: "main",
          include: slow ? [...SLOW, ...onEachDeployment()] : ["{src,test}/**/*.test.ts"],
          exclude: [SCENARIOS, ...(quick ? [...SLOW, DEPLOY, UPGRADE] : [])],
          globalSetup: "test/support/setup-run.ts",
        },
      },
      ...(["postgres", "embedded"] as const).map((database) => ({
        extends: true as const,
        test: {
          name: database,
          include: slow ? [] : [SCENARIOS],
          provide: { database },
          globalSetup: ["test/support/setup-run.ts", "test/support/setup-scenarios.ts"],
        },
      })),
    ],
  },
});
