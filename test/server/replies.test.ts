import { spawnSync } from "node:child_process";
import {
  create,
  type DescField,
  type DescMessage,
  fromBinary,
  fromJson,
  type JsonValue,
  toBinary,
  toJson,
} from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema, StructSchema, ValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import type { Callers } from "../../src/api/callers.js";
import type { Context } from "../../src/api/context.js";
import type { Exchange } from "../../src/api/endpoint.js";
import { EVERYONE, type Rpc, toEndpoint } from "../../src/api/service.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { SERVICES } from "../../src/sdk/contract.js";

const METHODS = Object.values(SERVICES).flatMap(({ methods }) => methods);
const HUGE = "x".repeat(4 * 1024 * 1024);

/** The way to each field of a message, at any depth, but not into a payload. */
function pathsIn(schema: DescMessage): DescField[][] {
  return schema.fields.flatMap((field) => {
    const isOwn = field.message?.typeName.startsWith("caproute.");
    return isOwn && field.message ? pathsIn(field.message).map((path) => [field, ...path]) : [[field]];
  });
}

function holding(path: readonly DescField[], value: JsonValue): JsonValue {
  return path.reduceRight(
    (inner, { name, fieldKind }) => ({
      [name]: fieldKind === "list" ? [inner] : fieldKind === "map" ? { key: inner } : inner,
    }),
    value,
  );
}

const admin = {
  auth: "none",
  authenticate: () => ({ caller: { role: "ADMIN" }, run: (exchange, handle) => handle(exchange) }),
} as unknown as Callers;

test("no RPC or stream sends a reply over 4 MiB, whatever its handler returns", async () => {
  let tried = 0;
  for (const method of METHODS) {
    const path = pathsIn(method.output).find((steps) => steps.at(-1)?.scalar === 9 && steps[0]?.name !== "warnings");
    if (!path) continue;
    const reply = fromJson(method.output, holding(path, HUGE));
    async function* stream() {
      yield reply;
    }
    const handle = method.methodKind === "unary" ? async () => reply : stream;
    const endpoint = toEndpoint(
      { method, handler: { roles: EVERYONE, handle } } as Rpc,
      {
        callers: admin,
        limits: DEFAULT_LIMITS,
        engine: { read: async () => "0.", lifeOf: async () => 0 },
      } as unknown as Context,
    );
    const answer = endpoint.invoke(create(method.input), {} as Exchange);
    const first = Symbol.asyncIterator in answer ? answer[Symbol.asyncIterator]().next() : answer;
    await expect(first, method.name).rejects.toMatchObject({ reason: "REPLY_TOO_LARGE" });
    tried++;
  }
  expect(tried).toBeGreaterThan(60);
});

test("every list in a reply is paged, or has another bound", () => {
  const unpaged = METHODS.filter(({ input }) => !("pageSize" in input.field))
    .filter(({ output }) => output.fields.some(({ fieldKind, name }) => fieldKind === "list" && name !== "warnings"))
    .map(({ name }) => name);
  const refusedInTheTurn = [
    "BatchLease",
    "BatchRenew",
    "BatchRelease",
    "BatchDispatch",
    "BatchCompleteTask",
    "ApplyFleet",
  ];
  const cutToFit = ["SetAgentState", "Watch", "WatchResults"];
  const ofFewShortEntries = [
    "BatchAppendTaskEvents",
    "Lease",
    "Release",
    "SuggestCapabilities",
    "CountDecisions",
    "GetCaller",
    "DryRunSchedule",
    "GetOverview",
    "CountPreferredGrants",
    "RevokeToken",
  ];
  expect(unpaged.sort()).toEqual([...refusedInTheTurn, ...cutToFit, ...ofFewShortEntries].sort());
});

function nested(depth: number, wrap: (inner: JsonValue) => JsonValue): JsonValue {
  return depth === 0 ? 1 : wrap(nested(depth - 1, wrap));
}

/** Each place in a reply for a payload, filled to the greatest depth that it can have. */
const DEEPEST = METHODS.flatMap(({ output }) =>
  pathsIn(output).flatMap((path) => {
    const { message, name, parent } = path.at(-1) as DescField;
    if (message !== StructSchema && message !== ValueSchema) return [];
    // Watch leaves an approval's payloads out.
    if (output.name === "WatchResponse" && parent.name === "Approval") return [];
    // A literal is one key of an input. A result holds the input of a tool's arguments one level further down.
    const more = message === ValueSchema ? -1 : Number(parent.name === "Approval" && name === "result");
    return [(a: JsonValue) => ({ a }), (item: JsonValue) => [item]].map((wrap) => ({
      schema: output,
      json: holding(path, { a: nested(DEFAULT_LIMITS.jsonDepth + more - 1, wrap) }),
    }));
  }),
);

test("protobuf-es reads the deepest payload in every reply, with its default options", () => {
  expect(DEEPEST.length).toBeGreaterThan(40);
  for (const { schema, json } of DEEPEST) {
    const read = fromBinary(schema, toBinary(schema, fromJson(schema, json)));
    expect(toJson(schema, read, { useProtoFieldName: true })).toEqual(json);
  }
});

const PYTHON = "/usr/bin/python3";
const READ_ALL = `
import base64, json, sys
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
files, replies = json.load(sys.stdin)
pool = descriptor_pool.DescriptorPool()
for file in files: pool.Add(descriptor_pb2.FileDescriptorProto.FromString(base64.b64decode(file)))
class_of = getattr(message_factory, "GetMessageClass", None) or message_factory.MessageFactory(pool).GetPrototype
for name, data, text in replies:
    reply = class_of(pool.FindMessageTypeByName(name))
    assert reply.FromString(base64.b64decode(data)) == json_format.ParseDict(text, reply()), name
print(len(replies))`;

test.runIf(spawnSync(PYTHON, ["-c", "import google.protobuf"]).status === 0)(
  "Python reads the deepest payload in every reply, with its default options",
  () => {
    const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");
    const inOrder = (file: DescMessage["file"]): DescMessage["file"][] => [...file.dependencies.flatMap(inOrder), file];
    const files = [...new Set(DEEPEST.flatMap(({ schema }) => inOrder(schema.file)))].map(({ proto, dependencies }) => {
      const dependency = dependencies.map((file) => file.proto.name);
      return base64(toBinary(FileDescriptorProtoSchema, { ...proto, dependency }));
    });
    const replies = DEEPEST.map(({ schema, json }) => [
      schema.typeName,
      base64(toBinary(schema, fromJson(schema, json))),
      json,
    ]);
    const { stdout, stderr } = spawnSync(PYTHON, ["-c", READ_ALL], { input: JSON.stringify([files, replies]) });
    expect(String(stdout), String(stderr)).toBe(`${replies.length}\n`);
  },
);
