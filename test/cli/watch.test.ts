import { expect, onTestFinished, test } from "vitest";
import { startProxy } from "../sdk/proxy.js";
import { freshNamespace } from "../support/clients.js";
import { startCli } from "../support/process.js";
import { dispatch } from "../support/tasks.js";
import { failing, served } from "./served.js";

async function watching(env: Record<string, string>, ...args: string[]) {
  const child = startCli(["watch", ...args], { env });
  onTestFinished(async () => void (await child.kill()));
  await child.waitFor(/watching after/, "stderr");
  return child;
}

test("watch prints each change as text, through an outage, and says how to go on", async () => {
  const { server, fleet, env } = await served();
  const proxy = await startProxy(Number(new URL(server.url).port));
  const child = await watching({ ...env, CAPROUTE_SERVER: proxy.url }, "--kinds", "agent,task");
  await fleet.put("solo", ["job:*"], { acceptsTasks: true });
  await child.waitFor(/Z {2}created {2}agent +solo {2}online; job:\* {2}by \S+\n/);
  proxy.cut();
  const { leaseId } = await dispatch(fleet, {});
  await fleet.tasks.completeTask({ leaseId, result: { case: "error", value: "a\u001b[2J\u009b\nb" }, final: true });
  await child.waitFor(/failed; job:\S+ on solo; a\\u001b\[2J\\u009b b\n/);
  const { code, stdout, stderr } = await child.kill("SIGINT");
  expect([code, stdout.split("\n").length]).toEqual([0, 4]);
  const [, cursor] = /trying again\nto go on from here, add --after (\S+)\n$/.exec(stderr);

  await fleet.put("later", ["job:*"], { description: "a\u009b\u202eb" });
  const json = await watching(env, "--json", "--after", cursor);
  await json.waitFor(/\n/);
  expect(json.stdout()).toContain("a\\u009b\\u202eb");
  expect(JSON.parse(json.stdout())).toMatchObject({ action: "CHANGE_ACTION_CREATED", agent: { name: "later" } });
  json.process.stdout.destroy();
  await fleet.put("unread", ["job:*"]);
  expect(await json.exited).toMatchObject({ code: 0, stderr: `watching after ${cursor}\n` });
});

test("watch fails at once on a bad kind, cursor or address", async () => {
  const { server, run } = await served();
  expect(await run("watch --kinds rules")).toMatchObject(failing('"rules" is not a kind'));
  const { cursor } = await (await freshNamespace(server)).agents.listAgents({});
  expect(await run(`watch --after ${cursor}`)).toMatchObject(failing("(CURSOR_NOT_IN_HISTORY)"));
  await server.close();
  expect(await run("watch")).toMatchObject(failing("connection refused"));
});
