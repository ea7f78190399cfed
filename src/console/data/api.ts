import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { type CallOptions, type Client, Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";
import { SERVICES } from "../../sdk/contract.js";
import { affinityOf, NAMESPACE_HEADER } from "../../sdk/namespace-header.js";
import { currentToken } from "./credential.js";
import { createStore } from "./store.js";

const TIMEOUT_MS = 15_000;

/** A client of every service. Requests go to the session's namespace with its token. */
export type Api = { readonly [Name in keyof typeof SERVICES]: Client<(typeof SERVICES)[Name]> };

/** Calls a method by its descriptor. */
export function callMethod<I extends DescMessage, O extends DescMessage>(
  api: Api,
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
  call?: CallOptions,
): Promise<MessageShape<O>> {
  const [service] = Object.entries(SERVICES).find(([, it]) => it === method.parent) ?? [];
  // The session fills in the namespace, so it gets a copy.
  return Reflect.get(api[service as keyof Api], method.localName)({ ...request }, call);
}

/** A failed call, as a page shows it. */
export interface Problem {
  readonly code: Code;
  readonly message: string;
  readonly reason: string;
  /** The request field at fault, such as `workload.slug`, if the server names one. */
  readonly field: string;
  /** Why no binding can use one of the JWT's claims, such as its email. */
  readonly unverified?: string | undefined;
  /** The server or its database did not answer. */
  readonly lost: boolean;
}

export function problemOf(error: unknown): Problem {
  const { code, rawMessage, cause } = ConnectError.from(error);
  const [info] = ConnectError.from(error).findDetails(ErrorInfoSchema);
  const lost = code === Code.Unavailable || code === Code.DeadlineExceeded || cause instanceof TypeError;
  const message = lost && !info ? "The server does not answer." : rawMessage;
  return {
    code,
    message,
    reason: info?.reason ?? "",
    field: info?.metadata.field ?? "",
    unverified: info?.metadata.unverified,
    lost,
  };
}

/** Why the server is out of reach, if the last call to end found it so. */
export const outage = createStore<string | undefined>(undefined);

export function createApi(namespace: string): Api {
  const session: Interceptor = (next) => async (request) => {
    if (!request.stream && "namespace" in request.message && request.message.namespace === "")
      Object.assign(request.message, { namespace });
    request.header.set(NAMESPACE_HEADER, affinityOf(request.stream ? { namespace } : request.message));
    try {
      const token = await currentToken();
      if (token !== "") request.header.set("authorization", `Bearer ${token}`);
      const response = await next(request);
      outage.set(undefined);
      return response;
    } catch (error) {
      const problem = problemOf(request.signal.aborted ? request.signal.reason : error);
      if (problem.code !== Code.Canceled) outage.set(problem.lost ? problem.message : undefined);
      throw error;
    }
  };
  const baseUrl = new URL(".", location.href).href;
  const transport = createConnectTransport({ baseUrl, interceptors: [session], defaultTimeoutMs: TIMEOUT_MS });
  return Object.fromEntries(
    Object.entries(SERVICES).map(([name, service]) => [name, createClient(service, transport)]),
  ) as Api;
}
