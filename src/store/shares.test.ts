import { expect, test } from "vitest";
import { createShares, type Shares } from "./shares.js";

const settle = (): Promise<void> => new Promise(setImmediate);

function stage() {
  const shares = createShares(false);
  const running: { share: string; end(): void }[] = [];
  const waiting = new AbortController();
  function ask(share: keyof Shares, count: number): void {
    for (let n = 0; n < count; n++) {
      const claim = { namespace: `n${n}`, call: { cancelled: false, signal: waiting.signal } };
      shares[share](claim, () => new Promise<void>((end) => running.push({ share, end }))).catch(() => undefined);
    }
  }
  const countOf = (share: string) => running.filter((each) => each.share === share).length;
  return { ask, running, countOf, stop: () => waiting.abort() };
}

test("the turns of many namespaces do not keep the calls of others to one connection", async () => {
  const { ask, running, countOf, stop } = stage();
  ask("turns", 10);
  ask("calls", 4);
  await settle();
  for (let ended = 0; ended < 7; ended++) {
    running.shift()?.end();
    await settle();
  }
  expect(countOf("calls")).toBe(4);
  stop();
});

test("calls and loads together leave a connection to turns", async () => {
  const { ask, countOf, stop } = stage();
  for (const share of ["calls", "loads"] as const) ask(share, 10);
  await settle();
  ask("turns", 1);
  await settle();
  expect([countOf("calls") + countOf("loads"), countOf("turns")]).toEqual([6, 1]);
  stop();
});
