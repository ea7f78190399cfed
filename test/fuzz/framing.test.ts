import assert from "node:assert/strict";
import { once } from "node:events";
import { type ClientHttp2Session, connect } from "node:http2";
import { brotliCompressSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { pino } from "pino";
import { afterAll, beforeAll, expect } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { RoutingService } from "../../src/gen/caproute/v1/routing_pb.js";
import { type OpenPorts, openPorts } from "../../src/server/ports.js";
import { STREAM } from "../server/stand-in.js";
import { fuzz } from "./harness.js";
import { around, mutatedBytes } from "./inputs.js";

const SERVICE = "/caproute.v1.RoutingService";
const MESSAGES = [Buffer.from("\x0a\x01a"), Buffer.from('{"namespace":"a"}')];
const COMPRESSED = MESSAGES.flatMap((message) => [gzipSync(message), brotliCompressSync(message)]);
let server: OpenPorts;
let session: ClientHttp2Session;

beforeAll(async () => {
  async function* oneReply() {
    yield {};
  }
  const endpoints = [
    { method: RoutingService.method.explain, invoke: async () => ({}) },
    { method: STREAM, invoke: async () => oneReply() },
  ];
  const limits = { ...DEFAULT_LIMITS, messageBytes: 8_192 };
  const log = pino({ level: "error" });
  server = await openPorts(
    { endpoints, ready: () => true, endWaits() {} },
    { host: "127.0.0.1", grpcPort: 0, httpPort: 0, auth: "none", corsOrigins: [], limits, log },
  );
  session = connect(`http://127.0.0.1:${server.grpcPort}`);
});
afterAll(async () => {
  session.destroy();
  await server.close();
});

function framed(message: Buffer, flag: number): Buffer {
  const prefix = Buffer.from([flag, 0, 0, 0, 0]);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

const messages = fc.constantFrom(...MESSAGES, ...COMPRESSED);
const frames = fc
  .array(fc.tuple(fc.oneof(messages, mutatedBytes(messages)), fc.constantFrom(0, 0, 1, 1, 2, 128)), { maxLength: 2 })
  .map((all) => Buffer.concat(all.map(([message, flag]) => framed(message, flag))));
const encodings = fc.constantFrom("gzip", "br", "identity", "deflate", "zip", "");
const timeouts = around("9000", "99S").map((text) => text.replace(/[^!-~]/g, "").slice(0, 40));

async function expectAnswer(reply: Response): Promise<void> {
  const text = await reply.text();
  assert.ok(reply.status < 500 || [501, 504].includes(reply.status), text);
  assert.doesNotMatch(text, /"code":"(internal|unknown)"|grpc-status: ?(2|13)\b/);
}

const TYPES = ["json", "proto", "grpc-web", "grpc-web+json", "connect+proto", "connect+json", "JSON; charset=utf-8"];
fuzz({
  name: "any body on the HTTP port",
  runs: 300,
  inputs: fc.record({
    method: fc.constantFrom("Explain", "Renew"),
    type: fc.constantFrom(...TYPES),
    body: fc.oneof(frames, mutatedBytes(frames), mutatedBytes(messages)),
    headers: fc.oneof(
      fc.dictionary(fc.constantFrom("content-encoding", "connect-content-encoding", "grpc-encoding"), encodings),
      fc.dictionary(fc.constantFrom("connect-timeout-ms", "grpc-timeout"), timeouts),
    ),
  }),
  async check({ method, type, body, headers }) {
    const init = { method: "POST", body, headers: { ...headers, "content-type": `application/${type}` } };
    await expectAnswer(await fetch(`${server.url}${SERVICE}/${method}`, init));
  },
});

fuzz({
  name: "any query of a GET",
  runs: 150,
  inputs: fc.record(
    {
      encoding: fc.constantFrom("json", "proto", "xml"),
      message: fc
        .oneof(
          mutatedBytes(messages).map((bytes) => bytes.toString("base64url")),
          around('{"namespace":"a"}'),
        )
        .map((text) => text.slice(0, 1_000)),
      base64: fc.constantFrom("0", "1"),
      compression: encodings,
    },
    { requiredKeys: ["encoding"] },
  ),
  check: async (query) => expectAnswer(await fetch(`${server.url}${SERVICE}/Explain?${new URLSearchParams(query)}`)),
});

fuzz({
  name: "any body on the gRPC port, in any two parts",
  runs: 200,
  inputs: fc.record({
    method: fc.constantFrom("Explain", "Renew"),
    body: fc.oneof(frames, mutatedBytes(frames)),
    split: fc.nat(12),
    encoding: encodings,
  }),
  async check({ method, body, split, encoding }) {
    const headers = { ":method": "POST", ":path": `${SERVICE}/${method}`, "content-type": "application/grpc" };
    const call = session.request({ ...headers, "grpc-encoding": encoding, te: "trailers" });
    const answer: Record<string, unknown> = {};
    const keep = (received: object) => Object.assign(answer, received);
    call.on("response", keep).on("trailers", keep).resume();
    call.write(body.subarray(0, split), () => call.end(body.subarray(split)));
    await once(call, "close");
    const [status, message] = [answer["grpc-status"], String(answer["grpc-message"])];
    expect(["0", "3", "8", "12"], message).toContain(status);
  },
});
