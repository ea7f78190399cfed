import type { DescMethodServerStreaming } from "@bufbuild/protobuf";
import type { Transport } from "@connectrpc/connect";
import { createConnectTransport, createGrpcTransport, createGrpcWebTransport } from "@connectrpc/connect-node";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import type { Endpoint } from "../../src/api/endpoint.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import {
  type RenewRequestSchema,
  type RenewResponseSchema,
  RoutingService,
} from "../../src/gen/caproute/v1/routing_pb.js";
import { type OpenPorts, openPorts, type PortOptions, type Served } from "../../src/server/ports.js";

/** A server stream for the adapters to carry, made of the contract's messages. */
export const STREAM = { ...RoutingService.method.renew, methodKind: "server_streaming" } as DescMethodServerStreaming<
  typeof RenewRequestSchema,
  typeof RenewResponseSchema
>;

export const LEASE_PATH = "/caproute.v1.RoutingService/Lease";

/** Both ports until the end of the test, with `invoke` behind Lease, Explain and `STREAM` and no database. */
export async function serveStandIn(
  invoke: Endpoint["invoke"],
  options: Partial<PortOptions & Served> = {},
): Promise<OpenPorts> {
  const endpoints = [RoutingService.method.lease, RoutingService.method.explain, STREAM].map((method) => ({
    method,
    invoke,
  }));
  const server = await openPorts(
    { endpoints, ready: () => true, endWaits() {}, ...options },
    {
      host: "127.0.0.1",
      grpcPort: 0,
      httpPort: 0,
      auth: "none",
      corsOrigins: [],
      limits: DEFAULT_LIMITS,
      log: pino({ level: "silent" }),
      ...options,
    },
  );
  onTestFinished(() => server.close());
  return server;
}

export function streamingTransport({ url, grpcPort }: OpenPorts, protocol: string): Transport {
  if (protocol === "grpc") return createGrpcTransport({ baseUrl: `http://127.0.0.1:${grpcPort}` });
  const create = protocol === "grpc-web" ? createGrpcWebTransport : createConnectTransport;
  return create({ baseUrl: url, httpVersion: "1.1", useBinaryFormat: protocol !== "json" });
}
