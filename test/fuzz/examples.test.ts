// Inputs that once crashed a parser, got past a limit, or took time that grew with the square of their size.
// The slow ones are large enough to have taken many minutes.
import { gzipSync } from "node:zlib";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { expect, test } from "vitest";
import { legacyPatterns } from "../../src/cli/imports/legacy-capabilities.js";
import { readFleet } from "../../src/cli/input/fleet.js";
import { parseDuration } from "../../src/cli/shared/arguments.js";
import { readTime } from "../../src/cli/shared/time.js";
import { zoneOf } from "../../src/control/triggers/schedules/timetable.js";
import { flawIn } from "../../src/core/capability/clean.js";
import { canonical, normaliseName } from "../../src/core/capability/normalise.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { readDocuments } from "../../src/files/documents.js";
import { DispatchRequestSchema } from "../../src/gen/caproute/v1/task_pb.js";
import { parseManifest } from "../../src/sdk/manifest.js";
import { decode } from "../../src/server/shared/decode.js";
import { parseDatabaseUrl } from "../../src/store/postgres/url.js";
import { LEASE_PATH, serveStandIn } from "../server/stand-in.js";
import { parsed } from "../support/webhooks.js";

const MILLION = 1_000_000;

function field(number: number, ...parts: Uint8Array[]): Uint8Array {
  return new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(Buffer.concat(parts)).finish();
}
const repeated = (bytes: Uint8Array, count: number): Buffer => Buffer.alloc(bytes.length * count, bytes);
const INPUT = DispatchRequestSchema.field.input.number;
const TRUE = field(1, Uint8Array.of(0x20, 1));
/** A Dispatch whose input is `{"a": [true, true, …]}`. */
const listOf = (count: number) =>
  field(INPUT, field(1, field(1, Buffer.from("a")), field(2, field(6, repeated(TRUE, count)))));
const dispatch = (body: Uint8Array | string) =>
  decode(DispatchRequestSchema, Buffer.from(body), typeof body === "string" ? "JSON" : "binary", DEFAULT_LIMITS);

test("the values of a payload count as objects, and the densest valid payload fits", () => {
  expect(dispatch(listOf(MILLION))).toMatchObject({ reason: "MESSAGE_TOO_LARGE" });
  expect(dispatch(`{"input":{"a":[${"0,".repeat(MILLION)}0]}}`)).toMatchObject({ reason: "MESSAGE_TOO_LARGE" });
  expect(dispatch(listOf(DEFAULT_LIMITS.payloadBytes / 2))).toHaveProperty("input");
});

test("a payload that is given again and again is refused, and not merged each time", () => {
  const request = Buffer.concat([listOf(50_000), repeated(field(INPUT), 50_000)]);
  expect(dispatch(request)).toMatchObject({ message: expect.stringContaining("input is given twice") });
});

test("a wrong wire type hides no objects from the count", () => {
  const request = Buffer.from(listOf(MILLION));
  request.writeUInt8(request.readUInt8(0) - WireType.LengthDelimited + WireType.Varint);
  expect(dispatch(request)).toMatchObject({ message: expect.stringContaining("input has the wrong wire type") });
});

test("the field at fault is looked for only in a request of up to 128 KiB", () => {
  const withNumberAfter = (count: number) => dispatch(`{"excludedAgents":[${'"",'.repeat(count)}0]}`);
  expect(withNumberAfter(10)).toMatchObject({ metadata: { field: "excluded_agents[10]" } });
  expect(withNumberAfter(50_000)).toMatchObject({
    message: expect.stringMatching(/not a valid JSON.*excluded_agents/),
  });
});

test("an event of over a million objects is refused before it is parsed", () => {
  expect(() => parsed(`{"a":[${"{},".repeat(MILLION)}`)).toThrow("more than 1000000 objects");
});

const UNKNOWN_FIELDS = repeated(Uint8Array.of(0xf8, 0x07, 0), DEFAULT_LIMITS.objectsPerMessage + 1);
const get = (query: string) => [`/caproute.v1.RoutingService/Explain?${query}`, {}] as const;
const post = (type: string, body: Uint8Array, headers = {}) =>
  [LEASE_PATH, { method: "POST", body, headers: { "content-type": `application/${type}`, ...headers } }] as const;

