import { expect, onTestFinished, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { failureOf } from "../support/failure.js";
import { allow, allowNothing } from "../support/rules.js";
import { startTestServer } from "../support/server.js";
import { dispatch, putWorker } from "../support/tasks.js";
import { issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

test("the roster and the catalog never name a hidden group, or confirm a guess at it", async () => {
  const server = await startTestServer(WITH_TOKENS);
  onTestFinished(() => server.close());
  const root = await rootOf(server);
  await allowNothing(root);
  await allow(root, "mine", ["user:a"], ["*"], ["open"]);
  await putWorker(root, "open");
  await putWorker(root, "vault-1", { group: "vault" });
  await root.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "a" } });
  await root.catalog.putWorkflow({ workflow: { name: "locked", lockedAgent: "vault" } });
  const caller = await issue(server, root, { role: Role.CALLER, principal: "user:a" });
  const { catalog } = caller;

  const answers = await Promise.all([
    caller.agents.getRoster({}),
    catalog.listWorkloads({}),
    catalog.listWorkflows({}),
    catalog.resolveAgent({ workflow: "locked" }),
    catalog.getWorkflow({ workflowName: "locked" }),
    failureOf(dispatch(caller, { workflow: "locked" })),
  ]);
  // An etag is a hash of the content, against which a guess could be tried.
  expect([answers[2].workflows[0]?.etag, answers[4].workflow?.etag]).toEqual(["", ""]);
  expect(answers[0]).toMatchObject({ agents: [{ name: "open" }], hiddenCount: 1 });
  expect(JSON.stringify(answers)).not.toContain("vault");
  const lockedTo = async (asker) => (await asker.catalog.listWorkflows({ query: "vault" })).totalSize;
  expect([await lockedTo(root), await lockedTo(caller)]).toEqual([1, 0]);

  const { leaseId: parentLeaseId } = await caller.grant("job:a");
  await caller.release({ leaseId: parentLeaseId });
  async function answersTo(agent: string): Promise<string> {
    const replies = await Promise.all([
      catalog.resolveAgent({ currentAgent: agent }),
      failureOf(catalog.recordAgentChoice({ agentName: agent })),
      failureOf(dispatch(caller, { workflow: "locked", agent })),
      failureOf(dispatch(caller, { workflow: "locked", agent, parentLeaseId })),
    ]);
    return JSON.stringify(replies).replaceAll(agent, "NAME");
  }
  for (const guess of ["vault", "vault-1"]) expect(await answersTo(guess)).toBe(await answersTo("nobody"));
});
