import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { passes } from "../../src/control/triggers/subscriptions/matching.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { atOnce } from "../../src/core/slices.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatched, EXAMPLES, freshSource, githubHeaders, OPENED, post, SECRET } from "../support/webhooks.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ limits: { subscriptionsPerNamespace: 2 } });
});
afterAll(() => server.close());

const from = (value: string) => ({ source: { case: "pointer", value } }) as const;

test("a redelivery gives no task, whatever its id or encoding claims", async () => {
  const source = await freshSource(server);
  const url = server.url + source.path;
  await source.subscribe();
  const form = new URLSearchParams({ payload: JSON.stringify(OPENED) }).toString();
  expect((await post(url, OPENED, { "x-hub-signature-256": "sha256=00" })).status).toBe(401);
  expect((await post(url, form, { "x-github-delivery": "one" })).text).toBe('{"duplicate":false,"deliveries":1}');
  expect((await post(url, form, { "x-github-delivery": "two" })).text).toContain('"duplicate":true');
  expect((await post(url, OPENED, { "x-github-delivery": "one" })).text).toContain('"duplicate":true');
  expect(await dispatched(source)).toEqual(["one"]);
});

test("a new secret, and a deletion, hold from the next event on", async () => {
  const source = await freshSource(server);
  const send = async (number: number) => (await post(server.url + source.path, { number })).status;
  const setSecret = (secret: string) => source.triggers.updateConnection({ connection: { name: "source", secret } });
  expect(await send(1)).toBe(200);
  await setSecret("another");
  expect(await send(2)).toBe(401);
  await setSecret(SECRET);
  expect(await send(3)).toBe(200);
  await setSecret(SECRET);
  expect(await send(4)).toBe(200);
  await source.triggers.deleteConnection({ connectionName: "source" });
  expect([await send(5), await send(6)]).toEqual([404, 404]);
});

test("a filter and a mapping see every digit of an integer beyond 2^53", async () => {
  const source = await freshSource(server);
  const inputMapping = { id: from("/id"), rest: from("/rest") };
  await source.subscribe({ filter: { "/id": "9007199254740993" }, inputMapping });
  const rest = String.raw`[9007199254740991, -9007199254740992,1.2345678901234567,6.02e23,1e18,9007199254740993.0,1e999,"\\", "\":12345678901234567890,"]`;
  for (const id of ["9007199254740992", "9007199254740993"])
    await post(server.url + source.path, `{"action":"opened","rest":${rest},"id":${id}}`);
  const { deliveries } = await source.triggers.listDeliveries({});
  expect(deliveries).toHaveLength(1);
  expect((await source.tasks.getTask({ taskId: deliveries[0]?.taskId })).task?.input).toEqual({
    id: "9007199254740993",
    rest: JSON.parse(rest).with(1, "-9007199254740992").toSpliced(4, 3, "1e18", "9007199254740993.0", "1e999"),
  });
  expect((await post(server.url + source.path, '{"a":1,12345678901234567890 :2}')).status).toBe(400);
});

test("a principal must be allowed on the connection at creation and at each firing", async () => {
  const source = await freshSource(server);
  await expect(source.subscribe({ principal: "guest" })).rejects.toThrow("is not allowed to");
  await source.subscribe({ principal: "team:a" });
  const rotated = await source.triggers.updateConnection({ connection: { name: "source", secret: SECRET } });
  expect(rotated.connection?.allowedPrincipals).toEqual(["team:*"]);
  const clear = (allowedPrincipals: string[]) =>
    source.triggers.updateConnection({
      connection: { name: "source", allowedPrincipals },
      clearAllowedPrincipals: true,
    });
  await expect(clear(["team:b"])).rejects.toThrow("give one or the other");
  await clear([]);
  expect((await source.triggers.listSubscriptions({})).subscriptions[0]?.blockedReason).toContain("no longer allowed");
  await post(server.url + source.path, OPENED);
  const { deliveries } = await source.triggers.listDeliveries({});
  expect(deliveries).toMatchObject([{ taskId: "", error: expect.stringContaining("no longer allowed") }]);
});

