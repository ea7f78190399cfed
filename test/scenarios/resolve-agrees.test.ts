import fc from "fast-check";
import { expect } from "vitest";
import { listOf } from "../../src/core/words.js";
import { SelectionState } from "../../src/gen/caproute/v1/catalog_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { SEED } from "../core/arbitraries.js";
import { freshNamespace } from "../support/clients.js";
import { deny } from "../support/rules.js";
import { sample } from "../support/sample.js";
import { dispatch } from "../support/tasks.js";
import { MANY_CALLS, scenario } from "./scenario.js";

const GROUPS = ["a", "b", "c"];
const group = fc.constantFrom(...GROUPS);
const credentials = fc.subarray(["k1", "k2"]);
const mostly = fc.constantFrom(true, true, true, false);
const instance = fc.record({ group, credentials, declares: mostly, acceptsTasks: mostly, enabled: mostly });
const worlds = fc.record({
  instances: fc.array(instance, { minLength: 1, maxLength: 6 }),
  executor: fc.record({ name: fc.constant("e"), remote: mostly, credentials }),
  denied: fc.constantFrom(...GROUPS, "none"),
  lockedAgent: group,
  currentAgent: fc.constantFrom(...GROUPS, ""),
});

scenario(
  "ResolveAgent offers exactly the compatible groups, and agrees with Dispatch and Explain",
  MANY_CALLS,
  async ({ server }) => {
    const property = fc.asyncProperty(worlds, async ({ instances, executor, denied, lockedAgent, currentAgent }) => {
      const clients = await freshNamespace(server);
      const { catalog } = clients;
      const agents = instances.map((it, at) => ({
        ...it,
        name: `i${at}`,
        capabilities: [it.declares ? "*" : "job:b"],
      }));
      await clients.admin.applyFleet({
        agents,
        agentStates: agents.map(({ name, enabled }) => ({ agentName: name, disabled: !enabled })),
        executors: [executor],
        workflows: [{ name: "locked", lockedAgent }],
      });
      await deny(clients, "denied", ["*"], ["*"], [denied]);
      await catalog.recordAgentChoice({ agentName: `i${agents.length - 1}` });
      const before = await catalog.resolveAgent({});
      const suits = (keys: string[]): boolean =>
        !executor.remote || keys.length === 0 || keys.some((key) => executor.credentials.includes(key));
      const able = agents.filter((it) => it.enabled && it.declares && it.acceptsTasks && suits(it.credentials));
      const compatible = GROUPS.filter((name) => name !== denied && able.some((it) => it.group === name));

      const form = { executor: "e", requiredCapabilities: ["job:a"], currentAgent, forTask: true };
      const free = await catalog.resolveAgent(form);
      const locked = await catalog.resolveAgent({ ...form, workflow: "locked" });
      const order = [currentAgent, agents.at(-1)?.group ?? "", ...GROUPS];
      expect(free.compatibleAgents).toEqual(compatible);
      expect(free.state === SelectionState.NONE_COMPATIBLE).toBe(compatible.length === 0);
      expect(free.selectedAgent).toBe(order.find((name) => compatible.includes(name)) ?? "");
      expect(locked.selectedAgent).toBe(compatible.includes(lockedAgent) ? lockedAgent : "");
      expect(await catalog.resolveAgent({})).toEqual(before);

      if (!free.canStart) {
        const { currentAgent: _, ...question } = form;
        const [nearest] = (await clients.routing.explain(question)).candidates;
        const details = nearest?.obstacles.map(({ detail }) => detail) ?? [];
        expect(free.message).toContain(`The nearest is ${nearest?.agent}, but ${listOf(details)}.`);
      }

      const accepts = (fields: { agent?: string; workflow?: string }): Promise<boolean> =>
        dispatch(clients, { executor: "e", ...fields }).then(
          ({ state }) => state !== TaskState.UNROUTABLE,
          () => false,
        );
      expect(await accepts({ workflow: "locked" })).toBe(locked.canStart);
      for (const agent of GROUPS) expect(await accepts({ agent })).toBe(compatible.includes(agent));
    });
    await fc.assert(property, { seed: SEED, numRuns: sample(30) });
  },
);
