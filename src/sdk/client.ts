import { type CaprouteClient, connect } from "./connection.js";
import type { ClientOptions } from "./options.js";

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
export type { LeaseOptions, ReleaseOptions, RenewOptions, Requirements } from "./lease-calls.js";
export type { ClientOptions } from "./options.js";
export type { CallOptions } from "./short-calls.js";
export type { DispatchOptions } from "./task-calls.js";
export type { Amounts } from "./usage.js";
export type { WatchChangesOptions } from "./watch-changes.js";
export type { TaskUpdate, WatchOptions } from "./watch-task.js";
export type { Holding, LeasedWork } from "./with-lease.js";
export { FinalError } from "./work-errors.js";
export type { CaprouteClient };

/** Connects at the first call. Bad options throw at once. */
export function createClient(options: ClientOptions): CaprouteClient {
  return connect(options).client;
}
