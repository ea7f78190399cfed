import assert from "node:assert/strict";
import { type DescMessage, equals, fromBinary, type Message, toBinary, toJsonString } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { checkStorable } from "../../src/api/storable.js";
import { losesDigits } from "../../src/core/large-numbers.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { Rejection } from "../../src/core/rejection.js";
import { countJson } from "../../src/files/json-objects.js";
import { DispatchRequestSchema } from "../../src/gen/caproute/v1/task_pb.js";
import { CaprouteError } from "../../src/sdk/error.js";
import { payloadOf } from "../../src/sdk/payload.js";
import { decode } from "../../src/server/shared/decode.js";
import { toFailure } from "../../src/server/shared/failure.js";
import { parsed } from "../support/webhooks.js";
import { fuzz, isRejection } from "./harness.js";
import { json, mutated, mutatedBytes } from "./inputs.js";
import { METHODS, messagesOf, type Values } from "./messages.js";

const SOUND: Values = {
  text: () => fc.constantFrom("", "a", "job:字"),
  time: () => fc.constant({ seconds: 90n, nanos: 0 }),
};
const SCHEMAS = [...METHODS.map(({ input }) => input), ...Array<DescMessage>(20).fill(DispatchRequestSchema)];

/** A request's type by name, with an input made from its messages. */
function requests<Input>(make: (messages: fc.Arbitrary<Message>, schema: DescMessage) => fc.Arbitrary<Input>) {
  return fc.oneof(
    ...SCHEMAS.map((schema) => fc.tuple(fc.constant(schema.name), make(messagesOf(schema, SOUND), schema))),
  );
}
const schemaOf = (name: string): DescMessage => SCHEMAS.find((schema) => schema.name === name) ?? ValueSchema;

function accept(schema: DescMessage, bytes: Uint8Array, format: "binary" | "JSON", limits = DEFAULT_LIMITS): Message {
  const decoded = decode(schema, bytes, format, limits);
  if (!(decoded instanceof Rejection)) return decoded;
  assert.ok(Buffer.byteLength(toFailure(decoded).message) < 1_100);
  throw decoded;
}

function objectsIn(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((count: number, inner) => count + objectsIn(inner), 1);
}

/** The messages, and the values of payloads, that a request was decoded to. */
function madeIn(value: unknown, inPayload = false): number {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return Number(inPayload);
  const own = Number(inPayload || "$typeName" in value);
  return Object.entries(value).reduce(
    (count, [key, inner]) => count + madeIn(inner, inPayload || key === "input"),
    own,
  );
}

fuzz({
  name: "any bytes as a binary request, which makes no more objects than the limit",
  runs: 1_000,
  inputs: requests((messages, schema) => mutatedBytes(messages.map((message) => toBinary(schema, message)))),
  check([name, bytes]) {
    const request = accept(schemaOf(name), bytes, "binary", {
      ...DEFAULT_LIMITS,
      objectsPerMessage: 8,
      payloadBytes: 8,
    });
    assert.ok(madeIn(request) <= 1 + 16);
    checkStorable(schemaOf(name), request);
  },
  refusal: isRejection,
});

fuzz({
  name: "any text as a JSON request",
  runs: 1_000,
  inputs: fc.oneof(
    { arbitrary: requests((all, schema) => mutated(all.map((message) => toJsonString(schema, message)))), weight: 4 },
    requests((_all, { fields }) =>
      fc
        .dictionary(fc.constantFrom("x", ...fields.map(({ name }) => name)), json)
        .map((value) => JSON.stringify(value)),
    ),
    fc.tuple(fc.constant("Value"), mutated(json.map((value) => JSON.stringify(value)))),
  ),
  check: ([name, text]) => checkStorable(schemaOf(name), accept(schemaOf(name), Buffer.from(text), "JSON")),
  refusal: isRejection,
});

fuzz({
  name: "a binary request decodes as the library decodes it",
  runs: 300,
  inputs: requests((messages, schema) => messages.map((message) => toBinary(schema, message))),
  check([name, bytes]) {
    const schema = schemaOf(name);
    const request = accept(schema, bytes, "binary", {
      ...DEFAULT_LIMITS,
      objectsPerMessage: Math.max(0, bytes.length - 1),
    });
    assert.ok(equals(schema, request, fromBinary(schema, bytes)));
  },
  refusal: ({ message }) => message.includes('holds the key "__proto__"'),
});

fuzz({
  name: "a payload that the SDK passes arrives as it was, under any limit that its size meets",
  runs: 300,
  inputs: fc.tuple(json, fc.constantFrom("binary", "JSON")),
  check([a, format]) {
    const input = payloadOf({ a }, "input");
    const message = { ...fromBinary(DispatchRequestSchema, new Uint8Array()), input };
    const bytes =
      format === "JSON"
        ? Buffer.from(toJsonString(DispatchRequestSchema, message))
        : toBinary(DispatchRequestSchema, message);
    const limits = { ...DEFAULT_LIMITS, objectsPerMessage: 1, payloadBytes: JSON.stringify(input).length };
    assert.deepEqual(accept(DispatchRequestSchema, bytes, format, limits), message);
  },
  refusal: (error) => error instanceof CaprouteError || error.message.includes('holds the key "__proto__"'),
});

fuzz({
  name: "the objects of JSON text are counted as JSON.parse makes them",
  runs: 200,
  inputs: json,
  check: (value) => assert.equal(countJson(JSON.stringify([value])).objects, objectsIn(value)),
});

const integers = fc.oneof(
  fc.bigInt({ min: -(2n ** 80n), max: 2n ** 80n }),
  fc.tuple(fc.constantFrom(2n ** 53n, 2n ** 64n, 10n ** 22n), fc.bigInt(-3n, 3n)).map(([edge, off]) => edge + off),
);

fuzz({
  name: "an integer keeps its digits, or is known to lose them",
  runs: 300,
  inputs: fc.tuple(integers, json),
  check([integer, beside]) {
    const written = String(integer);
    if (!losesDigits(written)) assert.equal(Number(written).toLocaleString("en", { useGrouping: false }), written);
    const text = `${JSON.stringify(beside)}, ${written} `;
    const payload = parsed(`{"text":${JSON.stringify(text)},"id": ${written}}`);
    assert.deepEqual([payload.text, String(payload.id)], [text, written]);
  },
});

fuzz({
  name: "any text as an event's payload",
  runs: 300,
  inputs: mutated(json.map((a) => JSON.stringify({ a, id: 2 ** 60 }))),
  check: (text) => assert.deepEqual(Object.keys(parsed(text)), Object.keys(JSON.parse(Buffer.from(text).toString()))),
  refusal: isRejection,
});

fuzz({
  name: "an event reads the same wherever it is cut",
  runs: 2_000,
  inputs: fc.tuple(
    fc.oneof(
      mutated(json.map((a) => JSON.stringify({ a, id: [2 ** 60] }))),
      json.map((a) => JSON.stringify({ a, b: a }, null, 1)),
    ),
    fc.integer({ min: 1, max: 12 }),
  ),
  check([text, pieceBytes]) {
    const read = (bytes: number): string => {
      try {
        return JSON.stringify(parsed(text, bytes));
      } catch (error) {
        assert.ok(isRejection(error));
        return "refused";
      }
    };
    assert.equal(read(pieceBytes), read(Infinity));
  },
});
