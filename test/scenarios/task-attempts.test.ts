import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { connect } from "../support/clients.js";
import type { Fleet } from "../support/fleet.js";
import { type Registration, register } from "../support/registration.js";
import { cancel, dispatch, getTask, putWorker, succeed, watch } from "../support/tasks.js";
import { beforeDeadline } from "../support/waits.js";
import { expectFailure, scenario } from "./scenario.js";

const enrol = (fleet: Fleet, fields: Parameters<typeof register>[3] = {}): Promise<Registration> =>
  register(fleet, "w", ["job:*"], { acceptsTasks: true, ...fields });

scenario.for([
  ["expires", "ttl"],
  ["times out", "timeout"],
] as const)("an attempt that %s is tried again, up to the limit", async ([, limit], { fleet }) => {
  await putWorker(fleet, "w", { capacity: 5 });
  const task = await beforeDeadline(async (seconds) => {
    const dispatched = await dispatch(fleet, { [limit]: { seconds }, maxAttempts: 2 });
    await fleet.routing.renew({ leaseId: dispatched.leaseId });
    return dispatched;
  });
  const ended = await getTask(fleet, task, 30n);
  expect(ended).toMatchObject({ state: TaskState.FAILED, error: expect.stringContaining("2 attempts") });
  await expectFailure(succeed(fleet, task), Code.FailedPrecondition);
});

const LOSSES: Record<string, (fleet: Fleet, registration: Registration) => Promise<unknown>> = {
  deregisters: (fleet, registration) => fleet.agents.deregisterAgent(registration),
  "is deleted": (fleet) => fleet.agents.deleteAgent({ agentName: "w", force: true }),
  "falls silent": (fleet) => enrol(fleet, { ttlSeconds: 1n }),
};

scenario.for(Object.entries(LOSSES))("the task of an agent that %s moves on", async ([, lose], { fleet }) => {
  const registration = await enrol(fleet);
  const task = await dispatch(fleet, { maxAttempts: 2 });
  await putWorker(fleet, "spare");
  await lose(fleet, registration);
  await expect
    .poll(() => getTask(fleet, task))
    .toMatchObject({ selectedAgent: "spare", attempts: [{ agent: "w" }, {}] });
  await expectFailure(succeed(fleet, task), Code.FailedPrecondition);
});

scenario("a new process loses its forerunner's attempts, and the same one keeps them", async ({ fleet }) => {
  const agent = { name: "w", capabilities: ["job:*"], acceptsTasks: true };
  await fleet.agents.registerAgent({ agent, processId: "one" });
  const task = await dispatch(fleet, { maxAttempts: 2 });
  await fleet.agents.registerAgent({ agent, processId: "one" });
  expect((await getTask(fleet, task)).attempts).toHaveLength(1);
  await fleet.agents.registerAgent({ agent, processId: "two" });
  expect((await getTask(fleet, task)).attempts).toHaveLength(2);
});

scenario.for(["grpc", "connect"] as const)(
  "a stream over %s replays, follows, and ends when outdated",
  async (protocol, { fleet, server }) => {
    const clients = connect(server, { namespace: fleet.namespace, protocol });
    const registration = await enrol(fleet);
    const task = await dispatch(fleet, { input: { n: 1 } });
    const { leaseId } = task;
    const next = watch(clients, registration);
    expect(await next()).toMatchObject({ case: "open", value: { leaseIds: [leaseId] } });
    expect(await next()).toMatchObject({ case: "assignment", value: { leaseId, input: { n: 1 }, attempt: 1 } });
    await cancel(fleet, task);
    expect(await next()).toMatchObject({
      case: "ended",
      value: { leaseId, reason: expect.stringContaining("cancelled") },
    });
    const { taskId } = await dispatch(fleet);
    expect(await next()).toMatchObject({ case: "assignment", value: { taskId } });
    await enrol(fleet);
    await expectFailure(next(), Code.FailedPrecondition);
    await expectFailure(watch(clients, { agentName: "nobody" })(), Code.NotFound);
  },
);
