import { quote } from "./words.js";

/** The gRPC status codes that caproute answers with, by their numbers on the wire. */
export const STATUS = {
  CANCELLED: 1,
  INVALID_ARGUMENT: 3,
  DEADLINE_EXCEEDED: 4,
  NOT_FOUND: 5,
  ALREADY_EXISTS: 6,
  PERMISSION_DENIED: 7,
  RESOURCE_EXHAUSTED: 8,
  FAILED_PRECONDITION: 9,
  ABORTED: 10,
  OUT_OF_RANGE: 11,
  UNIMPLEMENTED: 12,
  INTERNAL: 13,
  UNAVAILABLE: 14,
  UNAUTHENTICATED: 16,
} as const;

/** Every `google.rpc.ErrorInfo` reason, with its status. Reasons are part of the contract: add, never rename. */
export const REASONS = {
  INVALID_FIELD: "INVALID_ARGUMENT",
  MALFORMED_REQUEST: "INVALID_ARGUMENT",
  UNSTORABLE_DATA: "INVALID_ARGUMENT",

  NAMESPACE_NOT_FOUND: "NOT_FOUND",
  AGENT_NOT_FOUND: "NOT_FOUND",
  EXECUTOR_NOT_FOUND: "NOT_FOUND",
  RULE_NOT_FOUND: "NOT_FOUND",
  QUOTA_NOT_FOUND: "NOT_FOUND",
  PREFERENCE_NOT_FOUND: "NOT_FOUND",
  WORKLOAD_NOT_FOUND: "NOT_FOUND",
  WORKFLOW_NOT_FOUND: "NOT_FOUND",
  TRIGGER_NOT_FOUND: "NOT_FOUND",
  DELIVERY_NOT_FOUND: "NOT_FOUND",
  CONNECTION_NOT_FOUND: "NOT_FOUND",
  EVENT_TYPE_NOT_FOUND: "NOT_FOUND",
  LEASE_NOT_FOUND: "NOT_FOUND",
  TASK_NOT_FOUND: "NOT_FOUND",
  APPROVAL_NOT_FOUND: "NOT_FOUND",
  TOKEN_NOT_FOUND: "NOT_FOUND",
  BINDING_NOT_FOUND: "NOT_FOUND",

  NAME_TAKEN: "ALREADY_EXISTS",
  REQUEST_ID_REUSED: "ALREADY_EXISTS",
  TASK_ALREADY_RETRIED: "ALREADY_EXISTS",

  AGENT_OWNED_ELSEWHERE: "FAILED_PRECONDITION",
  AGENT_HAS_LEASES: "FAILED_PRECONDITION",
  NAMESPACE_IN_USE: "FAILED_PRECONDITION",
  PRUNE_REVOKES_LEASES: "FAILED_PRECONDITION",
  GROUP_IS_FIXED: "FAILED_PRECONDITION",
  NOT_REGISTERED: "FAILED_PRECONDITION",
  REGISTRATION_OUTDATED: "FAILED_PRECONDITION",
  TRIGGER_OWNED_BY_AGENT: "FAILED_PRECONDITION",
  CONNECTION_PENDING: "FAILED_PRECONDITION",
  KEY_RINGS_DIFFER: "FAILED_PRECONDITION",
  CONNECTION_IN_USE: "FAILED_PRECONDITION",
  WORKFLOW_LOCKED: "FAILED_PRECONDITION",
  WORKLOAD_IN_USE: "FAILED_PRECONDITION",
  EVENT_TYPE_IN_USE: "FAILED_PRECONDITION",
  DELIVERY_NOT_RERUNNABLE: "FAILED_PRECONDITION",
  APPROVAL_NOT_PENDING: "FAILED_PRECONDITION",
  LEASE_ENDED: "FAILED_PRECONDITION",
  PARENT_LEASE_ENDED: "FAILED_PRECONDITION",
  TASK_NOT_ENDED: "FAILED_PRECONDITION",
  EVENT_GAP: "FAILED_PRECONDITION",

  ETAG_MISMATCH: "ABORTED",

  CURSOR_TOO_OLD: "OUT_OF_RANGE",
  CURSOR_NOT_IN_HISTORY: "OUT_OF_RANGE",

  TOKEN_MISSING: "UNAUTHENTICATED",
  TOKEN_INVALID: "UNAUTHENTICATED",
  TOKEN_EXPIRED: "UNAUTHENTICATED",
  TOKEN_REVOKED: "UNAUTHENTICATED",
  SIGNATURE_INVALID: "UNAUTHENTICATED",

  ROLE_NOT_ALLOWED: "PERMISSION_DENIED",
  NAMESPACE_NOT_ALLOWED: "PERMISSION_DENIED",
  NO_BINDING: "PERMISSION_DENIED",
  PRINCIPAL_NOT_ALLOWED: "PERMISSION_DENIED",
  GROUP_NOT_ALLOWED: "PERMISSION_DENIED",
  BINDING_NOT_ALLOWED: "PERMISSION_DENIED",
  PRIORITY_NOT_ALLOWED: "PERMISSION_DENIED",
  PARENT_LEASE_REQUIRED: "PERMISSION_DENIED",
  AUTHORITY_LOST: "PERMISSION_DENIED",
  HOST_NOT_ALLOWED: "PERMISSION_DENIED",
  METRICS_NOT_ALLOWED: "PERMISSION_DENIED",
  ORIGIN_NOT_ALLOWED: "PERMISSION_DENIED",

  DELEGATION_LIMIT: "RESOURCE_EXHAUSTED",
  TOKEN_LEASE_LIMIT: "RESOURCE_EXHAUSTED",
  SUBSCRIPTION_LIMIT: "RESOURCE_EXHAUSTED",
  CONNECTION_REQUEST_LIMIT: "RESOURCE_EXHAUSTED",
  APPROVAL_LIMIT: "RESOURCE_EXHAUSTED",
  EVENT_LIMIT: "RESOURCE_EXHAUSTED",
  QUEUE_FULL: "RESOURCE_EXHAUSTED",
  POLICY_LIMIT: "RESOURCE_EXHAUSTED",
  WILDCARD_LIMIT: "RESOURCE_EXHAUSTED",
  MEMORY_FULL: "RESOURCE_EXHAUSTED",
  BINDING_LIMIT: "RESOURCE_EXHAUSTED",
  SCHEDULE_LIMIT: "RESOURCE_EXHAUSTED",
  OVERLOADED: "RESOURCE_EXHAUSTED",
  MESSAGE_TOO_LARGE: "RESOURCE_EXHAUSTED",
  REPLY_TOO_LARGE: "RESOURCE_EXHAUSTED",
  WATCHER_TOO_SLOW: "RESOURCE_EXHAUSTED",

  UNKNOWN_ROUTE: "UNIMPLEMENTED",
  CALL_CANCELLED: "CANCELLED",
  DEADLINE_PASSED: "DEADLINE_EXCEEDED",
  DATABASE_UNAVAILABLE: "UNAVAILABLE",
  DATABASE_BUSY: "UNAVAILABLE",
  DATABASE_FULL: "UNAVAILABLE",
  NAMESPACE_LOCKED: "UNAVAILABLE",
  NAMESPACE_BEING_DELETED: "UNAVAILABLE",
  ISSUER_UNAVAILABLE: "UNAVAILABLE",
  SECRET_KEY_UNAVAILABLE: "UNAVAILABLE",
  DELIVERY_FAILED: "UNAVAILABLE",
  SHUTTING_DOWN: "UNAVAILABLE",
  INTERNAL: "INTERNAL",
} as const satisfies Record<string, keyof typeof STATUS>;

