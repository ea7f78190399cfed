import { createHmac, randomBytes, randomUUID, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectTls } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { type ClientOptions, createClient, Provider, Role, TaskState } from "../../src/sdk/client.js";
import { tokenFile } from "../../src/sdk/token-file.js";
import { selfSigned } from "../server/certificate.js";
import { startIssuer } from "../support/issuer.js";
import { query } from "../support/postgres.js";
import { runCli, type ServerProcess, startServerProcess } from "../support/process.js";
import { requires, requiresPostgres } from "../support/requires.js";
import { migratedDatabase } from "../support/templates.js";
import { mount } from "./mount.js";

const PATIENT = { timeout: 30_000, interval: 100 };
const random = (): string => randomBytes(32).toString("hex");

function newPair() {
  const { tlsCert, tlsKey } = selfSigned();
  return { "tls.crt": readFileSync(tlsCert, "utf8"), "tls.key": readFileSync(tlsKey, "utf8") };
}

test.runIf(requiresPostgres() && requires("openssl"))(
  "every secret rotates under load on two replicas, with no failed call or webhook",
  { timeout: 120_000 },
  async () => {
    const [oldAdmin, newAdmin, oldKey, newKey] = [random(), random(), random(), random()];
    const [oldSigning, newSigning] = [random(), random()];
    const [oldPair, newerPair] = [newPair(), newPair()];
    const ca = oldPair["tls.crt"] + newerPair["tls.crt"];
    const [issuer, databaseUrl] = await Promise.all([startIssuer(), migratedDatabase()]);
    onTestFinished(() => issuer.close());

    async function startReplica() {
      const files = mount({ tokens: oldAdmin, keys: oldKey, ...oldPair });
      const args = [
        ...["--admin-token-file", files.path("tokens"), "--secret-key-file", files.path("keys"), "--starter"],
        ...["--tls-cert", files.path("tls.crt"), "--tls-key", files.path("tls.key")],
        ...["--oidc-issuer", issuer.url, "--oidc-audience", issuer.audience],
      ];
      const server = await startServerProcess({ databaseUrl, args });
      onTestFinished(async () => void (await server.kill()));
      return { ...server, files };
    }
    const replicas = await Promise.all([startReplica(), startReplica()]);
    const [a, b] = replicas;

    /** With no retries, so that a failure shows. */
    function clientOf({ url, grpcPort }: ServerProcess, protocol: "connect" | "grpc", token: ClientOptions["token"]) {
      const address = protocol === "grpc" ? `https://127.0.0.1:${grpcPort}` : url;
      const client = createClient({ url: address, protocol, token, ca, retryMs: 0, timeoutMs: 30_000 });
      onTestFinished(() => client.close());
      return client;
    }
    /** Each is a new connection, with its own handshake. */
    async function post(url: string, headers: Record<string, string>, body: string): Promise<string> {
      const options = { method: "POST", ca, agent: false, headers: { "content-type": "application/json", ...headers } };
      const [response] = await once(request(url, options).end(body), "response");
      return `${response.statusCode} ${await text(response)}`;
    }
    const callAs = (token: string, { url }: ServerProcess) =>
      post(`${url}/caproute.v1.AdminService/GetNamespace`, { authorization: `Bearer ${token}` }, "{}");

    const inUse = { admin: oldAdmin, signing: oldSigning, jwt: await issuer.sign({ sub: "ci" }) };
    const admin = clientOf(a, "grpc", () => inUse.admin);
    const own = mount({ ca });
    const cli = (...args: string[]) =>
      runCli([...args, "--server", b.url, "--ca", own.path("ca")], { env: { CAPROUTE_TOKEN: inUse.admin } });
    await admin.admin.putNamespace({ allowAll: true });
    const binding = { name: "ci", issuer: issuer.url, claims: { sub: "ci" }, role: Role.CALLER, principal: "ci:{sub}" };
    await admin.tokens.putBinding({ binding });
    const source = { name: "hub", provider: Provider.GITHUB, secret: oldSigning };
    const { connection } = await admin.triggers.createConnection({ connection: source });
    await admin.triggers.createSubscription({
      subscription: { connection: "hub", eventType: "github.issues.opened", requiredCapabilities: ["job:echo"] },
    });
    function send(secret: string, { url }: ServerProcess): Promise<string> {
      const body = JSON.stringify({ action: "opened", id: randomUUID() });
      const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
      const headers = { "x-github-event": "issues", "x-github-delivery": randomUUID() };
      return post(url + connection?.webhookPath, { ...headers, "x-hub-signature-256": signature }, body);
    }

    const issue = async () => ({
      caller: await admin.tokens.createToken({ role: Role.CALLER, principal: "app:shop" }),
      agent: await admin.tokens.createToken({ role: Role.AGENT, principal: "agent:echo" }),
    });
    const issued = await issue();
    const tokens = mount({ caller: issued.caller.token, agent: issued.agent.token });
    await admin.agents.putAgent({ agent: { name: "spare", capabilities: ["job:lease"], capacity: 100 } });
    const agent = createAgent({
      ...{ url: b.url, ca, token: tokenFile(tokens.path("agent"), "the test") },
      ...{ group: "echo", capacity: 100, handleSignals: false, log: () => {} },
    });
    agent.capability("job:echo", async ({ input }) => input);
    await agent.start();
    onTestFinished(() => agent.stop());

    const failures = new Set<string>();
    const done = new Map<string, number>();
    let isOver = false;
    onTestFinished(() => {
      isOver = true;
    });
    async function repeat(name: string, call: () => Promise<unknown>): Promise<void> {
      for (done.set(name, 0); !isOver; await sleep(40)) {
        await call().catch((error: Error) => failures.add(`${name}: ${error.message}`));
        done.set(name, (done.get(name) ?? 0) + 1);
      }
    }
    const loops = replicas.flatMap((replica, at) => {
      const caller = clientOf(replica, at ? "grpc" : "connect", tokenFile(tokens.path("caller"), "the test"));
      const workload = clientOf(replica, at ? "connect" : "grpc", () => inUse.jwt);
      return [
        repeat(`webhook ${at}`, async () =>
          expect(await send(inUse.signing, replica)).toMatch(/^200 .*"deliveries":1/),
        ),
        repeat(`admin ${at}`, async () => expect(await callAs(inUse.admin, replica)).toMatch(/^200/)),
        repeat(`task ${at}`, async () =>
          expect(await caller.runTask(["job:echo"], {}, { agent: "echo" })).toMatchObject({
            state: TaskState.SUCCEEDED,
          }),
        ),
        repeat(`lease ${at}`, () => workload.withLease(["job:lease"], async () => {}, { maxWaitMs: 20_000 })),
      ];
    });
    /** Every loop ends a call that it began after this was called. */
    async function underLoad(): Promise<void> {
      const before = new Map(done);
      await vi.waitUntil(() => [...done].every(([name, count]) => count >= (before.get(name) ?? 0) + 2), PATIENT);
    }
    /** Changes files on one replica and then the other, so that the load meets them apart. */
    async function rollOut(flag: string, files: Record<string, string>, between = underLoad): Promise<void> {
      for (const replica of replicas) {
        const reads = () => replica.stderr().split(`"read ${flag}`).length;
        const before = reads();
        replica.files.update(files);
        await vi.waitUntil(() => reads() > before, PATIENT);
        await (replica === a ? between() : underLoad());
      }
    }

    async function rotateAdminToken(): Promise<void> {
      await rollOut("--admin-token-file", { tokens: `${oldAdmin}\n${newAdmin}\n` });
      inUse.admin = newAdmin;
      const stream = clientOf(a, "grpc", oldAdmin).audit.watch({})[Symbol.asyncIterator]();
      await stream.next();
      const ending = (async () => {
        while (!(await stream.next()).done);
      })().catch((error: unknown) => error);
      await rollOut("--admin-token-file", { tokens: `# ${oldAdmin}\n${newAdmin}\n` });
      expect(await ending).toMatchObject({ reason: "TOKEN_REVOKED" });
      for (const replica of replicas) expect(await callAs(oldAdmin, replica)).toMatch(/^401/);
    }

    async function rotateKey(): Promise<void> {
      await rollOut("--secret-key-file", { keys: `${oldKey}\n${newKey}\n` });
      await rollOut("--secret-key-file", { keys: `${newKey}\n${oldKey}\n` }, async () => {
        await expect(admin.admin.reencryptSecrets({})).rejects.toMatchObject({ reason: "KEY_RINGS_DIFFER" });
        // The new signing secret is stored under the new key, and the old one stays under the old key.
        const secret = { name: "hub", secret: newSigning, secretOverlap: { seconds: 600n } };
        await admin.triggers.updateConnection({ connection: secret });
        await underLoad();
      });
      await vi.waitUntil(
        async () => (await admin.admin.getKeyRing({})).keyRing?.keys[0]?.encryptingCount === 2,
        PATIENT,
      );
      expect((await cli("keys")).stdout).toMatch(/1 +2 of 2 +2 of 2 +encrypts\n.*1 +2 of 2 +0 of 2 +still needed/);
      expect(await cli("keys", "reencrypt")).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/Encrypted 1 secret again[\s\S]*can now be removed/),
      });
      await rollOut("--secret-key-file", { keys: newKey });
    }

    async function finishSigningSecret(): Promise<void> {
      inUse.signing = newSigning;
      await underLoad();
      for (const replica of replicas) expect(await send(oldSigning, replica)).toMatch(/^200/);
      expect(await cli("connections", "update", "hub", "--overlap", "0")).toMatchObject({ code: 0 });
      for (const replica of replicas) expect(await send(oldSigning, replica)).toMatch(/^401/);
    }

    async function rotateCertificate(): Promise<void> {
      const ports = replicas.flatMap(({ httpPort, grpcPort }) => [httpPort, grpcPort]);
      await rollOut("--tls-cert", newerPair);
      for (const port of ports) {
        const socket = connectTls({ host: "127.0.0.1", port, ca, ALPNProtocols: ["h2", "http/1.1"] });
        await once(socket, "secureConnect");
        expect(socket.getPeerCertificate().serialNumber).toBe(new X509Certificate(newerPair["tls.crt"]).serialNumber);
        socket.destroy();
      }
      await clientOf(b, "grpc", () => inUse.admin).tokens.getCaller({});
    }

    async function rotateClientsAndIssuer(): Promise<void> {
      const next = await issue();
      tokens.update({ caller: next.caller.token, agent: next.agent.token });
      await issuer.rotate();
      inUse.jwt = await issuer.sign({ sub: "ci" });
      await underLoad();
      for (const { tokenId } of Object.values(issued)) await admin.tokens.revokeToken({ tokenId });
      issuer.keys.shift();
    }

    await underLoad();
    await Promise.all([
      rotateAdminToken(),
      rotateKey().then(finishSigningSecret),
      rotateCertificate().then(rotateClientsAndIssuer),
    ]);
    await underLoad();
    isOver = true;
    await Promise.all(loops);

    expect([...failures]).toEqual([]);
    const tasks = "select state, count(*)::int as count from task group by state";
    const sent = ["webhook 0", "webhook 1", "task 0", "task 1"].reduce((sum, name) => sum + (done.get(name) ?? 0), 2);
    await expect.poll(() => query(databaseUrl, tasks), PATIENT).toEqual([{ state: "SUCCEEDED", count: sent }]);
    for (const replica of replicas) {
      expect(replica.stderr()).not.toMatch(/"level":50|starter agent/);
      for (const secret of [oldAdmin, newAdmin, oldKey, newKey, oldSigning, newSigning])
        expect(replica.stderr()).not.toContain(secret);
    }
  },
);
