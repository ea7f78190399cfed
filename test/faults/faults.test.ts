import { expect, onTestFinished, test } from "vitest";
import { requiresOwnPostgres } from "../support/requires.js";
import { startCluster } from "./cluster.js";
import { FAULTS } from "./faults.js";
import { playFaults, underLoad } from "./run.js";

const seed = 1;

test.runIf(requiresOwnPostgres())(
  "through every fault the replicas carry on, with no double lease, lost write or leaked slot",
  { timeout: 180_000 },
  async () => {
    const cluster = await startCluster();
    onTestFinished(cluster.close);
    const { history, violations } = await underLoad(cluster, { seed }, async (caller) => {
      const survived = await playFaults(cluster, caller, seed);
      expect([...survived.keys()].sort()).toEqual(Object.keys(FAULTS).sort());
    });
    expect(violations).toEqual([]);
    expect(history.holdings.length).toBeGreaterThan(20);
    expect(history.retries).toBeGreaterThan(0);
  },
);