export type Reason = keyof typeof REASONS;

/** The one error that callers see. Its message names the field, the value and the remedy. */
export class Rejection extends Error {
  override readonly name = "Rejection";

  constructor(
    readonly reason: Reason,
    message: string,
    readonly metadata: Readonly<Record<string, string>> = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  get code(): number {
    return STATUS[REASONS[this.reason]];
  }
}

/** Refuses one field of a request; `problem` continues the sentence that the field's name begins. */
export function invalid(field: string, problem: string): Rejection {
  return new Rejection("INVALID_FIELD", `${field} ${problem}`, { field });
}

/** Whether an error says that the work cannot be done, and not merely that it could not be now. */
export function isVerdict(error: unknown): error is Rejection {
  return error instanceof Rejection && error.code !== STATUS.UNAVAILABLE && error.reason !== "OVERLOADED";
}

export function namespaceNotFound(namespace: string): Rejection {
  return new Rejection(
    "NAMESPACE_NOT_FOUND",
    `namespace ${quote(namespace)} does not exist; check the name, or create it with "caproute namespaces create"`,
    { field: "namespace" },
  );
}

/** Ends a call that was open when its namespace was deleted. */
export class NamespaceDeleted extends Rejection {
  /** `isReplaced` says that a later namespace has the name, for which the call may have been meant. */
  constructor(
    namespace: string,
    readonly isReplaced = false,
  ) {
    super("NAMESPACE_NOT_FOUND", `namespace ${quote(namespace)} was deleted, with all its work`, {
      field: "namespace",
    });
  }
}
