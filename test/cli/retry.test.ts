import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import type { Task } from "../../src/gen/caproute/v1/task_pb.js";
import type { Fleet } from "../support/fleet.js";
import { startCli } from "../support/process.js";
import { failing, printing, served } from "./served.js";

const ERROR = { case: "error", value: "no luck" } as const;

async function dispatch(fleet: Fleet, requirement: string, fields = {}): Promise<Task> {
  return (await fleet.tasks.dispatch({ requiredCapabilities: [requirement], ...fields })).task as Task;
}

const unroutable = (fleet: Fleet, count: number): Promise<Task[]> =>
  Promise.all(Array.from({ length: count }, () => dispatch(fleet, "job:a")));

async function originsOfRetries(fleet: Fleet): Promise<string[]> {
  const { tasks } = await fleet.tasks.listTasks({ pageSize: 1_000 });
  return tasks.flatMap(({ retryOfTaskId }) => retryOfTaskId || []).sort();
}

const idsOf = (tasks: Task[]): string[] => tasks.map(({ taskId }) => taskId).sort();

/** Passes calls on to the server. After each RetryTask is answered, `passes` says whether the answer goes back. */
async function relay(url: string, passes: (count: number) => boolean): Promise<string> {
  let count = 0;
  const server = createServer((call, reply) => {
    const onward = request(url + call.url, { method: call.method, headers: call.headers }, (answer) => {
      if (call.url?.endsWith("/RetryTask") && !passes(++count)) reply.destroy();
      answer.pipe(reply.writeHead(answer.statusCode ?? 500, answer.headers));
    });
    call.pipe(onward);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("nothing is retried without an id or an ended state, or in a dry run", async () => {
  const { fleet, run } = await served();
  const { taskId } = await dispatch(fleet, "job:a");
  const commands = [
    "--since 1h",
    "--state queued",
    `${taskId} --state failed`,
    "--state unroutable --wait",
    "--state unroutable --dry-run",
    `${taskId} --dry-run`,
    "--state unroutable --until 1h",
  ];
  expect(await Promise.all(commands.map((command) => run(`tasks retry ${command}`)))).toMatchObject([
    failing("or --state"),
    failing("Write one of failed, unroutable, cancelled, succeeded"),
    failing("not both"),
    failing("for one task"),
    printing(0, taskId),
    printing(0, "would retry 1 task."),
    printing(0, "Retried 0 tasks."),
  ]);
  expect(await originsOfRetries(fleet)).toEqual([]);
});

test("a task gets one retry, however often that is asked for", async () => {
  const { fleet, run } = await served();
  const { taskId } = await dispatch(fleet, "job:a", { input: { n: 1 }, requestId: "first" });
  await fleet.put("a", ["job:*"], { acceptsTasks: true });
  const retryId = (await run(`tasks retry ${taskId} --quiet`)).stdout.trim();
  const { task } = await fleet.tasks.getTask({ taskId: retryId });
  await fleet.tasks.completeTask({ leaseId: task?.leaseId, result: { case: "output", value: task?.input ?? {} } });
  const commands = [`retry ${taskId} --wait`, `get ${taskId}`, `tree ${retryId}`, "list --request-id first"];
  expect(await Promise.all(commands.map((command) => run(`tasks ${command}`)))).toMatchObject([
    { ...printing(0, '"n": 1'), stderr: expect.stringContaining(`already has the retry ${retryId}`) },
    { stdout: expect.stringMatching(`Retried by +${retryId}`) },
    printing(0, `retry of ${taskId}`),
    { stdout: expect.stringMatching(`^TASK.*\n${taskId} +unroutable, retried .*\n$`) },
  ]);
  expect(await originsOfRetries(fleet)).toEqual([taskId]);
});

test("a task that cannot be retried is named, and stops no other", async () => {
  const { fleet, run } = await served();
  for (const name of ["a", "b", "c"]) await fleet.put(name, [`job:${name}`], { acceptsTasks: true });
  const parent = await dispatch(fleet, "job:a");
  const child = await dispatch(fleet, "job:b", { parentLeaseId: parent.leaseId });
  const last = await dispatch(fleet, "job:c");
  for (const { leaseId } of [child, parent, last]) await fleet.tasks.completeTask({ leaseId, result: ERROR });
  expect(await run("tasks retry --state failed --since 12h")).toMatchObject({
    code: 1,
    stdout: "Retried 2 tasks; 1 could not be retried.\n",
    stderr: expect.stringMatching(`^error: cannot retry ${child.taskId}: .*PARENT_LEASE_ENDED.\n$`),
  });
  expect(JSON.parse((await run("tasks retry --state failed --json")).stdout)).toMatchObject({
    retried: [],
    refused: [{ taskId: child.taskId, reason: "PARENT_LEASE_ENDED" }],
    skippedCount: 2,
  });
  expect(await originsOfRetries(fleet)).toEqual(idsOf([parent, last]));
});

test("a run leaves the tasks that it made, although they match its filter", async () => {
  const { fleet, run } = await served();
  const tasks = await unroutable(fleet, 40);
  expect(await run("tasks retry --state unroutable")).toMatchObject(printing(2, "Retried 40 tasks (40 unroutable)."));
  expect(await originsOfRetries(fleet)).toEqual(idsOf(tasks));
});

test.each(["Ctrl-C", "lost answers"])("after %s, two more runs at once leave each task one retry", async (mishap) => {
  const { server, fleet, env, run } = await served();
  const tasks = await unroutable(fleet, 200);
  await fleet.put("a", ["job:*"], { acceptsTasks: true });
  const url = await relay(server.url, (count) => {
    if (mishap === "lost answers") return count < 10;
    if (count === 10) first.process.kill("SIGINT");
    return true;
  });
  const first = startCli(["tasks", "retry", "--state", "unroutable", "--server", url], { env });
  expect(await first.exited).toMatchObject(failing("run the command again for the"));
  const again = await Promise.all([1, 2].map(() => run("tasks retry --state unroutable")));
  expect(again).toMatchObject([printing(0, "already retried"), printing(0, "already retried")]);
  expect(await originsOfRetries(fleet)).toEqual(idsOf(tasks));
});
