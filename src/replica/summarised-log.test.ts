import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { summarisedLog } from "./summarised-log.js";

test("a warning about 5,000 namespaces takes eleven lines in a minute, and hides no other", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: object[] = [];
  const { log } = summarisedLog(pino({}, { write: (line) => void lines.push(JSON.parse(line)) }));
  for (let n = 0; n < 5_000; n++) log.warn({ namespace: `n${n}` }, "late");
  log.error({ namespace: "a" }, "lost");
  log.warn("plain");
  vi.advanceTimersByTime(60_000);
  log.warn({ namespace: "b" }, "late");
  expect(lines.slice(9)).toMatchObject([
    { namespace: "n9", msg: "late" },
    { namespace: "a", msg: "lost" },
    { msg: "plain" },
    { repeats: 4_990, msg: "late", level: 40 },
    { namespace: "b", msg: "late" },
  ]);
});
