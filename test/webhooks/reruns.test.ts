import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { DeliveryOutcome, Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { connect } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { runCli } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { putWorker } from "../support/tasks.js";
import { dispatched, EXAMPLES, freshSource, OPENED, post, standardHeaders } from "../support/webhooks.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ limits: { waitersPerNamespace: 1 } });
});
afterAll(() => server.close());

/** A source with one subscription that works, and one that fails until `mend` is called. */
async function halfBroken(provider = Provider.GITHUB, fields = {}) {
  const source = await freshSource(server, provider);
  await putWorker(fleetOf(source), "w", { capacity: 50 });
  const allow = (pattern) =>
    source.triggers.updateConnection({ connection: { name: "source", allowedPrincipals: [pattern] } });
  await source.subscribe(fields);
  const broken = await source.subscribe({ ...fields, principal: "team:a" });
  await allow("nobody");
  const deliveries = async (filter = {}) => (await source.triggers.listDeliveries(filter)).deliveries;
  const send = (id = "one", body = OPENED, { url } = server) =>
    post(url + source.path, body, { "x-github-delivery": id });
  return { ...source, broken, deliveries, send, mend: () => allow("team:*") };
}

test("GitHub is told of a failure, and its Redeliver reruns only the subscription that failed", async () => {
  const source = await halfBroken();
  for (const _attempt of [1, 2]) {
    const { status, text } = await source.send();
    expect([status, text.includes("1 subscription could make no task"), text.includes("team:a")]).toEqual([
      503,
      true,
      false,
    ]);
  }
  const [failed] = await source.deliveries({ outcome: DeliveryOutcome.FAILED });
  await source.mend();
  await source.subscribe();
  expect((await source.send("another-id")).text).toBe('{"duplicate":true,"deliveries":0}');
  expect((await source.send("one", { action: "opened" })).text).toBe('{"duplicate":true,"deliveries":1}');
  expect((await source.send()).text).toBe('{"duplicate":true,"deliveries":0}');
  const [mended, ...others] = await source.deliveries();
  expect(others).toHaveLength(1);
  expect(mended).toMatchObject({ deliveryId: failed.deliveryId, error: "", rerunTime: expect.anything() });
  expect((await source.tasks.getTask(mended)).task?.input).toEqual({ event: OPENED });
});

test("a delivery is found by its id, its event's id and its time", async () => {
  const source = await halfBroken();
  for (const id of ["a", "b"]) await source.send(id, { ...OPENED, id });
  const all = await source.deliveries();
  const [{ deliveryId, createTime }] = all;
  expect(await source.deliveries({ deliveryId })).toEqual(all.slice(0, 1));
  expect(await source.deliveries({ deliveryId, triggerId: "another" })).toEqual([]);
  expect(await source.deliveries({ eventId: "a" })).toEqual(all.slice(2));
  const [since, before] = [
    await source.deliveries({ startTime: createTime }),
    await source.deliveries({ endTime: createTime }),
  ];
  expect([since[0], [...since, ...before]]).toEqual([all[0], all]);
  expect(await source.deliveries({ endTime: all[3].createTime })).toEqual([]);
});

test.runIf(requiresPostgres())("redeliveries and commands that meet on two replicas make one task", async () => {
  const other = await startTestServer({ databaseUrl: server.databaseUrl });
  onTestFinished(other.close);
  const source = await halfBroken();
  const events = ["a", "b", "c", "d", "e", "f"];
  for (const id of events) await source.send(id, { ...OPENED, id });
  await source.mend();
  for (const { deliveryId, eventId: id } of await source.deliveries({ triggerId: source.broken })) {
    const [one, two, ...sent] = await Promise.all([
      ...[server, other].map((replica) => connect(replica, source).triggers.rerunDelivery({ deliveryId })),
      ...[server, other].map((replica) => source.send(id, { ...OPENED, id }, replica)),
    ]);
    expect(one.delivery.taskId).toMatch(/./);
    expect([two.delivery.taskId, ...sent.map(({ status }) => status)]).toEqual([one.delivery.taskId, 200, 200]);
  }
  expect((await source.tasks.listTasks({})).tasks).toHaveLength(2 * events.length);
  expect(
    await query(server.databaseUrl, "select from delivery_input where namespace = $1", [source.namespace]),
  ).toEqual([]);
});

