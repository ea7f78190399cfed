import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { startProgress, withProgress } from "../../src/cli/shared/progress.js";

const ERASE = "\r\x1b[K";
let written = "";

beforeEach(() => {
  written = "";
  const stream = () => ({ isTTY: true, columns: 20, write: (text: string) => (written += text) });
  vi.useFakeTimers();
  vi.stubGlobal("process", { ...process, env: {}, stdout: stream(), stderr: stream() });
});

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test("quick work shows nothing, and neither does long work in a pipe", async () => {
  await withProgress("Quick", () => vi.advanceTimersByTimeAsync(300));
  process.stderr.isTTY = false;
  await withProgress("Long", () => vi.advanceTimersByTimeAsync(5_000), 0);
  expect(written).toBe("");
});

test("the line fits the terminal, obeys no control character, and makes way for output", () => {
  const progress = startProgress("\x07 a text that is too long");
  vi.advanceTimersByTime(3_000);
  expect(written.split(ERASE).at(-1)).toBe("- \\u0007 a tex (3s)");
  written = "";
  process.stdout.write("a result\n");
  progress.stop();
  expect(written).toBe(`${ERASE}a result\n`);
});

test("work inside other work shows nothing, and a failure leaves no line", async () => {
  const inner = () => withProgress("Inner", () => Promise.reject(new Error("failed")), 0);
  await expect(withProgress("Outer", inner, 0)).rejects.toThrow("failed");
  vi.advanceTimersByTime(1_000);
  expect(written).toBe(`${ERASE}| Outer${ERASE}`);
});
