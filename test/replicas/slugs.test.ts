import { expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { onEachDeployment } from "./deployment.js";

onEachDeployment(({ pair }) => {
  test("fifty creates of one name over two replicas give fifty slugs", async () => {
    const [a, b] = await pair();
    const workload = { flow: Flow.JOB, name: "Sync" };
    const creates = Array.from({ length: 50 }, (_, at) => (at % 2 ? a : b).catalog.createWorkload({ workload }));
    expect(new Set((await Promise.all(creates)).map((reply) => reply.workload?.slug)).size).toBe(50);
  });
});