test.runIf(requiresPostgres())("a failure from before inputs were kept is rerun by a redelivery", async () => {
  const source = await halfBroken();
  await source.send();
  await source.mend();
  await query(server.databaseUrl, "delete from delivery_input where namespace = $1", [source.namespace]);
  await expect(source.triggers.rerunDelivery((await source.deliveries())[0])).rejects.toThrow("redeliver the event");
  await source.send();
  expect(await dispatched(source)).toEqual(["one", "one"]);
});

test("the command reruns what failed, and says why it cannot rerun the rest", { timeout: 60_000 }, async () => {
  const source = await halfBroken();
  const { triggers, broken: subscriptionId } = source;
  const rerun = (...args) =>
    runCli(["deliveries", "rerun", ...args, "--server", server.url, "--namespace", source.namespace]);
  await source.send();
  const [failed, done] = await source.deliveries();
  expect(await rerun(done.deliveryId, failed.deliveryId)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/failed \(rerun\).*no longer allowed/),
    stderr: expect.stringContaining(`made the task ${done.taskId}`),
  });
  await source.mend();
  await triggers.setSubscriptionState({ subscriptionId, paused: true });
  await expect(triggers.rerunDelivery(failed)).rejects.toThrow("resume it");
  expect((await source.send()).text).toBe('{"duplicate":true,"deliveries":0}');
  await expect(triggers.rerunDelivery({ deliveryId: "none" })).rejects.toThrow("does not exist");
  await triggers.setSubscriptionState({ subscriptionId, paused: false });
  expect(await rerun("--all")).toMatchObject({ code: 0, stdout: expect.stringContaining("dispatched (rerun)") });
  expect(await dispatched(source)).toEqual(["one", "one"]);
});

test("a Standard Webhooks sender is asked to retry a full queue, and not what needs a person", async () => {
  const fields = { eventType: "standard_webhooks.any" };
  const send = ({ path }, id) => post(server.url + path, "{}", standardHeaders(id, "{}"));
  const broken = await halfBroken(Provider.STANDARD_WEBHOOKS, fields);
  expect(await send(broken, "a")).toEqual({ status: 200, text: '{"duplicate":false,"deliveries":2,"failed":1}' });

  const source = await freshSource(server, Provider.STANDARD_WEBHOOKS);
  await source.subscribe(fields);
  await putWorker(fleetOf(source), "w", { capacity: 1 });
  const statuses = [];
  for (const id of ["running", "queued", "refused"]) statuses.push((await send(source, id)).status);
  await putWorker(fleetOf(source), "spare");
  expect([...statuses, (await send(source, "refused")).status]).toEqual([200, 200, 503, 200]);
  expect(await dispatched(source)).toEqual(["queued", "refused", "running"]);
});

test.each(["repository_dispatch", "workflow_dispatch"])(
  "a %s goes by its id, and lends that to no other event",
  async (name) => {
    const source = await freshSource(server);
    await source.subscribe({ eventType: `github.${name}` });
    await source.subscribe({ eventType: "github.issues" });
    const [body] = EXAMPLES.find((event) => event.name === name).examples;
    for (const [id, event, payload] of [
      ["first", name, body],
      ["second", name, body],
      ["second", name, body],
      ["as-an-issue", "issues", body],
      ["issue", "issues", OPENED],
      ["as-a-dispatch", name, OPENED],
    ])
      await post(server.url + source.path, payload, { "x-github-delivery": id, "x-github-event": event });
    expect(await dispatched(source)).toEqual(["first", "issue", "second"]);
  },
);
