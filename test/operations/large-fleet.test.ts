import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import type { Context } from "../../src/api/context.js";
import type { Call } from "../../src/api/service.js";
import { Taken } from "../../src/control/catalog/workload.js";
import { fleetWrite } from "../../src/control/fleet/apply-fleet.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { ApplyFleetRequestSchema } from "../../src/gen/caproute/v1/admin_pb.js";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";

test("a fleet file is checked with a pause after each entry", () => {
  const named = Array.from({ length: 100 }, (_, at) => ({ name: `n${at}` }));
  const request = create(ApplyFleetRequestSchema, {
    agents: named,
    agentStates: named.map(({ name }) => ({ agentName: name })),
    executors: named,
    workflows: named,
    workloads: named.map(({ name }) => ({ name, flow: Flow.JOB })),
  });
  const call = { namespace: "n", caller: { role: "ADMIN" } } as Call;
  expect([...fleetWrite(request, call, { limits: DEFAULT_LIMITS } as Context)]).toHaveLength(500);
});

test("numbering workloads that share a name takes a few look-ups for each", () => {
  let lookUps = 0;
  const taken = new (class extends Taken {
    override has(requirement: string): boolean {
      lookUps++;
      return super.has(requirement);
    }
  })();
  for (let made = 0; made < 1_000; made++) taken.add(`job:${taken.freeSlug("job:", "Same")}`);
  expect([taken.size, [...taken].at(-1)]).toEqual([1_000, "job:same-1000"]);
  expect(lookUps).toBeLessThanOrEqual(3_000);
});
