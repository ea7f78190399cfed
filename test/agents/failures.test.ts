import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { type ServerProcess, startServerProcess } from "../support/process.js";
import { workersOn } from "./workers.js";

let server: ServerProcess;

beforeAll(async () => {
  server = await startServerProcess();
});
afterAll(() => server.kill());

const { SUCCEEDED, FAILED } = TaskState;

test("one instance of four that throws at once is ejected, and no task with three attempts fails", async () => {
  const { clients, start, dispatch, ended, events } = await workersOn(server);
  await Promise.all(["a", "b", "c", "broken"].map((name) => start(name, 4, { broken: name === "broken" })));
  const terms = { maxAttempts: 3, initialBackoff: durationFromMs(50) };
  const tasks = await Promise.all(Array.from({ length: 100 }, async () => ended(await dispatch({ ms: 100 }, terms))));

  expect(tasks.map(({ state }) => state)).toEqual(tasks.map(() => SUCCEEDED));
  expect(events().filter(({ by }) => by === "broken").length).toBeLessThanOrEqual(8);
  const { agents } = await clients.agents.listAgents({});
  expect(agents.filter(({ ejections }) => ejections.length > 0).map(({ name }) => name)).toEqual(["broken"]);
});

test("once a killed instance's stream has closed, its peer gets every task", async () => {
  const { clients, start, dispatch, ended } = await workersOn(server);
  const [doomed] = await Promise.all([start("doomed", 4), start("peer", 4)]);
  await doomed.kill("SIGKILL");
  await expect
    .poll(async () => (await clients.agents.getAgent({ agentName: "doomed" })).agent?.streamClosed)
    .toBe(true);

  const tasks = await Promise.all(Array.from({ length: 10 }, async () => ended(await dispatch({}))));
  expect(tasks.map(({ output }) => output)).toEqual(tasks.map(() => ({ by: "peer", attempt: 1 })));
});

test("a handler that throws on a 429 is tried again, after the wait that it asks for", async () => {
  const { start, dispatch, ended, events } = await workersOn(server);
  await start("solo");
  const task = await ended(await dispatch({ limited: 400 }, { maxAttempts: 5, initialBackoff: durationFromMs(1) }));

  expect(task).toMatchObject({ state: SUCCEEDED, attempts: [{ error: "429" }, { error: "" }] });
  const [first, second] = events();
  expect(second.time - first.time).toBeGreaterThanOrEqual(400);
});

test("a handler that ignores its signal runs as one copy, and its agent's other work goes elsewhere", async () => {
  const { clients, start, dispatch, ended, events } = await workersOn(server);
  const [deaf] = await Promise.all([start("deaf"), start("peer")]);
  const stuck = async () => (await clients.agents.getAgent({ agentName: "deaf" })).agent?.stuckHandlerCount;
  const hung = await dispatch({ hold: true }, { agent: "deaf", timeout: { seconds: 1n }, maxAttempts: 4 });
  await expect.poll(stuck).toBe(1);
  const other = await ended(await dispatch({}, { preferredAgents: ["deaf"] }));
  expect(other.output).toEqual({ by: "peer", attempt: 1 });
  await expect
    .poll(async () => (await clients.tasks.getTask({ taskId: hung.taskId })).task?.state)
    .toBe(TaskState.QUEUED);

  deaf.process.stdin?.write("go\n");
  expect((await ended(hung)).state).toBe(SUCCEEDED);
  expect(await stuck()).toBe(0);
  await expect
    .poll(() => events().flatMap(({ by, event }) => (by === "deaf" ? event : [])))
    .toEqual(["started", "aborted", "finished", "started", "finished"]);
});

test("a task that finds its slot still taken is given back, which costs no attempt", async () => {
  const { clients, start, dispatch, ended } = await workersOn(server);
  const deaf = await start("deaf");
  const hung = await dispatch({ hold: true });
  await deaf.waitFor(/^started /m);
  const next = await dispatch({});
  await clients.tasks.cancelTask({ taskId: hung.taskId });
  await deaf.waitFor(/giving it back/, "stderr");
  await start("peer");

  expect(await ended(next)).toMatchObject({ output: { by: "peer", attempt: 1 }, attempts: [{ agent: "peer" }] });
  expect(deaf.stderr().match(/giving it back/g)).toHaveLength(1);
});

test("with a slot free, a task still waits for its own earlier handler, and is not given back meanwhile", async () => {
  const { clients, start, dispatch, ended, events } = await workersOn(server);
  const deaf = await start("deaf", 3);
  const hung = await dispatch({ hold: true }, { timeout: { seconds: 2n }, maxAttempts: 2 });
  await expect
    .poll(async () => (await clients.agents.getAgent({ agentName: "deaf" })).agent?.stuckHandlerCount)
    .toBe(1);
  expect((await ended(await dispatch({ ms: 300 }))).state).toBe(SUCCEEDED);
  deaf.process.stdin?.write("go\n");

  expect((await ended(hung)).output).toEqual({ by: "deaf", attempt: 2 });
  await expect
    .poll(() => events().flatMap(({ id, event }) => (id === hung.taskId ? event : [])))
    .toEqual(["started", "aborted", "finished", "started", "finished"]);
  expect(deaf.stderr()).not.toContain("giving it back");
});

test("two one-slot agents that delegate to each other are told of their deadlock", async () => {
  const { start, dispatch, ended, starts } = await workersOn(server);
  const both = await Promise.all(["a", "b"].map((name) => start(name, 1, { group: name })));
  const tasks = await Promise.all([
    dispatch({ hold: true, delegateTo: "b" }, { agent: "a" }),
    dispatch({ hold: true, delegateTo: "a" }, { agent: "b" }),
  ]);
  await expect.poll(starts).toHaveLength(2);
  for (const child of both) child.process.stdin?.write("go\n");

  expect((await Promise.all(tasks.map(ended))).sort((a, b) => a.state - b.state)).toMatchObject([
    { state: SUCCEEDED },
    { state: FAILED, error: expect.stringContaining("deadlock") },
  ]);
});
