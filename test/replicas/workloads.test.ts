import { expect, onTestFinished, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { connect, freshNamespace } from "../support/clients.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";

test.runIf(requiresPostgres())("two replicas that create workloads of one name give each its own slug", async () => {
  const server = await startTestServer();
  const other = await startTestServer({ databaseUrl: server.databaseUrl });
  onTestFinished(async () => void (await Promise.all([server.close(), other.close()])));
  const here = await freshNamespace(server);
  const workload = { flow: Flow.JOB, name: "Sync" };
  const made = await Promise.all(
    [here, connect(other, here)].flatMap(({ catalog }) =>
      Array.from({ length: 200 }, () => catalog.createWorkload({ workload })),
    ),
  );
  expect(new Set(made.map((reply) => reply.workload?.slug)).size).toBe(400);
});