test.for([
  ["a GET with bad bytes", get("encoding=proto&base64=1&message=_w"), "not a valid binary"],
  ["a GET with bad base64", get("encoding=proto&base64=1&message=!"), "not base64"],
  [
    "a GET that inflates to too many objects",
    get(`encoding=proto&base64=1&compression=gzip&message=${gzipSync(UNKNOWN_FIELDS).toString("base64url")}`),
    "objects-per-message",
  ],
  [
    "a body under another protocol's encoding",
    post("proto", UNKNOWN_FIELDS, { "grpc-encoding": "x" }),
    "not supported",
  ],
  ["a compressed frame without an encoding", post("grpc-web", Uint8Array.of(1, 0, 0, 0, 0)), "supported"],
  ["a frame with more after it", post("grpc-web", Uint8Array.of(0, 0, 0, 0, 1, 255, 0)), "whole"],
] as const)("%s is refused with its cause", async ([, [path, init], cause]) => {
  const { url } = await serveStandIn(async () => ({}));
  expect(await (await fetch(url + path, init)).text()).toContain(cause);
});

test("a pile of combining marks is not put in order", () => {
  const pile = `a${"\u0301".repeat(MILLION)}${"\u0316".repeat(MILLION)}`;
  expect(() => normaliseName(pile, "name")).toThrow("is over 128 characters");
  expect(canonical("A\u0301\u0316")).toBe("á\u0316");
});

test("long text is searched in one pass", () => {
  const place = { file: "f", line: 1 };
  expect(flawIn("a".repeat(MILLION))).toBeUndefined();
  expect(legacyPatterns(`a(${")".repeat(MILLION)}`, place, [])).toHaveLength(1);
  expect(legacyPatterns(`a${"(".repeat(MILLION)})`, place, [])).toHaveLength(1);
  expect(() => legacyPatterns(`{${" ".repeat(MILLION)}{}`, place, [])).toThrow("flat array");
  const text = `name: a\nresources:\n  cpu: ${"1".repeat(MILLION)}x`;
  expect(() => parseManifest({ file: "f", text, warnings: [] })).toThrow("resources.cpu must be");
  expect(() => parseDatabaseUrl(`postgres://${",".repeat(MILLION)}#a`)).toThrow("not valid");
});

const chain = Array.from({ length: 100 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}]`);
test.for([
  ["JSON with the wrong closing brackets", "f.json", "[},".repeat(20_000)],
  ["YAML in brackets", "f.yaml", "[".repeat(20_000)],
  ["YAML keys", "f.yaml", `a:\n  ${"? ".repeat(20_000)}\nb: 1`],
  ["YAML aliases", "f.yaml", ["a0: &a0 []", ...chain].join("\n")],
] as const)("%s cannot nest past the limit", ([, file, text]) => {
  expect(() => readDocuments({ file, text, warnings: [] })).toThrow("is nested more than 72 deep");
});

test("a time zone does not pass for one that differs only beyond ASCII", () => {
  expect(zoneOf("Asia/Tokyo", "zone")).toBe("Asia/Tokyo");
  expect(() => zoneOf("Asia/To\u212ayo", "zone")).toThrow("is not an IANA time zone");
});

test("a time that a Timestamp cannot hold is no time", () => {
  expect(["0000-01-01T00:00Z", "9999-12-31T23:59-01:00"].map(readTime)).toEqual([undefined, undefined]);
});

test("a duration that a Duration cannot hold is refused", () => {
  expect(() => parseDuration("13650000d")).toThrow("under 10,000 years");
});

test("a lone surrogate in a fleet file is refused with its line", () => {
  const text = 'namespace: a\ndefault_agent: "\\ud800"';
  expect(() => readFleet({ file: "f", text, warnings: [] })).toThrow("f:2: holds a NUL or a lone surrogate");
});

test("a database URL with an escape that is not UTF-8 is not valid", () => {
  expect(() => parseDatabaseUrl("postgres://me:%ff@localhost/app")).toThrow("is not valid");
});

test("a request with too many texts in its lists is refused before it is decoded", () => {
  const texts = (count: number) =>
    decode(DispatchRequestSchema, Buffer.alloc(2 * count, "\x2a\x00"), "binary", {
      ...DEFAULT_LIMITS,
      objectsPerMessage: 10,
    });
  expect([texts(80), texts(81)]).toMatchObject([
    { $typeName: DispatchRequestSchema.typeName },
    { reason: "MESSAGE_TOO_LARGE" },
  ]);
});
