import { once } from "node:events";
import { Client, credentials, status } from "@grpc/grpc-js";
import { service as health } from "grpc-health-check";
import { expect, onTestFinished, test } from "vitest";
import { invalid } from "../../src/core/rejection.js";
import { startChild } from "../support/child.js";
import { requires } from "../support/requires.js";
import { LEASE_PATH, serveStandIn } from "./stand-in.js";

function clientOf(port: number): Client {
  const client = new Client(`127.0.0.1:${port}`, credentials.createInsecure());
  onTestFinished(() => client.close());
  return client;
}

test("bytes that are no request are INVALID_ARGUMENT", async () => {
  const client = clientOf((await serveStandIn(async () => ({}))).grpcPort);
  const error = await new Promise((resolve) =>
    client.makeUnaryRequest(LEASE_PATH, (bytes) => bytes, String, Buffer.from([10, 99]), resolve),
  );
  expect(error).toMatchObject({ code: status.INVALID_ARGUMENT, details: expect.stringMatching(/not a valid binary/) });
});

test("health follows readiness, and a watcher does not hold up a shutdown", async () => {
  let ready = false;
  const server = await serveStandIn(async () => ({}), { ready: () => ready });
  const { path, requestSerialize, responseDeserialize } = health.Watch as NonNullable<typeof health.Watch>;
  const watch = clientOf(server.grpcPort).makeServerStreamRequest(path, requestSerialize, responseDeserialize, {
    service: "caproute.v1.RoutingService",
  });
  expect(await once(watch, "data")).toEqual([{ status: "NOT_SERVING" }]);
  ready = true;
  expect(await once(watch, "data")).toEqual([{ status: "SERVING" }]);
  const closed = server.close();
  expect(await once(watch, "data")).toEqual([{ status: "NOT_SERVING" }]);
  const [[error]] = await Promise.all([once(watch, "error"), closed]);
  expect(error).toMatchObject({ code: status.UNAVAILABLE, details: expect.stringContaining("shutting down") });
});

test.runIf(requires("grpcurl"))("reflection shows grpcurl the services, health and an error's reason", async () => {
  const { grpcPort } = await serveStandIn(() => Promise.reject(invalid("agent", "is wrong")));
  const grpcurl = (...args: string[]) => startChild("grpcurl", ["-plaintext", `127.0.0.1:${grpcPort}`, ...args]).exited;
  expect((await grpcurl("list")).stdout).toContain("caproute.v1.RoutingService");
  expect((await grpcurl("grpc.health.v1.Health/Check")).stdout).toContain('"SERVING"');
  expect((await grpcurl(LEASE_PATH.slice(1))).stderr).toMatch(/google\.rpc\.ErrorInfo[\s\S]*"reason": "INVALID_FIELD"/);
});
