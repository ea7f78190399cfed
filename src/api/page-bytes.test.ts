import { expect, test } from "vitest";
import { ListAgentsResponseSchema } from "../gen/caproute/v1/agent_pb.js";
import { fittingPage } from "./page-bytes.js";

/** The page sizes that are asked of a list whose default is 1,000. */
async function sizesAsked(pageSize: number, items: number, bytesEach: number): Promise<number[]> {
  const asked: number[] = [];
  await fittingPage(ListAgentsResponseSchema, { pageSize, pageToken: "" }, async (paging) => {
    asked.push(paging.pageSize);
    const length = Math.min(paging.pageSize || 1_000, items);
    return { agents: Array.from({ length }, () => ({ description: "x".repeat(bytesEach) })) };
  });
  return asked;
}

test("a page that fits is read once", async () => {
  expect(await sizesAsked(0, 1_000, 100)).toEqual([0]);
});

test("a page that is too large shrinks from what it held", async () => {
  expect(await sizesAsked(0, 1_000, 5_000)).toEqual([0, 500]);
  expect(await sizesAsked(1_000, 10, 500_000)).toEqual([1_000, 5]);
});

test("one item that is too large is sent as it is", async () => {
  expect(await sizesAsked(0, 2, 5_000_000)).toEqual([0, 1]);
});
