import { createHmac, randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { chooseRing } from "../../src/replica/secret-key.js";
import { connect, freshNamespace } from "../support/clients.js";
import { query } from "../support/postgres.js";
import { runCli } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { freshSource, post, SECRET, standardHeaders } from "../support/webhooks.js";
import { mount } from "./mount.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

/** The status that an event gets under each of these secrets. */
function statuses(url: string, ...secrets: string[]): Promise<number[]> {
  return Promise.all(
    secrets.map(async (secret) => {
      const body = JSON.stringify({ id: randomUUID() });
      const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
      return (await post(url, body, { "x-hub-signature-256": signature })).status;
    }),
  );
}

test("an overlap holds through a repeat and other edits, cannot grow, and ends by itself", async () => {
  const { triggers, path } = await freshSource(server);
  const update = async (fields: object) =>
    (await triggers.updateConnection({ connection: { name: "source", ...fields } })).connection;
  const first = await update({ secret: "new", secretOverlap: { seconds: 3_600n } });
  expect(await update({ secret: "new", secretOverlap: { seconds: 7_200n } })).toEqual(first);
  await update({ allowedPrincipals: ["app:*"] });
  expect(await statuses(server.url + path, SECRET, "new", "other")).toEqual([200, 200, 401]);
  await expect(update({ secretOverlap: { seconds: 8n * 86_400n } })).rejects.toThrow(
    /secret_overlap is 192h.* to 168h/,
  );
  await update({ secretOverlap: { nanos: 50e6 } });
  await expect.poll(() => statuses(server.url + path, SECRET, "new")).toEqual([401, 200]);
});

test("a secret that is replaced with no overlap stops at once, and so does the one before it", async () => {
  const { triggers, path } = await freshSource(server);
  await triggers.updateConnection({ connection: { name: "source", secret: "two", secretOverlap: { seconds: 600n } } });
  expect(await statuses(server.url + path, SECRET, "two")).toEqual([200, 200]);
  await triggers.updateConnection({ connection: { name: "source", secret: "three" } });
  expect(await statuses(server.url + path, SECRET, "two", "three")).toEqual([401, 401, 200]);
});

test("a Standard Webhooks event that is sent again under the new secret is a repeat", async () => {
  const { triggers, path } = await freshSource(server, Provider.STANDARD_WEBHOOKS);
  const secret = "n".repeat(32);
  await triggers.updateConnection({ connection: { name: "source", secret, secretOverlap: { seconds: 600n } } });
  const send = async (secret: string) =>
    (await post(server.url + path, "{}", standardHeaders("one", "{}", { secret }))).text;
  expect(await send(SECRET)).toContain('"duplicate":false');
  expect(await send(secret)).toContain('"duplicate":true');
});

test("a fleet file starts and ends an overlap, and applying it again changes nothing", async () => {
  const { namespace, path } = await freshSource(server);
  const entry = (overlap: string) =>
    `connections:\n  - { name: source, secret_env: HOOK, allowed_principals: ["team:*"], secret_overlap: ${overlap} }\n`;
  const files = mount({ "start.yaml": entry("1d"), "end.yaml": entry("0s") });
  const env = { HOOK: "new", CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: namespace };
  const apply = async (name: string) => (await runCli(["apply", files.path(name)], { env })).stdout;
  expect(await apply("start.yaml")).toMatch(/old_secret_expire_time.*20\d\d-[\s\S]*secret: changed/);
  expect(await apply("start.yaml")).not.toContain("secret");
  expect(await statuses(server.url + path, SECRET, "new")).toEqual([200, 200]);
  expect(await apply("end.yaml")).toContain("old_secret_expire_time");
  expect(await statuses(server.url + path, SECRET, "new")).toEqual([401, 200]);
  for (const name of ["end.yaml", "start.yaml"]) expect(await apply(name)).not.toContain("secret");
  expect(await statuses(server.url + path, SECRET)).toEqual([401]);
});

test.runIf(requiresPostgres())("re-encrypting goes in steps, keeps etags, and names what it cannot open", async () => {
  const [oldKey, newKey] = ["o".repeat(32), "n".repeat(32)];
  const before = await startTestServer({ secretKey: oldKey });
  const { databaseUrl = "" } = before;
  const [many, one] = [await freshNamespace(before), await freshSource(before)];
  const connections = Array.from({ length: 120 }, (_, at) => ({
    name: `c${at}`,
    provider: Provider.GITHUB,
    secret: "s",
  }));
  await many.admin.applyFleet({ connections });
  const listed = await many.triggers.listConnections({ pageSize: 200 });
  await before.close();
  await query(databaseUrl, "update connection set secret = secret || 'AAAA' where name = 'source'");

  const ring = chooseRing({ secretKey: newKey, secretKey2: oldKey });
  const after = await startTestServer({ databaseUrl, ring });
  try {
    const { admin, triggers } = connect(after, many);
    const step = await admin.reencryptSecrets({});
    expect(step.secretCount + step.warnings.length).toBe(50);
    const reencrypt = () => runCli(["keys", "reencrypt", "--server", after.url]);
    expect(await reencrypt()).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/"source" in namespace.*altered[\s\S]*is still in use/),
    });
    await connect(after, one).triggers.updateConnection({ connection: { name: "source", secret: SECRET } });
    expect(await reencrypt()).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/ 121 .*encrypts\n.* 0 .*unused/),
    });
    expect((await triggers.listConnections({ pageSize: 200 })).connections).toEqual(listed.connections);
    expect(await statuses(after.url + listed.connections[0]?.webhookPath, "s")).toEqual([200]);
  } finally {
    await after.close();
  }
});
