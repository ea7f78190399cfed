import { expect, test } from "vitest";
import { databaseUnavailable } from "../store/unavailable.js";
import { inBatches } from "./batches.js";

/** Sends 1 to 6 at once, in batches of at most four. A batch that holds 4 throws `error`, if there is one. */
async function sendSix(error?: Error) {
  const batches: number[][] = [];
  const send = inBatches<number, number>(4, async (items) => {
    batches.push([...items]);
    if (error && items.includes(4)) throw error;
    return items.map((item) => -item);
  });
  const results = await Promise.all([1, 2, 3, 4, 5, 6].map((item) => send("key", item).catch((thrown) => thrown)));
  return { batches, results };
}

test("the first item goes at once, and those behind it go together", async () => {
  expect(await sendSix()).toEqual({ batches: [[1], [2, 3, 4, 5], [6]], results: [-1, -2, -3, -4, -5, -6] });
});

test("the item at fault fails alone", async () => {
  const error = new Error("a bad item");
  expect((await sendSix(error)).results).toEqual([-1, -2, -3, error, -5, -6]);
});

test("a batch that may have committed is not run again", async () => {
  const away = databaseUnavailable(undefined);
  expect(await sendSix(away)).toEqual({ batches: [[1], [2, 3, 4, 5], [6]], results: [-1, away, away, away, away, -6] });
});

test("an item waits neither for another key, nor for a result that is still to come", async () => {
  const never = new Promise<never>(() => undefined);
  const send = inBatches<string, string>(1, async ([item]) => {
    if (item === "stuck") await never;
    return [item === "slow" ? never : item];
  });
  void send("other", "stuck");
  void send("key", "slow");
  expect(await send("key", "quick")).toBe("quick");
});
