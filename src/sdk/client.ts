import { type LeaseCalls, leaseCalls } from "./lease-calls.js";
import { type ClientOptions, settingsOf } from "./options.js";
import { replicaTransport } from "./replicas.js";
import { type Services, serviceClients } from "./services.js";
import { type TaskCalls, taskCalls } from "./task-calls.js";
import { type WithLease, withLeaseOver } from "./with-lease.js";

export { Code } from "@connectrpc/connect";
export * from "../gen/caproute/v1/admin_pb.js";
export * from "../gen/caproute/v1/agent_pb.js";
export * from "../gen/caproute/v1/approval_pb.js";
export * from "../gen/caproute/v1/audit_pb.js";
export * from "../gen/caproute/v1/catalog_pb.js";
export * from "../gen/caproute/v1/policy_pb.js";
export * from "../gen/caproute/v1/routing_pb.js";
export * from "../gen/caproute/v1/task_pb.js";
export * from "../gen/caproute/v1/token_pb.js";
export * from "../gen/caproute/v1/trigger_pb.js";
export { CaprouteError, LeaseRefusedError } from "./error.js";
export type { CallOptions, LeaseOptions, ReleaseOptions, RenewOptions, Requirements } from "./lease-calls.js";
export type { ClientOptions } from "./options.js";
export type { DispatchOptions } from "./task-calls.js";
export type { Amounts } from "./usage.js";
export type { Holding, LeasedWork } from "./with-lease.js";
export { FinalError } from "./work-errors.js";

export interface CaprouteClient extends Services, LeaseCalls, TaskCalls {
  readonly withLease: WithLease;
  /** Ends the connections. Calls in flight fail, and work that still runs loses its lease. */
  close(): void;
}

/** Connects at the first call. Bad options throw at once. */
export function createClient(options: ClientOptions): CaprouteClient {
  const settings = settingsOf(options);
  const closer = new AbortController();
  const closing = closer.signal;
  const replicas = replicaTransport(settings, closing);
  const calls = leaseCalls(replicas, settings, closing);
  const services = serviceClients(replicas, settings, closing);
  return {
    ...services,
    ...taskCalls(services.tasks, closing),
    ...calls,
    withLease: withLeaseOver(calls, closing),
    close: () => closer.abort(),
  };
}
