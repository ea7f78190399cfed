import { beforeAll, describe, type TestContext, test } from "vitest";
import { LeaseState } from "../../../src/gen/caproute/v1/routing_pb.js";
import { ADMIN_TOKEN } from "../../authority/tokens-support.js";
import { connect } from "../../support/clients.js";
import { fleetOf } from "../../support/fleet.js";
import { createDatabase } from "../../support/postgres.js";
import {
  CLI,
  cliOf,
  type ServerProcess,
  type ServerProcessOptions,
  startServerProcess,
} from "../../support/process.js";
import { scratchDirectory } from "../../support/scratch.js";
import { buildRelease, sdkOf } from "./released.js";
import { sceneOf, USERS } from "./users.js";

const STOP_ROW = "caproute-0.2.0-or-later";

let release: string;
beforeAll(() => {
  release = buildRelease();
});

/** Starts servers with one set of options and one working directory, where the release keeps its secret key. */
function deployment(storage: ServerProcessOptions, { onTestFinished }: TestContext) {
  const options = { args: ["--auth", "token"], env: { CAPROUTE_ADMIN_TOKEN: ADMIN_TOKEN }, cwd: scratchDirectory() };
  const servers: ServerProcess[] = [];
  onTestFinished(async () => void (await Promise.all(servers.map((server) => server.kill()))));
  return async (cli: string, { httpPort }: Partial<ServerProcess> = {}): Promise<ServerProcess> => {
    const server = await startServerProcess({ ...options, ...storage, cli, httpPort });
    servers.push(server);
    return server;
  };
}

/** Returns the reasons for which calls failed. */
async function throughUpgrade(old: ServerProcess[], context: TestContext, upgrade: () => Promise<ServerProcess[]>) {
  const scene = await sceneOf(
    sdkOf(release),
    old.map(({ url }) => url),
    context,
  );
  const checks: (() => Promise<void>)[] = [];
  for (const begin of USERS) checks.push(await begin(scene));
  const upgraded = await upgrade();
  await Promise.all(checks.map((check) => check()));
  for (const server of upgraded) context.expect(server.stderr()).not.toMatch(/"level":(50|60|"error"|"fatal")/);
  return [...scene.failures];
}

describe.concurrent("leases, tasks, agents, tokens, triggers, secrets and approvals carry on", {
  timeout: 240_000,
}, () => {
  test.for([
    [1, "the embedded database", "SIGTERM"],
    [1, "the embedded database", "SIGKILL"],
    [2, "PostgreSQL", "SIGTERM"],
  ] as const)("with no failed call, when %d on %s got %s first", async ([count, database, signal], context) => {
    const storage =
      database === "PostgreSQL" ? { databaseUrl: await createDatabase() } : { dataDir: scratchDirectory() };
    const serve = deployment(storage, context);
    const old = await Promise.all(Array.from({ length: count }, () => serve(cliOf(release))));
    const failures = await throughUpgrade(old, context, async () => {
      await Promise.all(old.map((server) => server.kill(signal)));
      return Promise.all(old.map((server) => serve(CLI, server)));
    });
    context.expect(failures).toEqual([]);
  });

  test("when two replicas are replaced in turn, and the second stops by itself and cannot start again", async (context) => {
    const { expect } = context;
    const serve = deployment({ databaseUrl: await createDatabase() }, context);
    const old = await Promise.all([serve(cliOf(release)), serve(cliOf(release))]);
    const failures = await throughUpgrade(old, context, async () => {
      await old[0].kill("SIGTERM");
      const first = await serve(CLI, old[0]);
      expect(await old[1].exited).toMatchObject({ code: 1, stderr: expect.stringContaining(STOP_ROW) });
      await expect(serve(cliOf(release))).rejects.toThrow(STOP_ROW);
      return [first, await serve(CLI, old[1])];
    });
    // Until it notices, the earlier replica fails the calls that meet the new schema.
    expect(failures.filter((reason) => reason !== "INTERNAL")).toEqual([]);
  });
});

test.concurrent("a replica that stood still through the migration grants and changes nothing when it wakes", async (context) => {
  const serve = deployment({ databaseUrl: await createDatabase() }, context);
  const adminOf = (server: ServerProcess) => fleetOf(connect(server, { token: ADMIN_TOKEN }));
  const old = await serve(cliOf(release));
  const stale = adminOf(old);
  await stale.admin.putNamespace({ allowAll: true });
  await stale.put("metered", ["job:a"], { capacity: 9, acceptsTasks: true });
  const { leaseId } = await stale.grant("job:a", { ttl: { seconds: 600n } });
  old.process.kill("SIGSTOP");
  const admin = adminOf(await serve(CLI));
  // The release knows no quotas, and would grant past this one.
  await admin.policy.putQuota({ quota: { name: "one", limit: 1 } });
  const calls = Promise.allSettled([
    stale.lease("job:a"),
    stale.release({ leaseId }),
    stale.tasks.dispatch({ requiredCapabilities: ["job:a"] }),
    stale.put("another", ["job:a"]),
    stale.triggers.createSchedule({ schedule: { cron: "0 0 */2 * MON", requiredCapabilities: ["job:a"] } }),
  ]);
  old.process.kill("SIGCONT");
  context.expect((await calls).filter(({ status }) => status === "fulfilled")).toEqual([]);
  context.expect(await old.exited).toMatchObject({ code: 1, stderr: context.expect.stringContaining(STOP_ROW) });
  const lists = [
    admin.routing.listLeases({}),
    admin.agents.listAgents({}),
    admin.tasks.listTasks({}),
    admin.triggers.listSchedules({}),
  ];
  context
    .expect(await Promise.all(lists))
    .toMatchObject([
      { leases: [{ leaseId, state: LeaseState.ACTIVE }] },
      { agents: [{ name: "metered" }] },
      { tasks: [] },
      { schedules: [] },
    ]);
}, 240_000);
