import { once } from "node:events";
import { readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { LeaseState, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { startChild } from "../support/child.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { hasPostgres, query } from "../support/postgres.js";
import { CLI, runCli, type ServerProcess, type ServerProcessOptions, startServerProcess } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { migratedDatabase, migratedDataDir } from "../support/templates.js";

const ANY_PORTS = ["--http-port", "0", "--grpc-port", "0"];

async function serve(options: ServerProcessOptions): Promise<ServerProcess> {
  const server = await startServerProcess(options);
  onTestFinished(async () => void (await server.kill()));
  return server;
}

async function refusal(args: readonly string[], env: Record<string, string> = {}): Promise<string> {
  const cwd = scratchDirectory();
  const { code, stdout, stderr } = await runCli(["serve", ...ANY_PORTS, ...args], { cwd, env });
  expect({ code, stdout, created: readdirSync(cwd) }).toEqual({ code: 1, stdout: "", created: [] });
  expect(stderr).toMatch(/^.+\n$/);
  return stderr;
}

test.for([
  [["--auth", "token"], {}, /needs CAPROUTE_ADMIN_TOKEN.*openssl rand/],
  [["--admin-token=hush"], {}, /^(?!.*hush).*process list/],
  [["--tls-cert", "none.pem", "--tls-key", "none.pem"], {}, /cannot read --tls-cert: there is no such file/],
  [["--allowed-host", "*.example"], {}, /no scheme, port or wildcard/],
  [["--host", ""], {}, /must not be empty/],
  [["--http-port", "70000"], {}, /0 to 65535/],
  [["--cors-origin", "*"], {}, /no path or wildcard/],
  [["--database-url", "mysql://user:secret@db"], {}, /database URL is not valid/],
  [["--database-url", "postgres://db", "--data-dir", "d"], {}, /give only one/],
  [[], { CAPROUTE_DATABASE_URL: "" }, /database URL is not valid/],
  [[], { CAPROUTE_BATCH_SIZE: "0" }, /CAPROUTE_BATCH_SIZE.*whole number/],
  [[], { CAPROUTE_STARTER: "maybe" }, /true or false/],
] as const)("serve %j with %j stops with one line", async ([args, env, message]) => {
  expect(await refusal(args, env)).toMatch(message);
});

test.for(["--http-port", "--grpc-port"])("a taken %s is found before the database is made", async (flag) => {
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  onTestFinished(() => void holder.close());
  const { port } = holder.address() as AddressInfo;
  expect(await refusal([flag, String(port)])).toMatch(new RegExp(`:${port}: the port is already in use.*${flag}`));
});

test("an embedded database keeps a second server out, and its leases through kill -9", async () => {
  const dataDir = await migratedDataDir();
  const first = await serve({ dataDir, args: ["--starter"] });
  const work = { requiredCapabilities: ["job:any"], agent: "default-1", ttl: { seconds: 600n } };
  const { leaseId } = await connect(first).routing.lease(work);
  expect(await refusal(["--data-dir", dataDir])).toMatch(/another caproute is using it/);
  await first.kill("SIGKILL");

  const { routing } = connect(await serve({ dataDir }));
  expect((await routing.lease(work)).outcome).toBe(Outcome.BUSY);
  expect((await routing.release({ leaseId })).state).toBe(LeaseState.RELEASED);
});

test.for(["SIGTERM", "SIGINT"] as const)("%s ends a wait with UNAVAILABLE, and exits cleanly", async (signal) => {
  const server = await serve({ args: ["--batch-size", "7"] });
  const { routing } = connect(server, { protocol: "grpc" });
  const work = { requiredCapabilities: ["job:none"], waitForAgent: true, maxWait: { seconds: 600n } };
  const waiting = failureOf(routing.lease(work));
  await expect.poll(async () => (await routing.listWaiters({})).waiters.length).toBe(1);
  const { code, stdout, stderr } = await server.kill(signal);
  expect([code, (await waiting).reason]).toEqual([0, "SHUTTING_DOWN"]);
  const log = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(log.at(-1).msg).toBe("stopped");
  expect(log.find(({ msg }) => msg === "serving").limits).toEqual({ batchSize: 7 });
  expect(stdout).toMatch(/^caproute is serving: .*\n {2}database: .*\n {2}auth: .*\n$/);
});

test("a terminal gets progress, a readable log and commands that work", async () => {
  const storage = hasPostgres()
    ? { CAPROUTE_DATABASE_URL: await migratedDatabase() }
    : { CAPROUTE_DATA_DIR: await migratedDataDir() };
  const command = `exec "${process.execPath}" "${CLI}" serve --starter ${ANY_PORTS.join(" ")}`;
  const env = { PATH: process.env.PATH, TERM: "xterm", ...storage };
  const terminal = startChild("script", ["-qec", command, "/dev/null"], { env });
  onTestFinished(async () => void (await terminal.kill()));
  const [, first] = await terminal.waitFor(/Starting the server[\s\S]*?\n {2}caproute (.*)\r[\s\S]*Ctrl-C stops/);
  expect(await runCli(first.split(" "))).toMatchObject({ code: 0, stdout: expect.stringContaining("default-1") });
  terminal.process.stdin.write("\x03");
  const { code, stdout } = await terminal.exited;
  expect(code).toBe(0);
  expect(stdout).toMatch(/\d\d:\d\d:\d\d info {2}shutting down {2}signal=SIGINT\r\n/);
  expect(stdout).not.toContain('"level"');
});

test.runIf(requiresPostgres())(
  "a replica stops when a later build migrates its database, and does not start again",
  async () => {
    const server = await serve({});
    const { databaseUrl } = server.storage as { databaseUrl: string };
    const wait = { requiredCapabilities: ["job:a"], maxWait: { seconds: 60n }, waitForAgent: true };
    const waiting = failureOf(connect(server).routing.lease(wait));
    await expect.poll(async () => (await connect(server).routing.listWaiters({})).totalSize).toBe(1);
    await query(databaseUrl, "insert into caproute_migration (name) values ('9999-future')");
    expect(await waiting).toMatchObject({ reason: "SHUTTING_DOWN" });
    const cause = '"9999-future", which this build does not know';
    expect(await server.exited).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    expect(await refusal(["--database-url", databaseUrl])).toContain(cause);
  },
);
