import { expect } from "vitest";
import { ApprovalState } from "../../src/gen/caproute/v1/approval_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { ADMIN_TOKEN } from "../authority/tokens-support.js";
import { type Address, connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { BUSY, type Fleet, fleetOf } from "../support/fleet.js";
import { succeed } from "../support/tasks.js";
import { dispatched, post } from "../support/webhooks.js";
import { EVENT, type Keepsakes, NAMESPACE } from "./release.js";

export function adminOf(server: Address): Fleet {
  return fleetOf(connect(server, { token: ADMIN_TOKEN, namespace: NAMESPACE }));
}

/** Everyone who held something when the dump was taken goes on with it. This changes the data. */
export async function expectWorkToCarryOn(server: Address, held: Keepsakes): Promise<void> {
  const admin = adminOf(server);
  const [caller, revoked] = [held.tokens.caller, held.tokens.revoked].map((token) =>
    fleetOf(connect(server, { token })),
  ) as [Fleet, Fleet];
  expect(await failureOf(revoked.tokens.getCaller({}))).toMatchObject({ reason: "TOKEN_REVOKED" });

  const { leaseId } = held;
  const [newest] = (await admin.routing.listLeases({})).leases;
  expect(await caller.lease("action:solo", { requestId: "kept" })).toMatchObject({ leaseId });
  expect(await caller.lease("action:solo")).toMatchObject(BUSY);
  await caller.routing.renew({ leaseId });
  await caller.release({ leaseId });
  expect((await caller.grant("action:solo")).fencingToken).toBeGreaterThan(newest?.fencingToken ?? Infinity);

  await admin.agents.heartbeat(held.registration);
  await succeed(admin, { leaseId: held.tasks.runningLeaseId });
  expect((await admin.tasks.getTask({ taskId: held.tasks.queuedTaskId })).task?.state).toBe(TaskState.RUNNING);

  const before = (await dispatched(admin)).length;
  expect(await post(server.url + held.webhookPath, EVENT)).toMatchObject({ status: 200 });
  expect(await dispatched(admin), "a redelivery").toHaveLength(before);
  await post(server.url + held.webhookPath, { ...EVENT, issue: { title: "Another" } });
  expect(await dispatched(admin), "a new event").toHaveLength(before + 1);

  const { approval } = await admin.approvals.decideApproval({ approvalId: held.approvalId, approve: true });
  expect(approval).toMatchObject({ state: ApprovalState.SUCCEEDED, error: "" });
}
