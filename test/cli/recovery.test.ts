import { timestampMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { readFleet } from "../../src/cli/input/fleet.js";
import { Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { failing, printing, served } from "./served.js";

const matching = (pattern: RegExp): object => ({ code: 0, stdout: expect.stringMatching(pattern) });

test("an ejection shows on the agent, in drift and in the record, until it is readmitted", async () => {
  const { fleet, run } = await served();
  for (const name of ["bad", "good"]) await fleet.put(name, ["job:*"]);
  await run(`release ${(await fleet.grant("job:a", { agent: "bad" })).leaseId} --result failed`);
  expect(await run("leases --all")).toMatchObject(matching(/released, failed +bad/));
  for (let failures = 1; failures < 8; failures++) {
    const { leaseId } = await fleet.grant("job:a", { agent: "bad" });
    await fleet.routing.release({ leaseId, result: Result.FAILED });
  }
  const ejection = /from job:\*.* since \S+, next trial at \S+\n +\S.*fail/;
  expect(
    await Promise.all(["agents", "agents get bad", "drift", "decisions --kind change"].map((c) => run(c))),
  ).toMatchObject([
    matching(new RegExp(`bad +ejected [\\s\\S]*good +online [\\s\\S]*${ejection.source}`)),
    matching(ejection),
    matching(ejection),
    matching(/ejected bad .*job:\*/),
  ]);
  expect(await run("agents readmit bad")).toMatchObject(printing(0, "Ended 1 ejection of bad."));
  expect(await Promise.all([run("agents get bad"), run("decisions --kind change")])).toMatchObject([
    matching(/State +online/),
    matching(/readmitted bad/),
  ]);
});

test("an agent with a down capability or a stuck handler is not plain online", async () => {
  const { fleet, run } = await served();
  await fleet.agents.registerAgent({
    agent: {
      name: "a",
      capabilities: ["job:a", "job:b"],
      capacity: 2,
      downCapabilities: ["job:b"],
      stuckHandlerCount: 1,
    },
  });
  expect(await run("agents")).toMatchObject(matching(/1 down, 1 stuck handler .*\n\nDown:\n +a +job:b\n$/));
});

test("a task says until when it is queued, for its start time and after an error", async () => {
  const { fleet, run } = await served();
  await fleet.put("a", ["job:*"], { acceptsTasks: true });
  const before = Date.now();
  const delayed = (await run("dispatch job:a --start-time 2h --quiet")).stdout.trim();
  const { task } = await fleet.tasks.getTask({ taskId: delayed });
  expect(timestampMs(task?.startTime ?? { seconds: 0n, nanos: 0 })).toBeGreaterThanOrEqual(before + 7_200_000);

  const { stdout } = await run("dispatch job:b --max-attempts 2 --initial-backoff 1h --max-backoff 2h --json");
  const { taskId, leaseId } = JSON.parse(stdout).task;
  const failed = await fleet.tasks.completeTask({ leaseId, result: { case: "error", value: "too many requests" } });
  expect(timestampMs(failed.task?.readyTime ?? { seconds: 0n, nanos: 0 })).toBeGreaterThan(before + 2_700_000);
  const commands = [
    `tasks tree ${taskId}`,
    "tasks --since 1h",
    "waiters",
    "dispatch job:a --start-time 2030-01-01T09:00",
  ];
  expect(await Promise.all(commands.map((command) => run(command)))).toMatchObject([
    matching(/queued until (\S+Z) .*\n.* until \1\n +attempt 1 of 2 on a at \S+: too many requests/),
    matching(/queued until [\s\S]*queued until /),
    matching(/READY.*\n(\S+Z +){3}/),
    failing("a time with its zone"),
  ]);
});

test.each(["ejections: [{agent: a}]", "stream_closed: true", "stuck_handler_count: 1"])(
  "%s is read-only in a fleet file",
  (field) => {
    const { warnings } = readFleet({ file: "f.yaml", text: `agents: [{name: a, ${field}}]`, warnings: [] });
    expect(warnings).toEqual([expect.stringContaining("read-only")]);
  },
);
