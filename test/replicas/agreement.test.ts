import { Code } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { expectFailure, numbered } from "../scenarios/scenario.js";
import { BUSY, UNROUTABLE } from "../support/fleet.js";
import { agentNamed, register } from "../support/registration.js";
import { dispatch } from "../support/tasks.js";
import { eventually, liveLeaseIds, queue, rejoin } from "../support/waits.js";
import { onEachDeployment, through } from "./deployment.js";

onEachDeployment(({ pair, sql, start }) => {
  test("a capability removed on one replica is never granted by another after the reply", async () => {
    const [a, b] = await pair();
    for (let round = 0; round < 10; round++) {
      const [writer, reader] = round % 2 ? [a, b] : [b, a];
      await writer.put("solo", ["job:a"]);
      await writer.release(await reader.grant("job:a"));
      await writer.put("solo", ["job:b"]);
      expect(await (round < 5 ? reader.lease("job:a") : reader.explain("job:a"))).toMatchObject(UNROUTABLE);
    }
  });

  test("every replica picks the agent that has gone longest without a lease, also one that starts later", async () => {
    const [a, b] = await pair();
    for (const name of ["x", "y", "z"]) await a.put(name, ["job:*"]);
    for (const agent of ["y", "z", "x"]) await a.release(await b.grant("job:a", { agent }));
    for (const replica of [a, b, through(await start(), a)])
      expect((await replica.explain("job:a")).candidates.map(({ agent }) => agent)).toEqual(["y", "z", "x"]);
  });

  test("50 callers over two replicas get 50 one-slot agents, with no refusal", async () => {
    const [a, b] = await pair();
    const names = numbered("agent-", 50);
    await a.admin.applyFleet({ agents: names.map((name) => ({ name, capabilities: ["job:*"] })) });
    const grants = await Promise.all(names.map((_, at) => (at % 2 ? a : b).grant("job:a")));
    expect(grants.map(({ selectedAgent }) => selectedAgent).sort()).toEqual(names);
    expect(new Set(grants.map(({ fencingToken }) => fencingToken)).size).toBe(50);
    for (const fleet of [a, b]) expect(await fleet.lease("job:a")).toMatchObject(BUSY);
  });

  test("a release on one replica wakes a waiter on another, with a greater fencing token", async () => {
    const [a, b] = await pair();
    await a.put("solo", ["job:*"]);
    const held = await a.grant("job:a");
    const { answer } = await queue(b, "job:a");
    await a.release(held);
    expect(await a.lease("job:a")).toMatchObject(BUSY);
    expect((await answer).fencingToken).toBeGreaterThan(held.fencingToken);
  });

  test("one request id across replicas takes one input", async () => {
    const replicas = await pair();
    const sent = replicas.map((replica, n) => dispatch(replica, { requestId: "r", input: { n } }));
    const results = await Promise.allSettled(sent);
    expect(results.flatMap((result) => (result.status === "rejected" ? result.reason.code : []))).toEqual([
      Code.AlreadyExists,
    ]);
  });

  test("one request id across replicas is one lease", async () => {
    const [a, b] = await pair();
    await a.put("solo", ["job:*"]);
    const [held, twin] = await Promise.all([
      a.grant("job:a", { requestId: "r" }),
      b.grant("job:a", { requestId: "r" }),
    ]);
    expect(twin).toEqual(held);
    const first = await queue(a, "job:a", { requestId: "w" });
    const retry = await rejoin(b, "job:a", "w");
    await a.release(held);
    await expectFailure(b.lease("job:a", { requestId: "r" }), Code.FailedPrecondition, "request_id");
    expect(await retry.answer).toEqual(await first.answer);
    expect(await liveLeaseIds(b)).toEqual([(await first.answer).leaseId]);
  });

  test("a request id is forgotten after 24 hours", async () => {
    const [a, b] = await pair();
    await a.put("solo", ["job:*"]);
    const first = await a.grant("job:a", { requestId: "r" });
    await a.release(first);
    await b.explain("job:a");
    const age = "update lease set create_time = now() - $2::interval where namespace = $1";
    await sql(age, a.namespace, "23 hours 59 minutes");
    await expectFailure(b.lease("job:a", { requestId: "r" }), Code.FailedPrecondition);
    await sql(age, a.namespace, "24 hours 1 minute");
    const second = await b.grant("job:a", { requestId: "r" });
    expect(second.leaseId).not.toBe(first.leaseId);
    await b.release(second);
    await expectFailure(b.lease("job:a", { requestId: "r" }), Code.FailedPrecondition, second.leaseId);
  });

  test("heartbeats through one replica keep an agent online on the other, and stay out of the log", async () => {
    const [a, b] = await pair();
    const pod = await register(b, "pod", ["job:*"], { ttlSeconds: 2n });
    const entries = () => sql("select revision from change_log where namespace = $1 order by 1", a.namespace);
    const before = await entries();
    const pastTtl = performance.now() + 2_300;
    await eventually(async () => {
      await a.agents.heartbeat(pod);
      expect(performance.now()).toBeGreaterThan(pastTtl);
    });
    expect(await agentNamed(b, "pod")).toMatchObject({ online: true });
    expect(await entries()).toEqual(before);
  });
});
