import { Code } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { expectFailure, numbered } from "../scenarios/scenario.js";
import { freshNamespace } from "../support/clients.js";
import { BUSY, fleetOf, UNROUTABLE } from "../support/fleet.js";
import { eventually, liveLeaseIds, queue } from "../support/waits.js";
import { onEachDeployment, through } from "./deployment.js";
import { holdLock } from "./lock.js";

onEachDeployment((deployment) => {
  const { pair, sql, start } = deployment;

  test("a replica that fell behind a pruned log loads the namespace again", async () => {
    const errors: string[] = [];
    const [a, b] = await pair({ errors });
    await a.put("solo", ["job:a"]);
    const held = await b.grant("job:a");
    const { answer } = await queue(b, "job:a");
    // Each entry is pruned as it is written, so that no poll can see it first.
    await sql(`create function prune() returns trigger language plpgsql as 'begin return null; end';
      create trigger prune before insert on change_log for each row
      when (new.namespace = '${a.namespace}') execute function prune()`);
    await a.release(held);
    expect(await answer).toMatchObject({ selectedAgent: "solo" });
    await a.put("solo", ["job:b"]);
    expect(await b.lease("job:a")).toMatchObject(UNROUTABLE);
    expect(await b.lease("job:b")).toMatchObject(BUSY);
    expect(errors).toEqual([]);
  });

  test.for([
    ["is behind it", -1],
    ["has reached the same revision by other commits", 0],
  ] as const)("after a failover, a replica reloads from a database that %s", async ([, step]) => {
    const errors: string[] = [];
    const [a, b] = await pair({ errors });
    await a.put("solo", ["job:*"]);
    const lost = await b.grant("job:a");
    await a.explain("job:a");
    await sql(
      `with leases as (delete from lease where namespace = $1), log as (delete from change_log where namespace = $1),
        told as (delete from watch_log where namespace = $1)
      update namespace set revision = revision + $2, sequence = 0, turn_id = 'of the standby' where name = $1`,
      a.namespace,
      step,
    );
    expect((await a.grant("job:a")).fencingToken).toBeGreaterThan(lost.fencingToken);
    await expectFailure(b.routing.renew({ leaseId: lost.leaseId }), Code.NotFound);
    expect(await b.lease("job:a")).toMatchObject(BUSY);
    expect(errors).toEqual([a, b].map(() => expect.stringContaining("the database has lost commits")));
  });

  test("a wait that a failover lost is decided again, without another call", async () => {
    const [a, b] = await pair({ errors: [] });
    await a.put("solo", ["job:*"]);
    await a.grant("job:a");
    const { answer } = await queue(b, "job:a", { maxWait: { seconds: 600n } }, { timeoutMs: 10_000 });
    await sql(
      `with leases as (delete from lease where namespace = $1), waiters as (delete from waiter where namespace = $1),
        log as (delete from change_log where namespace = $1),
        told as (delete from watch_log where namespace = $1)
      update namespace set revision = revision - 2, turn_id = 'of the standby', due_time = null where name = $1`,
      a.namespace,
    );
    expect(await answer).toMatchObject({ selectedAgent: "solo" });
  });

  test.for([
    ["a constraint", "check_violation"],
    ["a data error", "data_exception"],
    ["a trigger", "raise_exception"],
  ])("a row refused by %s fails only its own command in a shared turn", async ([, condition]) => {
    const fleet = fleetOf(await freshNamespace(await start({ quiet: true })));
    await fleet.put("wide", ["job:*"], { capacity: 20 });
    await sql(`create function ${condition}() returns trigger language plpgsql as 'begin raise ${condition}; end';
      create trigger ${condition} before insert on lease for each row
      when (new.namespace = '${fleet.namespace}' and new.route::text like '%job:0005%') execute function ${condition}()`);
    const lock = await holdLock(deployment, fleet);
    const calls = Promise.allSettled(numbered("job:", 12).map((requirement) => fleet.grant(requirement)));
    await lock.releaseOnceAwaited();
    const failed = (await calls).flatMap(({ status }, at) => (status === "rejected" ? [at] : []));
    expect(failed).toEqual([5]);
    expect(await liveLeaseIds(fleet)).toHaveLength(11);
  });

  test("a grant that raced a cancel is taken back, and its request id is decided afresh", async () => {
    const fleet = fleetOf(await freshNamespace(await start()));
    await fleet.put("solo", ["job:*"]);
    const lock = await holdLock(deployment, fleet);
    const abort = new AbortController();
    const call = fleet.routing.lease({ requiredCapabilities: ["job:a"], requestId: "r" }, { signal: abort.signal });
    await lock.awaited();
    abort.abort();
    await expect(call).rejects.toMatchObject({ code: Code.Canceled });
    // A later call's answer shows that the server has read the cancel.
    await fleet.admin.listNamespaces({});
    await lock.releaseOnceAwaited();
    const takenBack = { state: LeaseState.RELEASED, endReason: expect.stringContaining("cancelled") };
    await eventually(async () => expect((await fleet.routing.listLeases({})).leases).toMatchObject([takenBack]));
    await through(await start(), fleet).grant("job:a", { requestId: "r" });
  });
});
