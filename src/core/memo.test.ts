import { expect, test } from "vitest";
import { Memo, memoBytes } from "./memo.js";

const key = (at: number) => String(at).padEnd(65_536, "x");

test("a memo forgets by the size of its keys and values, not by their number", () => {
  const memo = new Memo<number>();
  for (let at = 0; at < 10_000; at++) memo.set(String(at), at);
  expect(memo.peek("0")).toBe(0);
  for (let at = 0; at < 200; at++) memo.set(key(at), at);
  expect([memo.peek("0"), memo.peek(key(199))]).toEqual([undefined, 199]);

  const large = new Memo<number>((bytes) => bytes);
  expect(large.get("too large", () => 2 ** 30)).toBe(2 ** 30);
  expect(large.peek("too large")).toBeUndefined();
});

test("the memos of any number of namespaces stay within one bound", () => {
  const memos = Array.from({ length: 100 }, () => new Memo<number>());
  for (const memo of memos) for (let at = 0; at < 10; at++) memo.set(key(at), at);
  const kept = memos.flatMap((memo) => Array.from({ length: 10 }, (_, at) => memo.peek(key(at)) ?? []).flat());
  expect(kept.length * 2 * 65_536).toBeLessThanOrEqual(memoBytes());
  expect(memoBytes()).toBeLessThanOrEqual(48 * 2 ** 20);
});
