import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createClient, TaskState } from "../../src/sdk/client.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { ROOT } from "../support/process.js";
import { startTestServer } from "../support/server.js";

test("the manual's example tells of each failed task, through a restart of the server", async () => {
  let server = await startTestServer();
  onTestFinished(() => server.close());
  const fleet = fleetOf(await freshNamespace(server));
  await fleet.put("solo", ["job:*"], { acceptsTasks: true });
  const client = createClient({ url: server.url, namespace: fleet.namespace });
  onTestFinished(client.close);
  async function fail(value: string): Promise<void> {
    const { leaseId } = await client.dispatch("job:a");
    await client.tasks.completeTask({ leaseId, result: { case: "error", value }, final: true });
  }

  const page = readFileSync(join(ROOT, "docs/reference/telemetry.md"), "utf8");
  const [, code] = /## Watching changes.*?```js\n(.*?)```/s.exec(page);
  const [lines, stop, watch] = [[], new AbortController(), vi.spyOn(client, "watch")];
  const run = new (async () => {}).constructor("client", "signal", "TaskState", "console", code);
  const ended = run(client, stop.signal, TaskState, { log: (line) => lines.push(line) }).catch((error) => error);
  await vi.waitUntil(() => watch.mock.calls.length > 0, 5_000);
  await fail("before");
  await server.close();
  const { databaseUrl, dataDir, url } = server;
  server = await startTestServer({ databaseUrl, dataDir, httpPort: Number(new URL(url).port) });
  await fail("after");
  await expect.poll(() => lines).toEqual(["before", "after"]);
  stop.abort();
  expect(await ended).toMatchObject({ reason: "CALL_CANCELLED" });
});
