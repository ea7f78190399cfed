import {
  A2A_ERROR_CODE,
  type A2AError,
  ERROR_INFO_TYPE,
  RequestMalformedError,
  TaskNotFoundError,
  toJsonRpcError,
} from "@a2a-js/sdk/errors";
import { REASONS, type Rejection, type STATUS } from "../../core/rejection.js";
import { httpStatusOf } from "../http/problem.js";
import { toFailure } from "../shared/failure.js";

/** JSON-RPC leaves this code to servers, and A2A has none for a token, a permission or a limit. */
const REFUSED = -32_000;
const CALLERS_FAULTS: readonly (keyof typeof STATUS)[] = [
  "INVALID_ARGUMENT",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "FAILED_PRECONDITION",
];

/** A JSON-RPC error, and the HTTP status that it goes with. */
export interface Fault {
  readonly status: number;
  readonly error: { readonly code: number; readonly message: string; readonly data?: readonly object[] | undefined };
}

export function protocolFault(error: A2AError): Fault {
  return { status: 200, error: toJsonRpcError(error) as Fault["error"] };
}

/** A2A's own errors come with 200. The others keep their status, which proxies and clients' retries go by. */
export function rejectionFault(rejection: Rejection, code?: number): Fault {
  const { message, info } = toFailure(rejection);
  const ours = { "@type": ERROR_INFO_TYPE, reason: info.reason, domain: info.domain, metadata: info.metadata };
  if (CALLERS_FAULTS.includes(REASONS[rejection.reason])) {
    const Kind = rejection.reason === "TASK_NOT_FOUND" ? TaskNotFoundError : RequestMalformedError;
    const { error } = protocolFault(new Kind(message));
    return {
      status: 200,
      error: code ? { code, message, data: [ours] } : { ...error, data: [...(error.data ?? []), ours] },
    };
  }
  const status = httpStatusOf(rejection);
  return { status, error: { code: status < 500 ? REFUSED : A2A_ERROR_CODE.INTERNAL_ERROR, message, data: [ours] } };
}
