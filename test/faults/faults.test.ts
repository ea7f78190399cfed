import { test } from "vitest";
import { requiresOwnPostgres } from "../support/requires.js";
import { startCluster } from "./cluster.js";
import { FAULTS, STICKY_FAULTS } from "./faults.js";
import { playFaults, underLoad } from "./run.js";

const seed = 1;

// Both mostly wait for timeouts, so they share the time.
test.runIf(requiresOwnPostgres()).concurrent.for(["spread", "sticky"])(
  "with %s callers, through every fault the replicas carry on, with no double lease, lost write or leaked slot",
  { timeout: 180_000 },
  async (callers, { expect, onTestFinished }) => {
    const sticky = callers === "sticky";
    const cluster = await startCluster();
    onTestFinished(cluster.close);
    const { history, violations } = await underLoad(cluster, { seed, sticky }, async (caller) => {
      const survived = await playFaults(cluster, caller, seed);
      expect([...survived.keys()].sort()).toEqual(Object.keys(sticky ? STICKY_FAULTS : FAULTS).sort());
    });
    expect(violations).toEqual([]);
    expect(history.holdings.length).toBeGreaterThan(20);
    expect(history.retries).toBeGreaterThan(0);
  },
);
