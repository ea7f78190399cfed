import { ok } from "node:assert";
import { TaskService } from "../../../src/gen/caproute/v1/task_pb.js";
import { allow, allowNothing } from "../../../test/support/rules.js";
import { inParallel } from "../../in-parallel.js";
import { whole } from "../../report.js";
import { unlessRefused } from "../caller.js";
import { A_DAY, type Case, listOf, longTexts } from "../case.js";
import { NTH, seedTasks } from "../copies.js";
import type { Stage } from "../stage.js";

const AGENTS = 1_000;

/** Tasks that all differ, and for which only a rule is missing. */
async function blockQueue(stage: Stage, size: number): Promise<void> {
  const agent = { capabilities: ["job:*"], capacity: Math.ceil(size / AGENTS), acceptsTasks: true };
  await allowNothing(stage.clients);
  await stage.clients.admin.applyFleet({ agents: listOf(AGENTS, (n) => ({ name: `agent-${n}`, ...agent })) });
  await seedTasks(stage, size);
  ok((await stage.count("waiter")) === size, "not every task waits");
}

export const ruleWakes: Case = {
  size: 100_000,
  unit: "waiters",
  async prepare(stage, size) {
    await blockQueue(stage, size);
    return async () => {
      // The last to arrive is placed once all the others have been tried.
      await allow(stage.clients, "last", [`user:${size - 1 || NTH}`]);
      await stage.until(async () => (await stage.count("waiter")) === size - 1);
      return "the one that it allows was placed";
    };
  },
};

export const rulePlaces: Case = {
  size: 100_000,
  unit: "waiters",
  async prepare(stage, size) {
    await blockQueue(stage, size);
    return async () => {
      await allow(stage.clients, "users", ["user:*"]);
      await stage.until(async () => (await stage.count("waiter")) === 0);
      const placed = await stage.count("lease where state = 'ACTIVE' and agent like 'agent-%'");
      ok(placed === size, `only ${placed} were placed`);
      return "all placed";
    };
  },
};

export const largestRoutes: Case = {
  size: 5_000,
  unit: "tasks",
  async prepare(stage, size) {
    const caller = await stage.caller();
    const largest = (n: number) => ({
      requiredCapabilities: longTexts(32, 255, `job:${n}`),
      preferredAgents: longTexts(256, 128, `preferred-${n}`),
      excludedAgents: longTexts(256, 128, `excluded-${n}`),
      delegationScope: { capabilities: longTexts(256, 255, `tool:${n}`) },
      labels: Object.fromEntries(longTexts(32, 63, "key").map((key) => [key, String(n).padEnd(255, "x")])),
      waitForAgent: true,
      maxWait: A_DAY,
    });
    return async () => {
      let queued = 0;
      await inParallel(size, 4, async (n) => {
        if (await unlessRefused(caller.call(TaskService.method.dispatch, largest(n)))) queued++;
      });
      const waiting = await stage.count("waiter");
      ok(queued > 0 && waiting === queued, `${queued} tasks were accepted, and ${waiting} wait`);
      return `${whole(queued)} queued, ${whole(size - queued)} refused`;
    };
  },
};
