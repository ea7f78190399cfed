import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { expect, onTestFinished, test } from "vitest";
import { readJsonObject } from "../../src/cli/input/json-object.js";
import { TaskService } from "../../src/gen/caproute/v1/task_pb.js";
import type { Exit } from "../support/child.js";
import { runCli, startCli, startServerProcess } from "../support/process.js";

test.each([
  ["[1]", "must be a JSON object"],
  ["input.json", "@FILE"],
  ["{} {}", "a second value"],
  ['{"id": 9007199254740993}', "send it as text, in quotes"],
  ['{"a":\n"\\u0000"}', "--input:2: holds a NUL"],
])("the input %s is refused with the remedy", async (input, remedy) => {
  await expect(readJsonObject(input)).rejects.toThrow(remedy);
});

test("a wait tells each step and exits by the result, and the tree shows each hop", async () => {
  const server = await startServerProcess();
  onTestFinished(async () => void (await server.kill()));
  const namespace = "team";
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: namespace };
  const run = (command: string, input?: string): Promise<Exit> => runCli(command.split(" "), { env, input });
  const tasks = createClient(TaskService, createConnectTransport({ baseUrl: server.url, httpVersion: "1.1" }));
  const agents = ["a", "b"].map((name) => ({ name, capabilities: [`job:${name}`], accepts_tasks: true }));
  await run("apply -", JSON.stringify({ namespace, allow_all: true, agents }));
  const { task: parent } = JSON.parse((await run("dispatch job:a --input - --json", '{"n": 1}')).stdout);
  await tasks.dispatch({ namespace, requiredCapabilities: ["job:b"], parentLeaseId: parent.leaseId, detach: true });

  const waiting = startCli(["dispatch", "job:a", "--wait"], { env });
  const reports = [
    `tasks tree ${parent.taskId}`,
    `tasks get ${parent.taskId}`,
    `explain --task ${parent.taskId}`,
    "dispatch job:c --wait",
    "rules delete allow-all --dry-run --fail-on-lost-routes",
  ];
  expect(await Promise.all(reports.map((command) => run(command)))).toMatchObject([
    { stdout: expect.stringMatching(/^job:a {2}running on a .*\n│ {2}\S.*\n└─ job:b {2}running on b {2}handed off/) },
    { stdout: expect.stringContaining('{"n":1}') },
    { code: 0, stdout: expect.stringContaining("at capacity") },
    { code: 2, stdout: "", stderr: expect.stringContaining("unroutable: ") },
    { code: 3, stdout: expect.stringContaining("routable -> unroutable") },
  ]);

  const newest = async (): Promise<string | undefined> =>
    (await tasks.listTasks({ namespace, capability: "job:a" })).tasks[0]?.taskId;
  await expect.poll(newest, { timeout: 20_000 }).not.toBe(parent.taskId);
  await tasks.completeTask({ namespace, leaseId: parent.leaseId });
  const { task } = await tasks.getTask({ namespace, taskId: await newest() });
  await tasks.completeTask({ namespace, leaseId: task?.leaseId, result: { case: "error", value: "no luck" } });
  expect(await waiting.exited).toMatchObject({
    code: 4,
    stdout: "",
    stderr: expect.stringMatching(/queued: .+\nrunning on a \(attempt 1 of 1\)\nfailed: no luck\n$/),
  });
});
