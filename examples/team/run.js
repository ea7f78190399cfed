import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createClient, TaskState } from "caproute/client";
import { launch, stopAll } from "./processes.js";

const title = process.argv.slice(2).join(" ") || "Export to CSV crashes on an empty table";
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const dataDir = mkdtempSync(join(tmpdir(), "caproute-team-"));
let client;

/** The settings that lead to a new server. The user's own are left out, since they may name a real database. */
async function startServer() {
  console.log("Starting a server on an embedded database");
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("CAPROUTE_")));
  const flags = ["--http-port", "0", "--grpc-port", "0", "--data-dir", dataDir, "--log-level", "error"];
  const [, url] = await launch([path("../../dist/src/cli/main.js"), "serve", ...flags], env, /HTTP (\S+),/);
  return { ...env, CAPROUTE_SERVER: url };
}

async function ended(taskId) {
  const { task } = await client.tasks.getTask({ taskId, maxWait: { seconds: 30n } });
  if (task.state === TaskState.SUCCEEDED) return task;
  throw new Error(`the task is ${TaskState[task.state]}: ${task.error || task.routingReason}`);
}

async function printTree(taskId, tree, indent = "") {
  const task = await ended(taskId);
  const how = task.detached ? "handed off" : task.parentTaskId ? "delegated" : "dispatched";
  console.log(`${indent}${task.route.requiredCapabilities.join(", ")} ${how} to ${task.selectedAgent}`);
  console.log(`${indent}  why:    ${task.routingReason}`);
  console.log(`${indent}  output: ${JSON.stringify(task.output)}`);
  for (const child of tree.filter(({ parentTaskId }) => parentTaskId === taskId)) {
    await printTree(child.taskId, tree, `${indent}    `);
  }
}

async function main() {
  const env = process.env.CAPROUTE_SERVER ? process.env : await startServer();
  client = createClient({
    url: env.CAPROUTE_SERVER.split(","),
    token: env.CAPROUTE_TOKEN || undefined,
    namespace: env.CAPROUTE_NAMESPACE,
  });
  console.log(`Starting triage, search and writer on ${env.CAPROUTE_SERVER}`);
  await Promise.all(["triage.js", "search.js", "writer.js"].map((file) => launch([path(file)], env, /^ready$/)));

  console.log(`Triaging ${JSON.stringify(title)}\n`);
  const { task } = await client.tasks.dispatch({ requiredCapabilities: ["action:triage"], input: { title } });
  await ended(task.taskId);
  const { tasks } = await client.tasks.listTasks({ rootTaskId: task.taskId });
  await printTree(task.taskId, tasks.toReversed());
}

const interrupted = new Promise((_, reject) => {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => reject(Object.assign(new Error(signal), { exitCode: 128 + constants.signals[signal] })));
  }
});

try {
  await Promise.race([main(), interrupted]);
} catch (error) {
  console.error(`example: ${error.message}`);
  process.exitCode = error.exitCode ?? 1;
} finally {
  client?.close();
  await stopAll();
  rmSync(dataDir, { recursive: true, force: true });
}
