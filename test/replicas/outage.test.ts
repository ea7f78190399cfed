import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { HEARTBEAT_PAGE } from "../../src/store/store.js";
import { expectFailure } from "../scenarios/scenario.js";
import { freshNamespace } from "../support/clients.js";
import { BUSY, type Fleet, fleetOf } from "../support/fleet.js";
import { agentNamed, register } from "../support/registration.js";
import { onEachDeployment, through } from "./deployment.js";

onEachDeployment(({ sql, start }) => {
  /** A namespace on one server, and a way to have that server stopped for a time without waiting it out. */
  async function stoppable(): Promise<{ fleet: Fleet; outage(seconds: number): Promise<Fleet> }> {
    let server = await start();
    const fleet = fleetOf(await freshNamespace(server));
    async function outage(seconds: number): Promise<Fleet> {
      await server.close();
      await sql(
        `with leases as (update lease set expire_time = expire_time - $2::interval where namespace = $1),
          heartbeats as (update heartbeat set expire_time = expire_time - $2::interval where namespace = $1),
          replicas as (update replica set writable_time = writable_time - $2::interval),
          outages as (update outage set start_time = start_time - $2::interval, end_time = end_time - $2::interval)
        update namespace set turn_time = turn_time - $2::interval, due_time = due_time - $2::interval,
          heartbeat_due_time = heartbeat_due_time - $2::interval where name = $1`,
        fleet.namespace,
        `${seconds} seconds`,
      );
      server = await start();
      return through(server, fleet);
    }
    return { fleet, outage };
  }

  test("an outage gives a lease its TTL from the recovery, 30 s at most, and shortens none", async () => {
    const { fleet, outage } = await stoppable();
    await fleet.put("wide", ["job:*"], { capacity: 3 });
    const grants = [];
    for (const seconds of [20n, 300n, 1_000n]) grants.push(await fleet.grant("job:a", { ttl: { seconds } }));
    const after = await outage(600);
    expect(await after.lease("job:a")).toMatchObject(BUSY);
    const ends = [];
    for (const grant of grants) ends.push(timestampMs((await after.getLease(grant))?.expireTime ?? expect.fail()));
    const [short = 0, capped = 0, long] = ends;
    expect(short).toBeGreaterThan(timestampMs(grants[0]?.expireTime ?? expect.fail()));
    expect(capped - short).toBe(10_000);
    expect(long).toBe(timestampMs(grants[2]?.expireTime ?? expect.fail()) - 600_000);
  });

  test("more heartbeats than one page holds all get grace, and then all run out", async () => {
    const { fleet, outage } = await stoppable();
    const names = Array.from({ length: HEARTBEAT_PAGE + 50 }, (_, n) => `pod-${n}`);
    await Promise.all(names.map((name) => register(fleet, name, ["job:a"], { ttlSeconds: 300n })));
    const count = async (rows: string) => (await sql(`select from ${rows} and namespace = $1`, fleet.namespace)).length;
    // A request is decided only once nothing is due.
    await (await outage(600)).lease("job:b");
    expect(await count("heartbeat where graced")).toBe(names.length);
    await (await outage(600)).lease("job:b");
    expect(await count("agent where offline_time is not null")).toBe(names.length);
  });

  test("leases and heartbeats get grace once between renewals", async () => {
    const { fleet, outage } = await stoppable();
    const pod = await register(fleet, "alive", ["job:a"], { ttlSeconds: 20n });
    await register(fleet, "dead", ["job:b"], { ttlSeconds: 20n });
    const kept = await fleet.grant("job:a", { ttl: { seconds: 20n } });
    const dropped = await fleet.grant("job:b", { ttl: { seconds: 20n } });

    const first = await outage(600);
    expect(await agentNamed(first, "dead")).toMatchObject({ online: true, activeLeases: 1 });
    await first.routing.renew({ leaseId: kept.leaseId });
    await first.agents.heartbeat(pod);

    const second = await outage(600);
    await expectFailure(second.routing.renew({ leaseId: dropped.leaseId }), Code.FailedPrecondition, "expired");
    expect(await second.getLease(kept)).toMatchObject({ state: LeaseState.ACTIVE });
    expect(await agentNamed(second, "alive")).toMatchObject({ online: true });
    expect(await agentNamed(second, "dead")).toMatchObject({ online: false, activeLeases: 0 });
  });

  test("what had run out before an outage gets no grace", async () => {
    const { fleet, outage } = await stoppable();
    await register(fleet, "pod", ["job:*"]);
    await fleet.grant("job:a");
    for (const table of ["lease", "heartbeat"])
      await sql(`update ${table} set expire_time = now() - interval '1 minute' where namespace = $1`, fleet.namespace);
    expect(await agentNamed(await outage(600), "pod")).toMatchObject({ online: false, activeLeases: 0 });
  });
});
