import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { credentials, makeClientConstructor } from "@grpc/grpc-js";
import { service as healthService } from "grpc-health-check";
import { expect, onTestFinished, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { createDatabase } from "../support/postgres.js";
import { runCli, startServerProcess } from "../support/process.js";
import { requires, requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";
import { selfSigned } from "./certificate.js";
import { LEASE_PATH } from "./stand-in.js";

const adminToken = randomBytes(32).toString("hex");
const env = { CAPROUTE_ADMIN_TOKEN: adminToken };

async function serve(options: TestServerOptions = {}): Promise<TestServer> {
  const server = await startTestServer({ auth: "token", adminToken, ...options });
  onTestFinished(() => server.close());
  return server;
}

async function statusOf(url: string, token?: string): Promise<number> {
  return (await fetch(url, { headers: token ? { authorization: `Bearer ${token}` } : {} })).status;
}

function checkHealth(port: number, ca?: Buffer): Promise<unknown> {
  const Health = makeClientConstructor(healthService, "Health");
  const client = new Health(`localhost:${port}`, ca ? credentials.createSsl(ca) : credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
  onTestFinished(() => client.close());
  return new Promise((resolve) => {
    client.Check?.({}, (error: Error | null, answer?: { status: string }) => resolve(error ?? answer?.status));
  });
}

test("the probes stay open, and only the admin token reads /metrics", async () => {
  const server = await serve();
  expect([await statusOf(`${server.url}/healthz`), await statusOf(`${server.url}/readyz`)]).toEqual([200, 200]);
  expect(await checkHealth(server.grpcPort)).toBe("SERVING");
  const { tokens } = connect(server, { token: adminToken });
  const viewer = await tokens.createToken({ role: Role.VIEWER });
  const admin = await tokens.createToken({ role: Role.ADMIN });
  const scrapes = [undefined, "wrong", viewer.token, admin.token, adminToken].map((token) =>
    statusOf(`${server.url}/metrics`, token),
  );
  expect(await Promise.all(scrapes)).toEqual([401, 401, 403, 403, 200]);
});

test("--public-metrics opens /metrics and nothing else", async () => {
  const server = await serve({ publicMetrics: true });
  expect(await statusOf(`${server.url}/metrics`)).toBe(200);
  await expect(connect(server).admin.listNamespaces({})).rejects.toMatchObject({ code: 16 });
});

test("only a listed origin may send Authorization, and it can read why it was refused", async () => {
  const listed = "https://app.example";
  const { url } = await serve({ corsOrigins: [listed] });
  async function ask(method: string, origin: string): Promise<unknown[]> {
    const { status, headers } = await fetch(url + LEASE_PATH, {
      method,
      headers: { origin, "content-type": "application/json" },
      body: method === "POST" ? "{}" : undefined,
    });
    return [status, headers.get("access-control-allow-origin"), headers.get("access-control-allow-headers")];
  }
  expect(await ask("OPTIONS", listed)).toEqual([204, listed, expect.stringContaining("Authorization")]);
  expect(await ask("POST", listed)).toEqual([401, listed, null]);
  for (const origin of ["https://app.example.org", "http://app.example", "https://app.example:8443", "null"]) {
    expect(await ask("OPTIONS", origin)).toEqual([403, null, null]);
  }
});

test.runIf(requires("openssl"))("both ports serve TLS, and the CLI trusts only the CA that it is given", async () => {
  const { tlsCert, tlsKey } = selfSigned();
  const server = await startServerProcess({
    args: ["--auth", "token", "--tls-cert", tlsCert, "--tls-key", tlsKey],
    env,
  });
  onTestFinished(async () => void (await server.kill()));
  const whoami = ["tokens", "whoami", "--token", adminToken, "--server"];
  const [trusting, doubting, plain] = await Promise.all([
    runCli([...whoami, server.url, "--ca", tlsCert]),
    runCli([...whoami, server.url]),
    runCli([...whoami, server.url.replace("https", "http")]),
  ]);
  expect(trusting.stdout).toMatch(/Role +admin/);
  expect(doubting.stderr).toMatch(/is not trusted.*--ca/);
  expect(plain.stderr).toMatch(/use https/);
  expect(await checkHealth(server.grpcPort, readFileSync(tlsCert))).toBe("SERVING");
  expect(await checkHealth(server.grpcPort)).toBeInstanceOf(Error);
  expect((await server.kill("SIGTERM")).code).toBe(0);
});

test.runIf(requiresPostgres())("no secret reaches the banner, an error or the log at trace level", async () => {
  const database = new URL(await createDatabase());
  database.password ||= randomBytes(12).toString("hex");
  const args = ["--auth", "token", "--log-level", "trace"];
  const server = await startServerProcess({ databaseUrl: database.href, args, env });
  onTestFinished(async () => void (await server.kill()));
  const { tokens } = connect(server, { token: adminToken });
  const { token, tokenId } = await tokens.createToken({ role: Role.CALLER, principal: "ci" });
  await connect(server, { token }).routing.lease({ requiredCapabilities: ["job:any"] });
  const said: unknown[] = [await failureOf(connect(server, { token }).tokens.listTokens({}))];
  await tokens.revokeToken({ tokenId });
  for (const protocol of ["connect", "grpc"] as const) {
    for (const wrong of [`${token}x`, `${adminToken}x`, `Bearer ${adminToken}`]) {
      said.push(await failureOf(connect(server, { protocol, token: wrong }).tokens.getCaller({})));
    }
  }
  said.push(await server.kill("SIGTERM"));
  database.pathname = "/missing";
  said.push(
    await runCli(["serve", "--http-port", "0", "--grpc-port", "0", "--database-url", database.href, ...args], { env }),
  );
  const text = JSON.stringify(said);
  expect(text).toMatch(/caproute is serving.*cannot use the database/);
  // A given DATABASE_URL may have a password as common as "postgres".
  const password = database.password.length < 16 ? `:${database.password}@` : database.password;
  for (const secret of [adminToken, token, password]) expect(text).not.toContain(secret);
});
