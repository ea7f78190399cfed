import { create, type DescMessage, fromJson, type JsonObject, type JsonValue, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ListAgentsResponseSchema } from "../gen/caproute/v1/agent_pb.js";
import { ListSchedulesResponseSchema, ListSubscriptionsResponseSchema } from "../gen/caproute/v1/trigger_pb.js";
import { encodedSizeAtMost } from "./encoded-size.js";

const text = fc.string({ unit: "grapheme", maxLength: 150, size: "max" });
const json = fc.jsonValue({ stringUnit: "grapheme" }) as fc.Arbitrary<JsonValue>;

function expectBound(schema: DescMessage, value: JsonObject): void {
  const message = fromJson(schema, value);
  expect(encodedSizeAtMost(schema, message)).toBeGreaterThanOrEqual(toBinary(schema, message).length);
}

test("no message is larger than its bound", () => {
  fc.assert(
    fc.property(fc.array(json, { size: "medium" }), fc.array(text), fc.integer(), (values, texts, priority) => {
      const labels = Object.fromEntries(texts.map((value, at) => [`k${at}`, value]));
      const schedule = { input: { values }, labels, priority, requiredCapabilities: texts, ttl: "-1.5s" };
      expectBound(ListSchedulesResponseSchema, { schedules: [schedule] });
      const inputMapping = { a: { literal: { values } }, b: { pointer: texts.join() } };
      expectBound(ListSubscriptionsResponseSchema, { subscriptions: [{ inputMapping }] });
    }),
    { numRuns: 50 },
  );
});

test("the bound of a page near the limit is within a tenth of its size", () => {
  const capabilities = Array.from({ length: 100 }, (_, n) => `tool:github/create_issue_${n}`);
  const agents = Array(100).fill({ name: "a", description: "é".repeat(500), capabilities });
  const page = create(ListAgentsResponseSchema, { agents });
  const { length } = toBinary(ListAgentsResponseSchema, page);
  expect(encodedSizeAtMost(ListAgentsResponseSchema, page) / length).toBeLessThan(1.1);
});
