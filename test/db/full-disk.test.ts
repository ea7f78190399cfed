import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { describe, expect, onTestFinished, test } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { query, startPostgres } from "../support/postgres.js";
import { runCli, type ServerProcess, type ServerProcessOptions, startServerProcess } from "../support/process.js";
import { requiresOwnPostgres } from "../support/requires.js";
import { requiresSmallDisk, smallDisk } from "../support/small-disk.js";
import { migratedDataDir } from "../support/templates.js";
import { open, rowsOf } from "./opened.js";

const FULL = { code: Code.Unavailable, reason: "DATABASE_FULL" };
const NOT_READY = "503 the database's disk is full\n";
const READY = "200 ok\n";

async function serve(options: ServerProcessOptions): Promise<ServerProcess> {
  const server = await startServerProcess(options);
  onTestFinished(async () => void (await server.kill()));
  return server;
}

async function readiness({ url }: ServerProcess): Promise<string> {
  const response = await fetch(`${url}/readyz`);
  return `${response.status} ${await response.text()}`;
}

/** What was logged above `info`, other than the grace that follows any outage. */
function complaints(server: ServerProcess): string[] {
  const lines = server.stderr().trim().split("\n");
  return lines
    .map((line) => JSON.parse(line))
    .flatMap(({ level, msg }) => (level >= 40 && !msg.includes("grace") ? [msg] : []));
}

/** Writes are refused and reads answered until the lease would have run out, and the shortest stop is over. */
async function expectRefusalsBeyondExpiry(servers: ServerProcess[], fleet: Fleet, grant: { leaseId: string }) {
  const lease = await fleet.getLease(grant);
  const end = Math.max(timestampMs(lease?.expireTime ?? expect.fail()), Date.now() + 6_500);
  for (let over = false; !over; await new Promise((resolve) => setTimeout(resolve, 100))) {
    over = Date.now() > end;
    for (const server of servers) expect(await readiness(server)).toBe(NOT_READY);
    expect(await failureOf(fleet.routing.renew({ leaseId: grant.leaseId }))).toMatchObject(FULL);
    expect(await fleet.getLease(grant)).toMatchObject({ state: LeaseState.ACTIVE });
  }
}

describe.runIf(requiresSmallDisk())("on a full disk", () => {
  test("the embedded database refuses writes in time, keeps its leases, recovers, stops and starts", async () => {
    const disk = smallDisk(200);
    const dataDir = join(disk.path, "data");
    disk.fill(20);
    const { code, stderr } = await runCli(["serve", "--data-dir", dataDir, "--http-port=0", "--grpc-port=0"]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/has 20 MiB free.*free some space/)]);
    disk.free();

    await migratedDataDir(dataDir);
    const server = await serve({ dataDir });
    const fleet = fleetOf(await freshNamespace(server));
    await fleet.put("solo", ["job:*"]);
    const grant = await fleet.grant("job:a", { ttl: { seconds: 5n } });
    disk.fill(30);
    await expect.poll(() => readiness(server)).toBe(NOT_READY);
    await expectRefusalsBeyondExpiry([server], fleet, grant);
    disk.free();
    await expect.poll(() => readiness(server)).toBe(READY);
    await fleet.routing.renew({ leaseId: grant.leaseId });
    expect(complaints(server)).toEqual([expect.stringContaining("disk is full")]);

    disk.fill(30);
    expect(await server.kill("SIGTERM")).toMatchObject({ code: 0 });
    const again = await serve({ dataDir });
    expect(await readiness(again)).toBe(NOT_READY);
    const reader = fleetOf(connect(again, { namespace: fleet.namespace }));
    expect(await reader.getLease(grant)).toMatchObject({ state: LeaseState.ACTIVE });
    disk.fill();
    expect(await again.kill("SIGTERM")).toMatchObject({ code: 0 });
  });

  test("an embedded database that cannot write its WAL fails at once, and comes back with its commits", async () => {
    const disk = smallDisk(200);
    await migratedDataDir(disk.path);
    const database = await open({ dataDir: disk.path });
    await rowsOf(database, "insert into replica values ('kept', now())");
    // More WAL than its files can hold, and no page of a table.
    const crash = () =>
      rowsOf(database, "select pg_logical_emit_message(true, '', repeat('x', 1000000)) from generate_series(1, 80)");
    disk.fill();
    await expect(crash()).rejects.toMatchObject({ code: Code.Unavailable });
    await expect(rowsOf(database, "select")).rejects.toMatchObject({ code: Code.Unavailable });
    disk.free();
    await expect.poll(() => rowsOf(database, "select id from replica where id = 'kept'")).toEqual([{ id: "kept" }]);

    disk.fill();
    await expect(crash()).rejects.toMatchObject({ code: Code.Unavailable });
    await database.close();
    expect(process.exitCode ?? 0).toBe(0);
  });

  test.runIf(requiresOwnPostgres())(
    "every replica on PostgreSQL stays not ready until there is room, and no lease is lost",
    async () => {
      const disk = smallDisk(80);
      const tables = join(disk.path, "tables");
      mkdirSync(tables);
      if (process.getuid?.() === 0) execFileSync("chown", ["nobody", tables]);
      const postgres = await startPostgres();
      onTestFinished(postgres.close);
      await query(postgres.url, `create tablespace small location '${tables}'`);
      await query(postgres.url, "create database small tablespace small");
      const databaseUrl = new URL("small", postgres.url).href;
      const [writer, idle] = await Promise.all([serve({ databaseUrl }), serve({ databaseUrl })]);
      const fleet = fleetOf(await freshNamespace(writer));
      await fleet.put("solo", ["job:*"]);
      const grant = await fleet.grant("job:a", { ttl: { seconds: 5n } });

      disk.fill();
      const input = { text: randomBytes(100_000).toString("hex") };
      expect(await failureOf(fleet.tasks.dispatch({ requiredCapabilities: ["job:a"], input }))).toMatchObject(FULL);
      await expect.poll(() => readiness(idle)).toBe(NOT_READY);
      // Room for a few writes is not enough.
      disk.free(2);
      await expectRefusalsBeyondExpiry([writer, idle], fleet, grant);

      disk.free();
      for (const server of [writer, idle]) await expect.poll(() => readiness(server)).toBe(READY);
      await fleet.routing.renew({ leaseId: grant.leaseId });
      for (const server of [writer, idle])
        expect(complaints(server)).toEqual([expect.stringContaining("disk is full")]);
    },
  );
});
