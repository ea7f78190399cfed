import { expect, test } from "vitest";
import { BYTES_AT_ONCE, Rotation } from "../../src/server/shared/rotation.js";

test("large requests are decoded one at a time, with I/O between, and namespaces and tokens take turns", async () => {
  const rotation = new Rotation();
  const order: string[] = [];
  let ioDue = false;
  const decode = (name: string) =>
    rotation.run({ namespace: name[0], token: name }, (spend) => {
      spend(BYTES_AT_ONCE);
      order.push(ioDue ? "too soon" : name);
      ioDue = true;
      process.nextTick(() => {
        ioDue = false;
      });
    });
  await Promise.all(["a1", "a1", "a1", "a1", "a2", "a3", "b1", "b1"].map(decode));
  expect(order).toEqual(["a1", "a1", "b1", "a2", "b1", "a3", "a1", "a1"]);
});

test("small requests do not wait for each other, and one that fails holds up no other", async () => {
  const rotation = new Rotation();
  const holder = { namespace: "a", token: "a" };
  const spending = (bytes: number) => rotation.run(holder, (spend) => spend(bytes) ?? "done");
  expect([spending(BYTES_AT_ONCE / 2), spending(BYTES_AT_ONCE / 2)]).toEqual(["done", "done"]);
  const queued = await Promise.allSettled([rotation.run(holder, () => JSON.parse("{")), spending(1)]);
  expect(queued.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});
