import { expect, test } from "vitest";
import {
  allFailing,
  failures,
  failuresBesideTrials,
  oneBroken,
  outage,
  secondsToRecover,
} from "../../bench/placement-stories.js";
import { simulate } from "../../bench/simulated-fleet.js";
import { setAgentState, transferAgent } from "../../src/core/commands/operate-agent.js";
import { WELL } from "../../src/core/commands/put-agent.js";
import { register } from "../../src/core/commands/registration.js";
import { closeStream, openStream } from "../../src/core/commands/streams.js";
import { completeTask } from "../../src/core/commands/tasks.js";
import { atOnce } from "../../src/core/slices.js";
import { Staged } from "./staged.js";

const TOOLS = ["tool:a", "tool:b"];
const SECOND = 1_000;

function withSick(others = ["well"]): Staged {
  const stage = new Staged(Object.fromEntries(["sick", ...others].map((name) => [name, TOOLS])), 4);
  stage.fail(3, "sick");
  expect(stage.obstacles("sick")).toEqual([]);
  stage.fail(1, "sick");
  expect(stage.obstacles("sick")).toEqual(["EJECTED"]);
  return stage;
}

const trial = (stage: Staged) => stage.lease("tool:a", { preferred: ["sick"] });

test("each pause lets one piece of work through, and grows from 30 s to 5 minutes", () => {
  const stage = withSick();
  for (const pause of [30, 120, 300, 300]) {
    stage.pass(pause * SECOND - 1);
    expect(stage.obstacles("sick")).toEqual(["EJECTED"]);
    stage.pass(1);
    const lease = trial(stage);
    expect(lease).toMatchObject({ agent: "sick", reason: expect.stringContaining("its trial") });
    expect(stage.obstacles("sick")).toEqual(["EJECTED"]);
    stage.end(lease, "FAILED");
  }
  stage.pass(300 * SECOND);
  stage.end(trial(stage), "SUCCEEDED");
  expect(stage.obstacles("sick")).toEqual([]);
});

test("a trial with no result repeats the pause, and one that hangs does not stop the next", () => {
  const stage = withSick();
  stage.pass(30 * SECOND);
  stage.end(trial(stage));
  stage.pass(30 * SECOND);
  expect(trial(stage)?.agent).toBe("sick");
  stage.pass(299 * SECOND);
  expect(stage.obstacles("sick")).toEqual(["EJECTED"]);
  stage.pass(SECOND);
  expect(stage.obstacles("sick")).toEqual([]);
});

test("an ejection whose trial no work comes for ends after an hour", () => {
  const stage = withSick();
  stage.pass(30 * SECOND);
  stage.pass(3_600 * SECOND);
  expect(stage.fleet.scorecards.ejections.size).toBe(0);
});

test("work given before the ejection does not end it by succeeding", () => {
  const stage = new Staged({ sick: TOOLS, well: TOOLS }, 4);
  const old = stage.lease("tool:a", { pin: "sick" });
  stage.fail(4, "sick");
  stage.end(old, "SUCCEEDED");
  expect(stage.obstacles("sick")).toEqual(["EJECTED"]);
});

test("a task that has failed is nobody's trial, and does not hold up one that can be", () => {
  const stage = new Staged({ sick: TOOLS, well: TOOLS });
  stage.lease("tool:a", { pin: "well" });
  stage.fail(3, "sick");
  const retried = stage.dispatch("tool:a", { maxAttempts: 2 });
  stage.run((draft) => completeTask(draft, draft.lease(retried.leaseId), { error: "broke" }));
  const fresh = stage.dispatch("tool:a");
  stage.pass(30 * SECOND);
  expect([stage.now(retried).state, stage.now(fresh).agent]).toEqual(["QUEUED", "sick"]);
});

test("work that waits for the last healthy agent goes to the ejected one when that is gone", () => {
  const stage = withSick();
  for (let slot = 0; slot < 4; slot++) stage.lease("tool:a");
  const task = stage.dispatch("tool:a");
  expect(task.reason).toContain("1 is ejected, 1 is at capacity");
  stage.run((draft) => setAgentState(draft, "well", { draining: true }, ""));
  expect(stage.now(task)).toMatchObject({ agent: "sick", reason: expect.stringContaining("no healthy agent") });
});

test("the queue waits for a healthy agent that is reconnecting, until its heartbeat runs out", () => {
  const stage = withSick();
  stage.run((draft) => {
    const { row } = atOnce(transferAgent(draft, "well", "CODE"));
    atOnce(register(draft, row, WELL, 3 * SECOND));
    openStream(draft, "well", "first");
    atOnce(closeStream(draft, "well", "first", 0));
  });
  const task = stage.dispatch("tool:a");
  expect(task.state).toBe("QUEUED");
  stage.pass(3 * SECOND);
  expect(stage.now(task).agent).toBe("sick");
});

test("one caller's failures, however many, eject an agent for that caller alone", () => {
  const stage = new Staged({ sick: TOOLS, well: TOOLS });
  for (let round = 0; round < 3; round++) {
    stage.fail(100, "sick", "tool:a", { caller: "liar", principal: `user:${round}` });
    stage.fail(1, "sick");
    stage.end(stage.lease("tool:a", { pin: "sick" }), "SUCCEEDED");
  }
  expect(stage.obstacles("sick", "tool:a", { caller: "liar" })).toEqual(["EJECTED"]);
  expect([stage.obstacles("sick"), stage.obstacles("sick", "tool:a", { caller: "third" })]).toEqual([[], []]);
});

