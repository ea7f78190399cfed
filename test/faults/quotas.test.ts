import { expect, test } from "vitest";
import { type Admitted, checkQuotas } from "./quotas.js";

function lease(start: number, end: number, costs: Admitted["costs"], used?: number): Admitted {
  return { leaseId: "", start, end, costs, used: used === undefined ? undefined : { tokens: used } };
}

const FULL = { tokens: 120 };

test.each<[string, Admitted[], number]>([
  ["room taken as it is given back", [lease(0, 10, { gb: 12 }), lease(10, 20, { gb: 1 })], 0],
  ["too much held at once", [lease(0, 11, { gb: 12 }), lease(10, 20, { gb: 1 })], 1],
  ["a window that has passed", [lease(0, 10, FULL), lease(2_000, 2_010, FULL)], 0],
  ["too much in one window", [lease(0, 10, FULL), lease(1_999, 2_010, { tokens: 1 })], 1],
  ["room that `used` gave back", [lease(0, 10, FULL, 1), lease(20, 30, { tokens: 119 })], 0],
  ["room before `used` gave it back", [lease(0, 21, FULL, 1), lease(20, 30, { tokens: 119 })], 1],
  ["other work beside an excess", [lease(0, 10, { tokens: 1 }, 124), lease(20, 30, {})], 0],
  ["room that `used` took away", [lease(0, 10, { tokens: 1 }, 120), lease(20, 30, { tokens: 1 })], 1],
])("the quota check judges %s", (_, leases, violations) => {
  expect(checkQuotas(leases)).toHaveLength(violations);
});
