import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import type { OpenPorts } from "../../src/server/ports.js";
import { LEASE_PATH, serveStandIn } from "./stand-in.js";

const JSON_TYPE = { "content-type": "application/json" };
const answer = async (): Promise<object> => ({ selectedAgent: "a" });

function post(server: OpenPorts, body: string | Buffer, headers: Record<string, string>): Promise<Response> {
  return fetch(server.url + LEASE_PATH, { method: "POST", body, headers });
}

test.for([
  ["an unknown field", '{"agnet":"a"}', JSON_TYPE, 400, /"agnet" is unknown; did you mean "agent"/],
  [
    "an unknown nested field",
    '{"delegationScope":{"capability":[]}}',
    JSON_TYPE,
    400,
    /"delegation_scope.capability" is unknown/,
  ],
  ["a duration as a number", '{"ttl":60}', JSON_TYPE, 400, /^ttl is 60; give seconds as text/],
  ["one text for a list", '{"excludedAgents":"a"}', JSON_TYPE, 400, /^excluded_agents is "a"; give a list/],
  ["a number in a list", '{"excludedAgents":["a",1]}', JSON_TYPE, 400, /^excluded_agents\[1\] is 1; give text/],
  ["a number as a label", '{"labels":{"a":1}}', JSON_TYPE, 400, /^labels\["a"\] is 1; give text/],
  ["a list", "[]", JSON_TYPE, 400, /^request is \[\]; give an object/],
  ["a fraction", '{"priority":0.5}', JSON_TYPE, 400, /^priority is 0.5; give a whole number/],
  ["a compressed typo", gzipSync('{"agnet":"a"}'), { ...JSON_TYPE, "content-encoding": "gzip" }, 400, /"agnet"/],
  ["broken JSON", '{"agent":', JSON_TYPE, 400, /not a valid JSON LeaseRequest/],
  ["no body", "", JSON_TYPE, 400, /not a valid JSON LeaseRequest/],
  ["invalid UTF-8", Buffer.from('{"agent":"\xff"}', "latin1"), JSON_TYPE, 400, /not valid for encoding utf-8/],
  ["broken binary", Buffer.from([10, 99]), { "content-type": "application/proto" }, 400, /not a valid binary/],
  ["a form", "a=b", { "content-type": "application/x-www-form-urlencoded" }, 415, /send application\/json/],
  ["a foreign page", "{}", { ...JSON_TYPE, origin: "https://other.example" }, 403, /--cors-origin/],
  ["a sandboxed page", "{}", { ...JSON_TYPE, origin: "null" }, 403, /--cors-origin/],
] as const)("%s is refused with its cause", async ([, body, headers, status, message]) => {
  const response = await post(await serveStandIn(answer), body, headers);
  expect([response.status, await response.json()]).toMatchObject([
    status,
    { message: expect.stringMatching(message), details: [{ type: "google.rpc.ErrorInfo" }] },
  ]);
});

test.for([
  [`POST ${LEASE_PATH} HTTP/1.0`, 400],
  [`POST ${LEASE_PATH} HTTP/1.1\r\nHost: a b`, 400],
  [`POST ${LEASE_PATH} HTTP/1.1\r\nHost: localhost:99999`, 400],
  ["GET /healthz HTTP/1.1\r\nHost: other.example@localhost", 400],
  ["GET /healthz HTTP/1.1\r\nHost: other.example", 403],
  ["GET /healthz HTTP/1.1\r\nHost: 127.0.0.1.other.example", 403],
  ["GET /healthz HTTP/1.1\r\nHost: LOCALHOST:1", 200],
  ["GET /healthz HTTP/1.1\r\nHost: [::1]:1", 200],
  ["GET //% HTTP/1.1\r\nHost: localhost", 404],
  [`GET ${LEASE_PATH} HTTP/1.1\r\nHost: localhost`, 405],
] as const)("%j is answered with %i", async ([head, status]) => {
  const socket = connect((await serveStandIn(answer)).httpPort, "127.0.0.1");
  socket.write(`${head}\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n`);
  expect(await text(socket)).toMatch(new RegExp(`^HTTP/1.1 ${status} `));
});

test.for(["/nowhere", LEASE_PATH])("a GET of %s has a reason too", async (path) => {
  const response = await fetch((await serveStandIn(answer)).url + path);
  expect(await response.json()).toMatchObject({
    code: "unimplemented",
    details: [{ debug: { reason: "UNKNOWN_ROUTE" } }],
  });
});

test("the server's own pages and those of a listed origin may call, with a token", async () => {
  const origin = "https://app.example";
  const server = await serveStandIn(answer, { corsOrigins: [origin] });
  const preflight = await fetch(server.url + LEASE_PATH, { method: "OPTIONS", headers: { origin } });
  expect(preflight.headers.get("access-control-allow-headers")).toContain("Authorization");
  expect(preflight.headers.get("access-control-allow-headers")).toContain("Traceparent");
  expect(preflight.headers.get("access-control-allow-headers")).toContain("Caproute-Namespace");
  const listed = await post(server, "{}", { ...JSON_TYPE, origin });
  expect([listed.status, listed.headers.get("access-control-allow-origin")]).toEqual([200, origin]);
  expect((await post(server, "{}", { ...JSON_TYPE, origin: server.url })).status).toBe(200);
});

test("a read can be a GET, which is never cached", async () => {
  const { url } = await serveStandIn(answer);
  const response = await fetch(`${url}/caproute.v1.RoutingService/Explain?encoding=json&message={}`);
  expect([await response.json(), response.headers.get("cache-control")]).toEqual([{ selectedAgent: "a" }, "no-store"]);
});

test("without its database a replica is alive but not ready", async () => {
  const { url } = await serveStandIn(answer, { ready: () => false });
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect((await fetch(`${url}/readyz`)).status).toBe(503);
});
