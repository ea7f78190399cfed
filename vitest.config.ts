import { defineConfig } from "vitest/config";

const SCENARIOS = "test/scenarios/**/*.test.ts";

export default defineConfig({
  test: {
    // Generous, because a first start of the embedded database takes many seconds on two busy cores.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    teardownTimeout: 30_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
    // One more than two cores, since many tests wait for a deadline.
    maxWorkers: 3,
    // Loading the server's libraries anew takes a second for each file.
    isolate: false,
    projects: [
      {
        extends: true,
        test: {
          name: "main",
          include: ["{src,test}/**/*.test.ts"],
          exclude: [SCENARIOS],
          globalSetup: "test/support/setup-run.ts",
        },
      },
      ...(["postgres", "embedded"] as const).map((database) => ({
        extends: true as const,
        test: {
          name: database,
          include: [SCENARIOS],
          provide: { database },
          // Last, since their servers have leases to expire and history to prune for as long as the run goes on.
          sequence: { groupOrder: 1 },
          globalSetup: ["test/support/setup-run.ts", "test/support/setup-scenarios.ts"],
        },
      })),
    ],
  },
});
