import { AgentCard } from "@a2a-js/sdk";
import {
  Client,
  JsonRpcTransportFactory,
  RestTransportFactory,
  TenantTransportDecorator,
  type TransportFactory,
} from "@a2a-js/sdk/client";
import { type CardInterface, fieldsOf, interfacesOf } from "../imports/a2a-interfaces.js";
import { isUrl, type Target } from "./credentials.js";
import { fetchFor, retryLater } from "./http.js";
import { Unauthorized, Unreachable } from "./outside.js";

/** The interface of a card that a bridge uses. For gRPC, the scheme of `address` says whether it has TLS. */
export interface Chosen extends CardInterface {
  readonly address: string;
  readonly streaming: boolean;
}

export interface Link {
  readonly chosen: Chosen;
  readonly client: Client;
  /** What every request carries. Over HTTP the credentials are added later, for the origin that it reaches. */
  readonly headers: Readonly<Record<string, string>>;
  close(): void;
}

const BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"];
const GRPC = { deadlineExceeded: 4, exhausted: 8, unavailable: 14, unauthenticated: 16 };
const legacyCompat = { enabled: true };

function addressOf({ url, protocolBinding }: CardInterface, { protocol }: URL): string {
  if (protocolBinding !== "GRPC" || isUrl(url)) return url;
  const [, scheme = "", host] =
    /^(grpcs?:\/\/|dns:\/{0,3})?([\w.-]+(?::\d+)?|\[[\da-f:]+\](?::\d+)?)\/?$/i.exec(url) ?? [];
  const isSecure = scheme === "grpcs://" || (scheme !== "grpc://" && (protocol === "https:" || url.endsWith(":443")));
  return host ? `${isSecure ? "https" : "http"}://${host}` : "";
}

/** The card's own choice, but one that may have the credentials comes before one that may not. */
export function chooseInterface(card: unknown, target: Target): Chosen {
  const streams = fieldsOf(fieldsOf(card).capabilities).streaming === true;
  const listed = interfacesOf(card);
  const usable = listed.flatMap((one) => {
    const protocolVersion = one.protocolVersion.startsWith("0.") ? "0.3" : "1.0";
    const plain = { ...one, protocolVersion, protocolBinding: one.protocolBinding.toUpperCase() };
    const address = addressOf(plain, target.url);
    // Over these two bindings of 0.3 the SDK drops `append`, so each piece of an artifact would replace the last.
    const streaming = streams && (protocolVersion !== "0.3" || plain.protocolBinding === "JSONRPC");
    const isKnown = BINDINGS.includes(plain.protocolBinding) && /^([01](\.|$)|$)/.test(one.protocolVersion);
    return isKnown && isUrl(address) && URL.canParse(address) ? [{ ...plain, address, streaming }] : [];
  });
  const chosen = usable.find(({ address }) => target.trusts(new URL(address))) ?? usable[0];
  if (chosen) return chosen;
  const found = listed.slice(0, 5).map((one) => `${one.protocolBinding} ${one.protocolVersion} at ${one.url}`);
  throw new Error(
    `its card has no A2A 0.3 or 1.0 address for ${BINDINGS.join(", ")}; it lists ${found.join(", ") || "none"}`,
  );
}

async function grpcFactory(url: URL): Promise<TransportFactory> {
  const [{ GrpcTransportFactory }, { credentials }] = await Promise.all([
    import("@a2a-js/sdk/client/grpc"),
    import("@grpc/grpc-js"),
  ]);
  const grpcChannelCredentials = url.protocol === "https:" ? credentials.createSsl() : credentials.createInsecure();
  return new GrpcTransportFactory({ legacyCompat, grpcChannelCredentials });
}

export async function openLink(chosen: Chosen, target: Target): Promise<Link> {
  const { address, protocolBinding, tenant, streaming } = chosen;
  const url = new URL(address);
  const isGrpc = protocolBinding === "GRPC";
  const HttpFactory = protocolBinding === "JSONRPC" ? JsonRpcTransportFactory : RestTransportFactory;
  const factory = isGrpc ? await grpcFactory(url) : new HttpFactory({ legacyCompat, fetchImpl: fetchFor(target) });
  const port = url.port || (url.protocol === "https:" ? 443 : 80);
  const endpoint = isGrpc ? `dns:${url.hostname}:${port}` : address;
  const card = AgentCard.fromJSON({ supportedInterfaces: [chosen], capabilities: { streaming } });
  const transport = await factory.create(endpoint, card);
  return {
    chosen,
    client: new Client(tenant ? new TenantTransportDecorator(transport, tenant) : transport, card),
    headers: isGrpc ? target.headersFor(url) : {},
    // The SDK has no way to close a channel.
    close: () => (transport as { grpcClient?: { close(): void } }).grpcClient?.close(),
  };
}

/** Gives a gRPC status the meaning that its HTTP twin has. */
export function plainError(error: unknown): unknown {
  const { code, details, metadata } = fieldsOf(fieldsOf(error).cause) as {
    code?: unknown;
    details?: string;
    metadata?: { get(key: string): unknown[] };
  };
  if (code === GRPC.unavailable || code === GRPC.deadlineExceeded)
    return new Unreachable("it is unavailable over gRPC");
  if (code === GRPC.unauthenticated)
    return new Unauthorized("it answered UNAUTHENTICATED; check the bridge's headers and --trust-origin");
  if (code !== GRPC.exhausted || details?.includes("larger than max")) return error;
  const [seconds = Number(metadata?.get("grpc-retry-pushback-ms")[0]) / 1_000] = metadata?.get("retry-after") ?? [];
  return retryLater(`it answered RESOURCE_EXHAUSTED: ${details}`, String(seconds));
}
