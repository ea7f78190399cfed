import { test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { requiresOwnPostgres } from "../support/requires.js";
import { AGENT_FAULTS } from "./agent-faults.js";
import { startCluster } from "./cluster.js";
import { FAULTS, STICKY_FAULTS } from "./faults.js";
import { playFaults, underLoad } from "./run.js";
import { withTasks } from "./task-run.js";

const seed = 1;

// Both mostly wait for timeouts, so they share the time.
test.runIf(requiresOwnPostgres()).concurrent.for(["spread", "sticky"])(
  "with %s callers, every fault is survived, with no double lease, exceeded quota, lost write, leaked slot, false copy or task run twice",
  { timeout: 180_000 },
  async (callers, { expect, onTestFinished }) => {
    const sticky = callers === "sticky";
    const batches = sticky ? [] : [4];
    const cluster = await startCluster();
    onTestFinished(cluster.close);
    const { history, violations } = await underLoad(cluster, { seed, sticky, batches }, async (caller) => {
      async function strikeReplicas(): Promise<void> {
        const survived = await playFaults(cluster, caller, seed);
        expect([...survived.keys()].sort()).toEqual(Object.keys(sticky ? STICKY_FAULTS : FAULTS).sort());
      }
      if (sticky) return strikeReplicas();
      const work = await withTasks(caller, seed, async (playAgentFaults) => {
        const [takeovers] = await Promise.all([playAgentFaults(), strikeReplicas()]);
        expect([...takeovers.keys()].sort()).toEqual(Object.keys(AGENT_FAULTS).sort());
      });
      expect(work.violations).toEqual([]);
      const succeeded = [...work.history.tasks.values()].filter(({ state }) => state === TaskState.SUCCEEDED);
      expect(succeeded.length).toBeGreaterThan(10);
    });
    expect(violations).toEqual([]);
    expect(history.holdings.length).toBeGreaterThan(20);
    if (!sticky) expect(history.overQuota).toBeGreaterThan(0);
    expect(history.retries).toBeGreaterThan(0);
  },
);
