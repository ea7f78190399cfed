import { randomBytes } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Client, createClient, type Interceptor, type Transport } from "@connectrpc/connect";
import { createConnectTransport, createGrpcTransport, createGrpcWebTransport } from "@connectrpc/connect-node";
import type { PutNamespaceRequestSchema } from "../../src/gen/caproute/v1/admin_pb.js";
import { SERVICES } from "../../src/sdk/contract.js";

/** A client of every service. A request that names no namespace gets `namespace`. */
export type Clients = { readonly [Name in keyof typeof SERVICES]: Client<(typeof SERVICES)[Name]> } & {
  readonly namespace: string;
};

/** Where a server listens. The gRPC port is on the host of `url`. */
export interface Address {
  readonly url: string;
  readonly grpcPort: number;
}

export interface ClientOptions {
  /** Unset leaves requests as they are. */
  readonly namespace?: string;
  readonly token?: string;
  /** Unset means `connect`, in binary. */
  readonly protocol?: "connect" | "json" | "grpc" | "grpc-web";
}

export function connect(server: Address, options: ClientOptions = {}): Clients {
  const transport = transportTo(server, options);
  const clients = Object.entries(SERVICES).map(([name, service]) => [name, createClient(service, transport)]);
  return { ...Object.fromEntries(clients), namespace: options.namespace ?? "" };
}

/** Creates a namespace that allows everything, unless `settings` say otherwise, and returns clients in it. */
export async function freshNamespace(
  server: Address,
  options: ClientOptions = {},
  settings: MessageInitShape<typeof PutNamespaceRequestSchema> = { allowAll: true },
): Promise<Clients> {
  const clients = connect(server, { ...options, namespace: options.namespace ?? uniqueName() });
  await clients.admin.putNamespace(settings);
  return clients;
}

export function uniqueName(): string {
  return `test-${randomBytes(6).toString("hex")}`;
}

function transportTo({ url, grpcPort }: Address, { namespace, token, protocol }: ClientOptions): Transport {
  const fillIn: Interceptor = (next) => (request) => {
    if (token !== undefined) request.header.set("authorization", `Bearer ${token}`);
    if (!request.stream) return next({ ...request, message: inNamespace(request.message, namespace) });
    const messages = request.message;
    async function* filled(): typeof messages {
      for await (const message of messages) yield inNamespace(message, namespace);
    }
    return next({ ...request, message: filled() });
  };
  const common = { interceptors: [fillIn] };
  if (protocol === "grpc") {
    return createGrpcTransport({ baseUrl: `http://${new URL(url).hostname}:${grpcPort}`, ...common });
  }
  const create = protocol === "grpc-web" ? createGrpcWebTransport : createConnectTransport;
  return create({ baseUrl: url, httpVersion: "1.1", useBinaryFormat: protocol !== "json", ...common });
}

function inNamespace<T extends object>(message: T, namespace = ""): T {
  return "namespace" in message && message.namespace === "" ? { ...message, namespace } : message;
}
