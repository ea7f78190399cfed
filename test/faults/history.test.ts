import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { LeaseResponseSchema } from "../../src/gen/caproute/v1/routing_pb.js";
import { checkHistory, type Holding, newHistory } from "./history.js";

function held(token: number, slot: number, granted: number, times: Partial<Holding> = {}): Holding {
  const grant = create(LeaseResponseSchema, { selectedAgent: "two", slot, fencingToken: BigInt(token) });
  return { grant, asked: granted - 1, granted, expires: 1_000, ...times };
}

test.each<[string, Holding[], string[]]>([
  ["two slots held at once", [held(1, 0, 10), held(2, 1, 20)], []],
  ["a slot taken after its release", [held(1, 0, 10, { letGo: 20 }), held(2, 0, 20)], []],
  ["a slot taken after its expiry", [held(1, 0, 10, { expires: 20 }), held(2, 0, 20)], []],
  ["a grant that arrived after its expiry", [held(1, 0, 30, { asked: 0, expires: 15 }), held(2, 0, 20)], []],
  ["concurrent grants in either order", [held(2, 0, 10), held(1, 1, 20, { asked: 5 })], []],
  ["a slot taken before its release", [held(1, 0, 10, { letGo: 21 }), held(2, 0, 20)], ["double lease"]],
  ["a third holder of two slots", [held(1, 0, 10), held(2, 1, 20), held(3, 2, 30)], ["over capacity"]],
  ["a lower token for a later request", [held(2, 0, 10), held(1, 1, 20)], ["token order"]],
  ["one token given twice", [held(1, 0, 10), held(1, 1, 10)], ["token order"]],
  ["a slot's token going back", [held(2, 0, 10, { letGo: 15 }), held(1, 0, 20, { asked: 5 })], ["token order"]],
])("the history check judges %s", (_, holdings, kinds) => {
  expect(checkHistory({ ...newHistory(), holdings }).map(({ kind }) => kind)).toEqual(kinds);
});

test("the history check holds tokens to those of the histories before", () => {
  expect(checkHistory({ ...newHistory(2n), holdings: [held(2, 0, 10)] })).toMatchObject([{ kind: "token order" }]);
});
