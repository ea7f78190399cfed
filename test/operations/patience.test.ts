import { expect, onTestFinished, test, vi } from "vitest";
import { ifPrompt } from "../../src/operations/metrics/patience.js";

test("a scrape goes on without what fails, or takes over a second", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const after = (millis: number) => new Promise((resolve) => setTimeout(resolve, millis, "read"));
  const results = Promise.all([after(999), after(1_001), Promise.reject(new Error("away"))].map(ifPrompt));
  await vi.runAllTimersAsync();
  expect(await results).toEqual(["read", undefined, undefined]);
});
