import { type DescMethodUnary, fromBinary, fromJson, type JsonObject, toBinary, toJson } from "@bufbuild/protobuf";
import { ConnectError, type Transport } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-web";
import { Client, credentials } from "@grpc/grpc-js";
import { afterAll, beforeAll, expect, test } from "vitest";
import { RoutingService } from "../../src/gen/caproute/v1/routing_pb.js";
import { ErrorInfoSchema } from "../../src/gen/google/rpc/error_details_pb.js";
import { StatusSchema } from "../../src/gen/google/rpc/status_pb.js";
import { startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { requires } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";

/** Answers with the response as JSON, or with `{code, message, reason}`. */
type Call = (method: DescMethodUnary, request: JsonObject) => Promise<JsonObject>;

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const nameOf = (method: DescMethodUnary): string => `${method.parent.typeName}/${method.name}`;
const reasonIn = (detail: Uint8Array = new Uint8Array()): string => fromBinary(ErrorInfoSchema, detail).reason;

const through =
  (transport: () => Transport): Call =>
  async (method, request) => {
    try {
      const { message } = await transport().unary(method, undefined, undefined, {}, fromJson(method.input, request));
      return toJson(method.output, message) as JsonObject;
    } catch (thrown) {
      const error = ConnectError.from(thrown);
      const reason = error.findDetails(ErrorInfoSchema)[0]?.reason ?? "";
      return { code: error.code, message: error.rawMessage, reason };
    }
  };

const grpcJs: Call = (method, request) =>
  new Promise((resolve) => {
    const client = new Client(`127.0.0.1:${server.grpcPort}`, credentials.createInsecure());
    client.makeUnaryRequest(
      `/${nameOf(method)}`,
      (json) => Buffer.from(toBinary(method.input, fromJson(method.input, json))),
      (bytes) => toJson(method.output, fromBinary(method.output, bytes)) as JsonObject,
      request,
      (error, response = {}) => {
        client.close();
        if (!error) return resolve(response);
        const { details } = fromBinary(StatusSchema, error.metadata.get("grpc-status-details-bin")[0] as Buffer);
        resolve({ code: error.code, message: error.details, reason: reasonIn(details[0]?.value) });
      },
    );
  });

const curl: Call = async (method, request) => {
  const args = ["-s", "--noproxy", "*", "-H", "content-type: application/json", "-d", JSON.stringify(request)];
  const body = JSON.parse((await startChild("curl", [...args, `${server.url}/${nameOf(method)}`]).exited).stdout);
  if (!body.code) return body;
  const code = ({ invalid_argument: 3, not_found: 5 } as Record<string, number>)[body.code];
  return { code, message: body.message, reason: reasonIn(Buffer.from(body.details[0].value, "base64")) };
};

const grpcurl: Call = async (method, request) => {
  const args = ["-plaintext", "-format-error", "-d", JSON.stringify(request), `127.0.0.1:${server.grpcPort}`];
  const { stdout, stderr } = await startChild("grpcurl", [...args, nameOf(method)]).exited;
  const body = JSON.parse(stdout || stderr);
  return body.code ? { code: body.code, message: body.message, reason: body.details[0].reason } : body;
};

const connectJson = through(() => createConnectTransport({ baseUrl: server.url }));

/** One lease's life and two errors, without what differs from lease to lease. */
async function story(call: Call): Promise<JsonObject[]> {
  const { lease, explain, release } = RoutingService.method;
  const { namespace, agents } = await freshNamespace(server);
  await agents.putAgent({ agent: { name: "tagger", capabilities: ["action:étiquette-*"] } });
  const work = { namespace, requiredCapabilities: ["action:étiquette-日本"] };
  const { leaseId = "", expireTime: _, fencingToken, ...granted } = await call(lease, work);
  expect(fencingToken).toMatch(/^\d{14}$/);
  return [
    granted,
    await call(explain, work),
    await call(release, { namespace, leaseId }),
    await call(lease, { namespace, requiredCapabilities: ["action:é*"] }),
    await call(lease, { ...work, namespace: "nowhere" }),
  ];
}

test("a lease is granted, explained and released over Connect JSON", async () => {
  expect(await story(connectJson)).toMatchObject([
    { outcome: "OUTCOME_GRANTED", selectedAgent: "tagger", matchedCapabilities: ["action:étiquette-*"] },
    { outcome: "OUTCOME_BUSY", retryable: true },
    { state: "LEASE_STATE_RELEASED", selectedAgent: "tagger" },
    { code: 3, reason: "INVALID_FIELD" },
    { code: 5, reason: "NAMESPACE_NOT_FOUND" },
  ]);
});

const CLIENTS: [string, Call, boolean][] = [
  ["grpc-js", grpcJs, true],
  ["Connect binary", through(() => createConnectTransport({ baseUrl: server.url, useBinaryFormat: true })), true],
  ["Connect with GET", through(() => createConnectTransport({ baseUrl: server.url, useHttpGet: true })), true],
  ["gRPC-Web", through(() => createGrpcWebTransport({ baseUrl: server.url })), true],
  ["curl", curl, requires("curl")],
  ["grpcurl", grpcurl, requires("grpcurl")],
];

for (const [name, call, available] of CLIENTS) {
  test.runIf(available)(`${name} gets the same answers and errors`, async () => {
    expect(await story(call)).toEqual(await story(connectJson));
  });
}
