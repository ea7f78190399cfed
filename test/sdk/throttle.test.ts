import { expect, onTestFinished, test, vi } from "vitest";
import { createThrottle } from "../../src/sdk/agent/throttle.js";

test("a waiting call starts when another answers, fails or is overdue, and each of those makes way once", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const throttle = createThrottle(1, 1_000);
  const started: { resolve(value: unknown): void; reject(error: Error): void }[] = [];
  const call = () => new Promise((resolve, reject) => started.push({ resolve, reject }));
  const [answered, failed] = Array.from({ length: 5 }, () => throttle(call).catch(String));
  const startedAfter = (millis: number) => vi.advanceTimersByTimeAsync(millis).then(() => started.length);

  expect(await startedAfter(999)).toBe(1);
  started[0].resolve("done");
  expect([await answered, await startedAfter(0)]).toEqual(["done", 2]);
  started[1].reject(new Error("refused"));
  expect([await failed, await startedAfter(999)]).toEqual(["Error: refused", 3]);
  expect(await startedAfter(1)).toBe(4);
  started[2].resolve("late");
  expect(await startedAfter(0)).toBe(4);
});
