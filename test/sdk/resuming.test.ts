import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { Code, ConnectError } from "@connectrpc/connect";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { resuming } from "../../src/sdk/resuming.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a silent stream is opened again, and a slow reader is not taken for silence", async () => {
  const afters: string[] = [];
  async function* open(after: string, signal: AbortSignal) {
    yield { cursor: String(afters.push(after)) };
    await new Promise((_, reject) => signal.addEventListener("abort", () => reject(new Error("aborted"))));
  }
  const messages = resuming(open, { timeoutMs: 1_000 });
  await messages.next();
  await vi.advanceTimersByTimeAsync(60_000);
  const next = messages.next();
  await vi.advanceTimersByTimeAsync(10_999);
  expect(afters).toEqual([""]);
  await vi.advanceTimersByTimeAsync(100);
  expect([(await next).value, afters]).toEqual([{ cursor: "2" }, ["", "1"]]);
  await messages.return();
  expect(vi.getTimerCount()).toBe(0);
});

test("a stream that fails after each greeting is opened ever more slowly, until a proxy refuses its token", async () => {
  let [opened, code] = [0, Code.Internal];
  async function* open() {
    opened++;
    yield { cursor: "same" };
    throw new ConnectError("no", code);
  }
  const failure = (async () => {
    for await (const _ of resuming(open, { timeoutMs: 1_000 }));
  })().catch((error) => error);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(opened).toBeLessThan(30);
  code = Code.Unauthenticated;
  await vi.advanceTimersByTimeAsync(1_000);
  expect(await failure).toMatchObject({ code: Code.Unauthenticated });
});

test("the loop needs none of Node's modules, so that a browser can run it", () => {
  const files = new Set([new URL("../../src/sdk/resuming.ts", import.meta.url).href]);
  for (const file of files)
    for (const [, name] of readFileSync(new URL(file), "utf8").matchAll(/ from "(.*)";$/gm)) {
      if (name.startsWith(".")) files.add(new URL(name.replace(/js$/, "ts"), file).href);
      expect(isBuiltin(name) || /node|grpc/.test(name), `${file} imports ${name}`).toBe(false);
    }
  expect(files.size).toBeGreaterThan(3);
});
