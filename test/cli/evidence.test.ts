import { expect, onTestFinished, test } from "vitest";
import type { Exit } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { runCli } from "../support/process.js";
import { startTestServer } from "../support/server.js";

test("a plan can fail a pipeline, and drift and decisions tell what happened", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const fleet = fleetOf(await freshNamespace(server));
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: fleet.namespace };
  const input = "agents: [{name: coder, capabilities: ['job:b']}]";
  const run = (command: string): Promise<Exit> => runCli(command.split(" "), { env, input });
  const printing = (code: number, text: string): object => ({ code, stdout: expect.stringContaining(text) });
  await fleet.put("coder", ["job:a"]);
  await fleet.grant("job:a");

  const plans = [
    "apply - --dry-run --fail-on-lost-routes",
    "agents drain coder --dry-run",
    "agents delete coder --dry-run",
    "apply - --fail-on-lost-routes",
  ];
  expect(await Promise.all(plans.map(run))).toMatchObject([
    printing(3, "job:a for anonymous: routable -> unroutable"),
    printing(0, "routable -> unavailable"),
    printing(0, "1 deleted; 1 route lost, 0 gained"),
    { code: 1, stderr: expect.stringContaining("add --dry-run") },
  ]);
  expect((await fleet.audit.getDrift({})).brokenRoutes).toEqual([]);

  await fleet.put("coder", ["job:b"]);
  const reports = ["drift", "decisions --kind change --agent coder --since 1h", "decisions --since 2026-02-30T00:00Z"];
  expect(await Promise.all(reports.map(run))).toMatchObject([
    printing(0, "when anonymous updated agent coder"),
    printing(0, "capabilities: +job:b -job:a"),
    { code: 1, stderr: expect.stringContaining("--since") },
  ]);
});
