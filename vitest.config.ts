import { defineConfig } from "vitest/config";
import { builtModules } from "./test/support/built-modules.js";
import { LongestFirst } from "./test/support/longest-first.js";

const SCENARIOS = "test/scenarios/**/*.test.ts";
/** They install packages or compile other languages, so `npm test` leaves them to `npm run test-slow`. */
const PACKAGING = ["test/packaging/**/*.test.ts", "test/sdk/python-package.test.ts"];
/** They need a container engine or Kubernetes, so only `npm run test-deploy` runs them. */
const DEPLOY = "test/deploy/**/*.test.ts";
/** It builds the last release from git's history, which a checkout may lack, so only `npm run test-upgrade` runs it. */
const UPGRADE = "test/releases/upgrade/*.test.ts";

// Called directly, vitest runs any file, and from the sources, since nothing has made sure of a build.
const script = process.env.npm_lifecycle_event;
const [quick, slow] = [script === "test", script === "test-slow"];

export default defineConfig({
  plugins: quick || slow ? [builtModules(import.meta.dirname)] : [],
  test: {
    // Generous, because a first start of the embedded database takes many seconds on two busy cores.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    teardownTimeout: 30_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
    // One more than two cores, since many tests wait for a deadline.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    // Loading the server's libraries anew takes a second for each file.
    isolate: false,
    projects: [
      {
        extends: true,
        test: {
          name: "main",
          include: slow ? PACKAGING : ["{src,test}/**/*.test.ts"],
          exclude: [SCENARIOS, ...(quick ? [...PACKAGING, DEPLOY, UPGRADE] : [])],
          globalSetup: "test/support/setup-run.ts",
        },
      },
      ...(["postgres", "embedded"] as const).map((database) => ({
        extends: true as const,
        test: {
          name: database,
          include: slow ? [] : [SCENARIOS],
          provide: { database },
          // Last, since their servers have leases to expire and history to prune for as long as the run goes on.
          sequence: { groupOrder: 1 },
          globalSetup: ["test/support/setup-run.ts", "test/support/setup-scenarios.ts"],
        },
      })),
    ],
  },
});
