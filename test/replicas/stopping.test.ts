import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test } from "vitest";
import { LeaseState, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { expectFailure } from "../scenarios/scenario.js";
import { connect, freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { startServerProcess } from "../support/process.js";
import { liveLeaseIds, queue, rejoin, untilWaiting, waiterCount } from "../support/waits.js";
import { onEachDeployment, through } from "./deployment.js";
import { holdLock } from "./lock.js";

onEachDeployment((deployment) => {
  test("a killed replica's waiter is withdrawn, and a grant made to it is taken back", async () => {
    const doomed = await startServerProcess({ databaseUrl: deployment.databaseUrl });
    onTestFinished(async () => void (await doomed.kill("SIGKILL")));
    const fleet = fleetOf(await freshNamespace(await deployment.start()));
    const lost = through(doomed, fleet);
    await fleet.put("a", ["job:a"]);
    await fleet.put("b", ["job:b"]);
    const [heldA, heldB] = [await fleet.grant("job:a"), await fleet.grant("job:b")];
    await queue(lost, "job:b", { requestId: "retried" });
    const retry = await rejoin(fleet, "job:b", "retried");
    await queue(lost, "job:a", { requestId: "unheard" });
    await queue(lost, "job:nobody", { waitForAgent: true });
    const next = await queue(fleet, "job:a");

    await doomed.kill("SIGKILL");
    await fleet.release(heldA);
    await fleet.release(await next.answer);
    const { leases } = await fleet.routing.listLeases({ agent: "a" });
    expect(leases[1]).toMatchObject({ state: LeaseState.RELEASED, endReason: expect.stringContaining("died") });
    await untilWaiting(fleet, 1);
    await fleet.release(heldB);
    expect(await retry.answer).toMatchObject({ outcome: Outcome.GRANTED });
    await fleet.grant("job:a", { requestId: "unheard" });
  });

  test.for(["connect", "grpc"] as const)("a shutdown answers every call and wait in flight (%s)", async (protocol) => {
    const leaving = await deployment.start();
    const fleet = fleetOf(await freshNamespace(await deployment.start()));
    const caller = fleetOf(connect(leaving, { namespace: fleet.namespace, protocol }));
    await fleet.put("wide", ["job:*"], { capacity: 20 });
    const { answer } = await queue(caller, "tool:a", { waitForAgent: true, requestId: "r" });
    const lock = await holdLock(deployment, fleet);
    const calls = Promise.all(Array.from({ length: 10 }, () => caller.grant("job:a")));
    await lock.awaited();
    // A later call's answer shows that the server has read the earlier ones.
    await caller.admin.listNamespaces({});
    const closed = leaving.close();
    await lock.releaseOnceAwaited();
    await expectFailure(answer, Code.Unavailable, "request_id");
    const granted = (await calls).map(({ leaseId }) => leaseId).sort();
    await closed;
    expect(await liveLeaseIds(fleet)).toEqual(granted);
    expect(await waiterCount(fleet)).toBe(0);
    await fleet.put("tools", ["tool:*"]);
    await fleet.grant("tool:a", { requestId: "r" });
  });
});
