import { expect, onTestFinished, test } from "vitest";
import { freshNamespace } from "../support/clients.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";
import { createSchedule, fire } from "./firings.js";

test.runIf(requiresPostgres())("a large number that is already stored is fired, read and retried", async () => {
  const server = await startTestServer();
  onTestFinished(server.close);
  const clients = await freshNamespace(server);
  const input = { order: 2 ** 60 };
  const scheduleId = await createSchedule(clients);
  await query(server.databaseUrl ?? "", "update schedule set input = $1", [JSON.stringify(input)]);
  const fired = await fire(server, clients, scheduleId);
  const { task: retry } = await clients.tasks.retryTask({ taskId: fired.taskId });
  for (const taskId of [fired.taskId, retry?.taskId])
    expect((await clients.tasks.getTask({ taskId })).task?.input).toEqual(input);
});
