import { randomUUID } from "node:crypto";
import {
  create,
  type DescMessage,
  type DescMethod,
  type DescService,
  isMessage,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { FeatureSet_FieldPresence, MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import { type CallOptions, type Client, createClient, type Transport } from "@connectrpc/connect";
import { AgentService } from "../gen/caproute/v1/agent_pb.js";
import { BatchLeaseRequestSchema, RoutingService } from "../gen/caproute/v1/routing_pb.js";
import { BatchDispatchRequestSchema, TaskService } from "../gen/caproute/v1/task_pb.js";
import { SERVICES } from "./contract.js";
import { checkFields, checkOptions, type Keys } from "./known-keys.js";
import type { Settings } from "./options.js";
import { retrying } from "./retry.js";
import { withActiveTrace } from "./trace-headers.js";
import { waitOf } from "./wait-of.js";

/** Every RPC of the contract, as it is written there. */
export type Services = { readonly [Name in keyof typeof SERVICES]: Client<(typeof SERVICES)[Name]> };

const { renew, release, batchLease, batchRenew, batchRelease } = RoutingService.method;
const { heartbeat } = AgentService.method;
const { batchDispatch, completeTask, batchCompleteTask, declineTask, cancelTask } = TaskService.method;
const { appendTaskEvents, batchAppendTaskEvents } = TaskService.method;
const REPEATABLE = new Set<DescMethod>([
  ...[renew, release, batchLease, batchRenew, batchRelease],
  ...[heartbeat, batchDispatch, completeTask, batchCompleteTask, declineTask, cancelTask],
  ...[appendTaskEvents, batchAppendTaskEvents],
]);

const CALL_KEYS: Keys<CallOptions> = {
  signal: true,
  headers: true,
  timeoutMs: true,
  onHeader: true,
  onTrailer: true,
  contextValues: true,
};

/** Copies where it fills in, so that a request which the caller sends twice is two requests. */
function withRequestIds<Request extends object>(request: Request): Request {
  if (isMessage(request, BatchLeaseRequestSchema) || isMessage(request, BatchDispatchRequestSchema))
    return { ...request, requests: request.requests.map(withRequestIds) };
  return "requestId" in request && !request.requestId ? { ...request, requestId: randomUUID() } : request;
}

function isIdempotent(method: DescMethod): boolean {
  return method.idempotency !== MethodOptions_IdempotencyLevel.IDEMPOTENCY_UNKNOWN;
}

function isRepeatable(method: DescMethod, request: object): boolean {
  if (isIdempotent(method)) return true;
  return REPEATABLE.has(method) || ("requestId" in request && waitOf(method, request) === 0);
}

type Call = (request: unknown, options?: CallOptions) => unknown;

function checkedClient(service: DescService, transport: Transport): Record<string, Call> {
  const client = createClient(service, transport) as Record<string, Call>;
  const calls = service.methods.map(({ localName, input, methodKind }): [string, Call] => {
    const call: Call = (request, options) => {
      checkFields(input, request);
      checkOptions(options, CALL_KEYS);
      return client[localName]?.(request, options);
    };
    return [localName, methodKind === "unary" ? async (request, options) => call(request, options) : call];
  });
  return Object.fromEntries(calls);
}

export function serviceClients(
  replicas: Transport,
  settings: Pick<Settings, "namespace" | "headers" | "timeoutMs" | "retryMs">,
  closing: AbortSignal,
): Services {
  function inNamespace<Schema extends DescMessage>(
    schema: Schema,
    input: MessageInitShape<Schema>,
  ): MessageShape<Schema> {
    const request = create(schema, input);
    // The contract marks as optional a namespace that no default may stand in for.
    if (schema.field.namespace?.presence === FeatureSet_FieldPresence.EXPLICIT) return request;
    return "namespace" in request && request.namespace === "" ? { ...request, namespace: settings.namespace } : request;
  }

  const transport: Transport = {
    unary(method, signal, timeoutMs, own, input) {
      const headers = withActiveTrace(own, settings.headers);
      const given = inNamespace(method.input, input);
      // In a read, a request id is a filter.
      const request = isIdempotent(method) ? given : withRequestIds(given);
      // A call's own timeout covers all its attempts, as it does in any Connect client.
      const deadline = performance.now() + (timeoutMs ?? 0);
      const allowedMs = (): number =>
        timeoutMs ? Math.max(1, Math.ceil(deadline - performance.now())) : settings.timeoutMs + waitOf(method, request);
      const retryMs = isRepeatable(method, request) ? Math.min(settings.retryMs, timeoutMs || Infinity) : 0;
      const message = request as typeof input;
      return retrying(() => replicas.unary(method, signal, allowedMs(), headers, message), retryMs, closing, signal);
    },
    stream(method, signal, timeoutMs, headers, input) {
      async function* requests(): typeof input {
        for await (const request of input) yield inNamespace(method.input, request) as typeof request;
      }
      return replicas.stream(method, signal, timeoutMs, headers, requests());
    },
  };
  const clients = Object.entries(SERVICES).map(([name, service]) => [name, checkedClient(service, transport)]);
  return Object.fromEntries(clients) as Services;
}