test("a retry returns the subscription that it made, by the connection's name or id", async () => {
  const { triggers, path } = await freshSource(server);
  const usual = {
    connection: "source",
    eventType: "github.push",
    requiredCapabilities: ["job:a"],
    inputMapping: { ref: from("/ref") },
  };
  const send = (fields: object = {}) =>
    triggers.createSubscription({ requestId: "one", subscription: { ...usual, ...fields } });
  const racing = await Promise.all([send(), send(), send({ connection: path.split("/").at(-1) })]);
  expect((await triggers.listSubscriptions({})).subscriptions).toEqual([racing[0].subscription]);
  expect(racing.map(({ subscription }) => subscription)).toEqual(Array(3).fill(racing[0].subscription));
  await expect(send({ filter: { "/ref": "a" } })).rejects.toThrow("another value of filter");
  await expect(send({ connection: "other" })).rejects.toThrow("another value of connection");
});

test("an event of GitHub's that is not built in fires once an operator adds it, and its delivery names it", async () => {
  const source = await freshSource(server);
  const name = "github.secret_scanning_alert.created";
  const { eventType } = await source.triggers.putEventType({ eventType: { name } });
  expect(eventType).toMatchObject({ provider: Provider.GITHUB, builtIn: false });
  await source.subscribe({ eventType: name });
  await post(server.url + source.path, { action: "created" }, { "x-github-event": "secret_scanning_alert" });
  expect((await source.triggers.listDeliveries({})).deliveries).toMatchObject([
    { eventType: name, taskId: expect.stringMatching(/./) },
  ]);
  await expect(source.triggers.deleteEventType({ eventTypeName: name })).rejects.toThrow("1 subscription");
});

test("subscriptions are limited, fire nothing once paused or deleted, and keep their connection", async () => {
  const source = await freshSource(server);
  const { triggers } = source;
  const [first, second] = [await source.subscribe(), await source.subscribe()];
  await expect(source.subscribe()).rejects.toThrow("limit of 2");
  await triggers.setSubscriptionState({ subscriptionId: first, paused: true });
  await expect(triggers.setSubscriptionState({ subscriptionId: first })).rejects.toThrow("paused is missing");
  await triggers.deleteSubscription({ subscriptionId: second });
  expect((await post(server.url + source.path, OPENED)).text).toContain('"deliveries":0');
  expect((await triggers.listSubscriptions({})).subscriptions).toMatchObject([{ connection: "source", paused: true }]);
  await expect(triggers.deleteConnection({ connectionName: "source" })).rejects.toThrow("has 1 subscription");
});

test.each([
  ["/a~1b", "OCTO*", true],
  ["/a~1b", "octo", false],
  ["/greek", "ΟΔΟΣ*", true],
  ["/count", "4*", true],
  ["/labels/open", "true", true],
  ["/labels/0/open", "true", false],
  ["/constructor/name", "*", false],
  ["/huge", "a*a", true],
])("the filter %s = %s gives %s", async (pointer, pattern, matched) => {
  const payload = {
    "a/b": "Octocat",
    greek: "ΟΔΟΣΑ",
    count: 42,
    labels: [{ open: false }, { open: true }],
    huge: "a".repeat(300_000),
  };
  expect(atOnce(passes({ [pointer]: pattern }, payload))).toBe(matched);
});

test("an event at the size limit is accepted, and one byte more is refused", async () => {
  const url = server.url + (await freshSource(server)).path;
  expect((await post(url, "{}".padEnd(DEFAULT_LIMITS.webhookBytes + 1))).status).toBe(413);
  expect((await post(url, "{}".padEnd(DEFAULT_LIMITS.webhookBytes))).status).toBe(200);
});

test("a webhook may come by a tunnel's name", async () => {
  const { path } = await freshSource(server);
  const headers = { ...githubHeaders("{}"), host: "tunnel.example.com", "x-github-event": "ping" };
  const [response] = await once(request(server.url + path, { method: "POST", headers }).end("{}"), "response");
  expect(response.resume().statusCode).toBe(200);
});

test("every example of GitHub's events is accepted", async () => {
  const url = server.url + (await freshSource(server)).path;
  const statuses = new Set<number>();
  for (const { name, examples } of EXAMPLES)
    for (const example of examples) statuses.add((await post(url, example, { "x-github-event": name })).status);
  expect([...statuses]).toEqual([200]);
});
