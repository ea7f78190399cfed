import { expect, test } from "vitest";
import { cancelTask, completeTask, declineTask, type Failure } from "../../src/core/commands/tasks.js";
import type { TaskRow } from "../../src/core/fleet/rows/work.js";
import { Staged } from "./staged.js";

/** Fails the task's attempt, waits for the next, and returns how long that took. */
function pauseAfter(stage: Staged, task: TaskRow, failure: Failure = { error: "broke" }): number {
  stage.run((draft) => completeTask(draft, draft.lease(stage.now(task).leaseId), failure));
  const pause = stage.now(task).readyTime - stage.world.now;
  stage.pass(pause - 1);
  expect(stage.now(task).state).toBe("QUEUED");
  stage.pass(1);
  expect(stage.now(task).state).toBe("RUNNING");
  return pause;
}

test.each([
  [undefined, [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]],
  [{ initial: 10_000, most: 25_000 }, [10, 20, 25, 25]],
])("the backoff %j doubles up to its limit, less up to a quarter", (backoff, seconds) => {
  const stage = new Staged({ only: ["job:*"] });
  const task = stage.dispatch("job:a", { maxAttempts: 20, backoff, maxWait: 0 });
  for (const full of seconds) {
    const share = pauseAfter(stage, task) / (full * 1_000);
    expect(share >= 0.75 && share <= 1, `${share} of ${full} s`).toBe(true);
  }
});

test("tasks that fail together do not come back together, and never before retry_after", () => {
  const stage = new Staged({ only: ["job:*"] }, 20);
  const tasks = Array.from({ length: 20 }, () => stage.dispatch("job:a", { maxAttempts: 3 }));
  expect(new Set(tasks.map((task) => pauseAfter(stage, task))).size).toBeGreaterThan(10);
  expect(pauseAfter(stage, tasks[0], { error: "429", retryAfter: 90_000 })).toBe(90_000);
});

test("max_wait counts from the start time", () => {
  const stage = new Staged({ only: ["job:*"] });
  stage.dispatch("job:a");
  const task = stage.dispatch("job:a", { startTime: stage.world.now + 60_000, maxWait: 5_000 });
  stage.pass(60_000);
  stage.pass(4_999);
  expect(stage.now(task)).toMatchObject({ state: "QUEUED", reason: expect.stringContaining("at capacity") });
  stage.pass(1);
  expect(stage.now(task).state).toBe("UNROUTABLE");
});

test("a task whose start and wait both passed in an outage still gets its turn", () => {
  const stage = new Staged({ only: ["job:*"] });
  const task = stage.dispatch("job:a", { startTime: stage.world.now + 1_000, maxWait: 1_000 });
  stage.pass(60_000);
  expect(stage.now(task).state).toBe("RUNNING");
});

test("a task that is cancelled before its time no longer says that it is queued", () => {
  const stage = new Staged({ only: ["job:*"] });
  const task = stage.dispatch("job:a", { startTime: stage.world.now + 60_000 });
  const { reason } = stage.run((draft) => cancelTask(draft, task, "owner"));
  expect(reason).toMatch(/^it ended while it was queued until 1970/);
});

test("an agent that declines costs no attempt, and cannot keep a task for ever", () => {
  const stage = new Staged({ only: ["job:*"] });
  const task = stage.dispatch("job:a", { maxWait: 10_000 });
  const decline = () => stage.run((draft) => declineTask(draft, draft.lease(stage.now(task).leaseId)));
  decline();
  expect(stage.now(task)).toMatchObject({ state: "RUNNING", attempts: [{}] });
  stage.pass(70_001);
  decline();
  expect(stage.now(task)).toMatchObject({
    state: "UNROUTABLE",
    attempts: [],
    error: expect.stringContaining("declined"),
  });
});
