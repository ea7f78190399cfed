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
  WORKLOAD_NOT_FOUND: "NOT_FOUND",
  WORKFLOW_NOT_FOUND: "NOT_FOUND",
  LEASE_NOT_FOUND: "NOT_FOUND",
  TASK_NOT_FOUND: "NOT_FOUND",
  TOKEN_NOT_FOUND: "NOT_FOUND",

  NAME_TAKEN: "ALREADY_EXISTS",
  REQUEST_ID_REUSED: "ALREADY_EXISTS",

  AGENT_OWNED_ELSEWHERE: "FAILED_PRECONDITION",
  AGENT_HAS_LEASES: "FAILED_PRECONDITION",
  GROUP_IS_FIXED: "FAILED_PRECONDITION",
  REGISTRATION_OUTDATED: "FAILED_PRECONDITION",
  WORKFLOW_LOCKED: "FAILED_PRECONDITION",
  LEASE_ENDED: "FAILED_PRECONDITION",
  PARENT_LEASE_ENDED: "FAILED_PRECONDITION",

  ETAG_MISMATCH: "ABORTED",

  TOKEN_MISSING: "UNAUTHENTICATED",
  TOKEN_INVALID: "UNAUTHENTICATED",
  TOKEN_EXPIRED: "UNAUTHENTICATED",
  TOKEN_REVOKED: "UNAUTHENTICATED",

  ROLE_NOT_ALLOWED: "PERMISSION_DENIED",
  NAMESPACE_NOT_ALLOWED: "PERMISSION_DENIED",
  PRINCIPAL_NOT_ALLOWED: "PERMISSION_DENIED",
  GROUP_NOT_ALLOWED: "PERMISSION_DENIED",
  PRIORITY_NOT_ALLOWED: "PERMISSION_DENIED",
  PARENT_LEASE_REQUIRED: "PERMISSION_DENIED",
  AUTHORITY_LOST: "PERMISSION_DENIED",
  HOST_NOT_ALLOWED: "PERMISSION_DENIED",
  METRICS_NOT_ALLOWED: "PERMISSION_DENIED",
  ORIGIN_NOT_ALLOWED: "PERMISSION_DENIED",

  DELEGATION_LIMIT: "RESOURCE_EXHAUSTED",
  TOKEN_LEASE_LIMIT: "RESOURCE_EXHAUSTED",
  QUEUE_FULL: "RESOURCE_EXHAUSTED",
  OVERLOADED: "RESOURCE_EXHAUSTED",
  MESSAGE_TOO_LARGE: "RESOURCE_EXHAUSTED",

  CALL_CANCELLED: "CANCELLED",
  DATABASE_UNAVAILABLE: "UNAVAILABLE",
  NAMESPACE_LOCKED: "UNAVAILABLE",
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
