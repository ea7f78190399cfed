import { pino } from "pino";
import { expect, test } from "vitest";
import { readable } from "./server-log.js";

/** What a terminal shows for the calls, without the times. */
function shown(write) {
  const lines = [];
  write(pino({}, { write: (line) => lines.push(readable(line)) }));
  return lines.join("").replace(/^\d\d:\d\d:\d\d /gm, "");
}

test("a line has its level, its message and its fields", () => {
  expect(shown((log) => log.warn({ namespace: "shop", leases: 3, actor: "a b=c" }, "gave grace"))).toBe(
    'warn  gave grace  namespace=shop  leases=3  actor="a b=c"\n',
  );
});

test("users' text can neither start a line nor steer the terminal", () => {
  const text = "a\n12:00:00 info  forged\r\x1b[2J\x9b31m\u202e\x07";
  const err = Object.assign(new Error(text), { code: text });
  const line = shown((log) => log.error({ [text]: text, list: [text], word: "\x1bc", err }, text));
  expect(line).toMatch(/^[ -~]+\n$/);
});

test("a fault comes with its stack, and an outage without", () => {
  expect(shown((log) => log.error({ err: new TypeError("no x") }, "failed"))).toMatch(/failed {2}err="no x"\n {4}at /);
  const err = Object.assign(new Error("refused"), { code: "ECONNREFUSED" });
  expect(shown((log) => log.error({ err }, "away"))).toBe("error away  err=refused\n");
});