test.each([
  [2, 4],
  [5, 1],
])("%i callers that each fail %i times eject an agent for all", (callers, times) => {
  const stage = new Staged({ sick: TOOLS, well: TOOLS });
  for (let n = 0; n < callers; n++) stage.fail(times, "sick", "tool:a", { caller: `caller-${n}` });
  expect(stage.obstacles("sick", "tool:a", { caller: "newcomer" })).toEqual(["EJECTED"]);
  expect(stage.fleet.scorecards.ejectionsOf("sick").map(({ caller }) => caller)).toEqual([null]);
});

test("failures at work that needs two tools take out neither alone", () => {
  const stage = new Staged({ sick: TOOLS, well: TOOLS });
  stage.fail(4, "sick", TOOLS);
  expect([TOOLS, ...TOOLS].map((needs) => stage.obstacles("sick", needs))).toEqual([["EJECTED"], [], []]);
});

test("an agent with no peer is not ejected, and is at its next failure once it has one", () => {
  const stage = new Staged({ sick: TOOLS, well: TOOLS });
  stage.run((draft) => setAgentState(draft, "well", { disabled: true }, ""));
  stage.fail(20, "sick");
  stage.run((draft) => setAgentState(draft, "well", { disabled: false }, ""));
  expect(stage.obstacles("sick")).toEqual([]);
  stage.fail(1, "sick");
  expect(stage.obstacles("sick")).toEqual(["EJECTED"]);
});

test("ejections end when the work fails everywhere, and an agent that stays broken is ejected after it", () => {
  const stage = withSick();
  stage.fail(4, "well");
  expect(stage.fleet.scorecards.ejections.size).toBe(0);
  for (let second = 0; second < 12; second++) {
    stage.pass(SECOND);
    stage.fail(1, "sick");
  }
  expect([stage.obstacles("sick"), stage.obstacles("well")]).toEqual([["EJECTED"], []]);
});

test("an agent's scorecards are bounded, and go once it has done well for long", () => {
  const stage = new Staged({ only: TOOLS });
  stage.fail(1, "only");
  for (let n = 0; n < 32; n++) stage.end(stage.lease("tool:a"), "SUCCEEDED");
  expect(stage.fleet.scorecards.rows.size).toBe(0);
  for (let n = 0; n < 300; n++) stage.fail(1, "only", "tool:a", { caller: `caller-${n}` });
  expect(stage.fleet.scorecards.rows.size).toBe(256);
});

const SIZES = [4, 50].flatMap((agents) =>
  [200, 60_000].flatMap((taskMs) => [0.6, "burst" as const].map((demand) => ({ agents, taskMs, demand }))),
);

test.each(SIZES)(
  "one broken instance of $agents fails few tasks of $taskMs ms ($demand), and none with 3 attempts",
  (size) => {
    expect(failuresBesideTrials(simulate(oneBroken(size), "caproute", 1))).toBeLessThanOrEqual(8);
    expect(simulate(oneBroken(size, 1, 400, 3), "caproute", 1).failedTasks).toBe(0);
  },
);

test("an instance that fails half of its tasks fails a quarter of what round robin gives it, at most", () => {
  const story = oneBroken({ agents: 4, taskMs: 60_000, demand: 0.6 }, 0.5, 4_000);
  expect(failures(simulate(story, "caproute", 1))).toBeLessThan(failures(simulate(story, "round robin", 1)) / 4);
});

test("after a relapse, four trials in a row must succeed", () => {
  const stage = withSick();
  const succeed = (): void => stage.end(trial(stage), "SUCCEEDED");
  stage.pass(30 * SECOND);
  succeed();
  stage.fail(1, "sick");
  stage.pass(120 * SECOND);
  const stillEjected = [1, 2, 3, 4].map(() => {
    succeed();
    return stage.world.load().scorecards.hasEjection("sick");
  });
  expect(stillEjected).toEqual([true, true, true, false]);
});

test("a peer's success shows that 9 broken instances of 10 are no outage", () => {
  const story = {
    ...oneBroken({ agents: 10, taskMs: 2_000, demand: 0.6 }),
    chance: (agent: number) => Number(agent < 9),
  };
  expect(failuresBesideTrials(simulate(story, "caproute", 1))).toBeLessThan(100);
});

test.each([500, 10_000])("after an outage whose failures take %i ms, no slot stands idle for 10 s", (failureMs) => {
  for (const size of [4, 50].map((agents) => ({ agents, taskMs: 60_000, demand: "endless" as const })))
    expect(secondsToRecover(size, simulate(outage(size, failureMs), "caproute", 1))).toBeLessThanOrEqual(10);
});

test("work that began in an outage and times out after it ejects nobody", () => {
  const size = { agents: 4, taskMs: 200, demand: 0.6 };
  expect(simulate(outage(size, 10_000), "caproute", 1).ejections).toBe(0);
});

test.each([0.02, 0.15])("a fleet that fails %f of its work at random loses no capacity", (share) => {
  const story = allFailing({ agents: 4, taskMs: 200, demand: "endless" }, share, 10_000);
  const { idleSlotMs, endTime } = simulate(story, "caproute", 1);
  expect(idleSlotMs / (16 * endTime)).toBeLessThan(0.01);
});
