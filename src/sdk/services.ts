import {
  create,
  type DescMessage,
  type DescMethod,
  isMessage,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { DurationSchema, durationMs, MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import { type Client, createClient, type Transport } from "@connectrpc/connect";
import { AgentService } from "../gen/caproute/v1/agent_pb.js";
import { RoutingService } from "../gen/caproute/v1/routing_pb.js";
import { TaskService } from "../gen/caproute/v1/task_pb.js";
import { SERVICES } from "./contract.js";
import type { Settings } from "./options.js";
import { retrying } from "./retry.js";

/** Every RPC of the contract, as it is written there. */
export type Services = { readonly [Name in keyof typeof SERVICES]: Client<(typeof SERVICES)[Name]> };

const { renew, release, batchRenew, batchRelease } = RoutingService.method;
const { heartbeat } = AgentService.method;
const { dispatch, completeTask, cancelTask } = TaskService.method;
const REPEATABLE = new Set<DescMethod>([renew, release, batchRenew, batchRelease, heartbeat, completeTask, cancelTask]);

function isRepeatable(method: DescMethod, request: object): boolean {
  if (method.idempotency !== MethodOptions_IdempotencyLevel.IDEMPOTENCY_UNKNOWN) return true;
  return (
    REPEATABLE.has(method) || ("requestId" in request && request.requestId !== "" && waitOf(method, request) === 0)
  );
}

function waitOf(method: DescMethod, request: object): number {
  // There it is the task that waits, and not the call.
  if (method === dispatch) return 0;
  return "maxWait" in request && isMessage(request.maxWait, DurationSchema)
    ? Math.max(0, durationMs(request.maxWait))
    : 0;
}

export function serviceClients(replicas: Transport, settings: Settings, closing: AbortSignal): Services {
  function inNamespace<Schema extends DescMessage>(
    schema: Schema,
    input: MessageInitShape<Schema>,
  ): MessageShape<Schema> {
    const request = create(schema, input);
    return "namespace" in request && request.namespace === "" ? { ...request, namespace: settings.namespace } : request;
  }

  const transport: Transport = {
    unary(method, signal, timeoutMs, headers, input) {
      const request = inNamespace(method.input, input);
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
  const clients = Object.entries(SERVICES).map(([name, service]) => [name, createClient(service, transport)]);
  return Object.fromEntries(clients) as Services;
}
