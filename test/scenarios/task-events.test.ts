import { Code } from "@connectrpc/connect";
import { expect } from "vitest";
import {
  append,
  cancel,
  dispatch,
  fail,
  getTask,
  gistOf,
  putWorker,
  succeed,
  watch,
  watchTask,
} from "../support/tasks.js";
import { expectFailure, expectInvalid, scenario } from "./scenario.js";

scenario("a watcher gets events and states in one order, and resumes after any of them", async ({ fleet }) => {
  await putWorker(fleet);
  const blocker = await dispatch(fleet);
  const task = await dispatch(fleet, { input: { q: 1 }, maxAttempts: 2, initialBackoff: { nanos: 200e6 } });
  const live = watchTask(fleet, task);
  const seen = await live.take(1);
  await succeed(fleet, blocker);
  const first = await getTask(fleet, task);
  await append(fleet, first, 0, 1, 2);
  seen.push(...(await live.take(3)));
  await append(fleet, first, 2, 3);
  await fail(fleet, first);
  seen.push(...(await live.take(3)));
  const second = await getTask(fleet, task);
  await append(fleet, second, 0, 4);
  await succeed(fleet, second, { done: true });
  seen.push(...(await live.take()));

  expect(seen.map(gistOf)).toEqual(["QUEUED", "RUNNING", 1, 2, 3, "QUEUED", "RUNNING", 4, "SUCCEEDED"]);
  expect(seen.map(({ attempt }) => attempt)).toEqual([0, 1, 1, 1, 1, 1, 2, 2, 2]);
  expect(seen.at(-1)?.update.value).toEqual(await getTask(fleet, task));
  const cursors = seen.map(({ cursor }) => cursor);
  for (const [at, after] of ["", ...cursors].entries()) {
    const rest = await watchTask(fleet, task, after).take();
    expect(rest.map(gistOf)).toEqual(seen.slice(at).map(gistOf));
    expect(rest.map(({ cursor }) => cursor)).toEqual(cursors.slice(at));
  }
  await expectInvalid(watchTask(fleet, blocker, cursors[2]).take(), "after");
  await expectInvalid(watchTask(fleet, task, "nonsense").take(), "after");
});

scenario("a repeat adds nothing, a gap is refused, and so is an attempt that is over", async ({ fleet }) => {
  await putWorker(fleet, "w", { capacity: 2 });
  const task = await dispatch(fleet);
  await Promise.all([1, 2, 3].map(() => append(fleet, task, 0, 1, 2)));
  expect(await append(fleet, task, 1, 2, 3)).toMatchObject({ eventCount: 3 });
  expect(await append(fleet, task, 0, 1)).toMatchObject({ eventCount: 3 });
  await expectFailure(append(fleet, task, 4, 5), Code.FailedPrecondition, "from offset 3");
  await expectFailure(append(fleet, task, 2 ** 31 - 1, 5, 6), Code.FailedPrecondition, "from offset 3");
  await expectInvalid(append(fleet, task, -1, 5), "offset");
  await expectInvalid(append(fleet, await fleet.grant("job:a"), 0, 1), "runs no task");
  await expectFailure(append(fleet, { leaseId: "nobody" }, 0, 1), Code.NotFound);
  const { leaseId } = task;
  for (const bad of [{ text: "x".repeat(300_000) }, { text: "\0" }, { n: Number.NaN }] as const) {
    await expectInvalid(fleet.tasks.appendTaskEvents({ leaseId, offset: 3, events: [{ n: 4 }, bad] }), "events[1]");
    await expectInvalid(fleet.tasks.appendTaskEvents({ leaseId, offset: 3, checkpoint: bad }), "checkpoint");
  }
  const requests = [{ leaseId: "nobody" }, { leaseId, offset: 3, events: [{ n: 4 }] }, { leaseId, offset: 4 }];
  const { results } = await fleet.tasks.batchAppendTaskEvents({ requests });
  expect(results.map(({ result }) => result.value)).toMatchObject([
    { reason: "LEASE_NOT_FOUND" },
    { eventCount: 4 },
    { reason: "INVALID_FIELD" },
  ]);
  await cancel(fleet, task);
  await expectFailure(append(fleet, task, 4, 5), Code.FailedPrecondition, "cancelled");
  expect(await watchTask(fleet, task).gists()).toEqual(["RUNNING", 1, 2, 3, 4, "CANCELLED"]);
});

scenario("events of any size and text come back as they were sent", async ({ fleet }) => {
  await putWorker(fleet);
  const task = await dispatch(fleet);
  const live = watchTask(fleet, task);
  await live.take(1);
  const texts = [
    "a\nb\u2028'\"\\u0000 $1 😀",
    "é".repeat(100_000),
    ...Array.from({ length: 300 }, (_, n) => "x".repeat(n)),
  ];
  await fleet.tasks.appendTaskEvents({ leaseId: task.leaseId, events: texts.map((n) => ({ n })) });
  expect(await live.gists(texts.length)).toEqual(texts);
});

scenario("an assignment that is given back does not disturb its watcher", async ({ fleet }) => {
  await putWorker(fleet);
  const task = await dispatch(fleet, { waitForAgent: true });
  const live = watchTask(fleet, task);
  expect(await live.gists(1)).toEqual(["RUNNING"]);
  await fleet.put("w", ["job:other"]);
  await fleet.tasks.declineTask({ leaseId: task.leaseId });
  expect(await live.gists(1)).toEqual(["QUEUED"]);
  await putWorker(fleet, "other");
  const again = await getTask(fleet, task);
  await append(fleet, again, 0, 1);
  await succeed(fleet, again);
  expect(await live.gists()).toEqual(["RUNNING", 1, "SUCCEEDED"]);
});

scenario("the next attempt gets the last checkpoint, which a late call cannot undo", async ({ fleet }) => {
  await putWorker(fleet);
  const next = watch(fleet);
  async function assigned() {
    for (let event = await next(); event; event = await next()) if (event.case === "assignment") return event.value;
    throw new Error("the stream has ended");
  }
  await dispatch(fleet, { maxAttempts: 4, initialBackoff: {} });
  const first = await assigned();
  expect(first.checkpoint).toBeUndefined();
  for (const step of [1, 3, 2])
    await fleet.tasks.appendTaskEvents({ leaseId: first.leaseId, checkpoint: { step }, checkpointNumber: step });
  await fail(fleet, first);
  const second = await assigned();
  await fail(fleet, second);
  const third = await assigned();
  expect([second.checkpoint, third.checkpoint]).toEqual([{ step: 3 }, { step: 3 }]);
  await fleet.tasks.appendTaskEvents({ leaseId: third.leaseId, checkpoint: {}, checkpointNumber: 1 });
  await fail(fleet, third);
  expect((await assigned()).checkpoint).toEqual({});
});
