// Connect's JSON error, as its protocol defines it: https://connectrpc.com/docs/protocol#error-end-stream
import type { ServerResponse } from "node:http";
import { toBinary, toJson } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import { Code } from "@connectrpc/connect";
import { REASONS, type Rejection, type STATUS } from "../../core/rejection.js";
import { ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";
import { toFailure } from "../shared/failure.js";

const HTTP_STATUS: Readonly<Record<keyof typeof STATUS, number>> = {
  CANCELLED: 499,
  INVALID_ARGUMENT: 400,
  DEADLINE_EXCEEDED: 504,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  PERMISSION_DENIED: 403,
  RESOURCE_EXHAUSTED: 429,
  FAILED_PRECONDITION: 400,
  ABORTED: 409,
  OUT_OF_RANGE: 400,
  UNIMPLEMENTED: 501,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  UNAUTHENTICATED: 401,
};

/** Such as `invalid_argument`. */
export function codeName(code: Code): string {
  return Code[code].replace(/\B[A-Z]/g, "_$&").toLowerCase();
}

export function httpStatusOf({ reason }: Rejection): number {
  return HTTP_STATUS[REASONS[reason]];
}

/** Answers as a failed RPC does, so that the whole port has one shape of error. */
export function sendProblem(response: ServerResponse, rejection: Rejection, status = httpStatusOf(rejection)): void {
  const { code, message, info } = toFailure(rejection);
  const detail = {
    type: ErrorInfoSchema.typeName,
    debug: toJson(ErrorInfoSchema, info),
    value: base64Encode(toBinary(ErrorInfoSchema, info), "std_raw"),
  };
  if (status === 401 && !response.hasHeader("www-authenticate")) response.setHeader("www-authenticate", "Bearer");
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ code: codeName(code), message, details: [detail] }));
}
