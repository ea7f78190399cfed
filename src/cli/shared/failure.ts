import { Code, ConnectError } from "@connectrpc/connect";
import { type ErrorInfo, ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";

export const EXIT = { error: 1, refused: 2, lostRoutes: 3, taskFailed: 4, differs: 5 } as const;

/** Ends a command that has done all that was asked, as a dry run has at its write. */
export class Finished extends Error {}

/** Present on every error that caproute itself sends. */
export function errorInfoOf(error: unknown): ErrorInfo | undefined {
  return error instanceof ConnectError ? error.findDetails(ErrorInfoSchema)[0] : undefined;
}

export function messageOf(error: unknown): string {
  if (!(error instanceof ConnectError)) return error instanceof Error ? error.message : String(error);
  const reason = errorInfoOf(error)?.reason;
  return reason ? `${error.rawMessage} (${reason})` : error.rawMessage;
}

/** The error of a call that makes a `noun`, with how to retry it if it may have committed. */
export function withRetryAdvice(error: unknown, noun: string, requestId: string, more = ""): unknown {
  const unsure = !errorInfoOf(error) || ConnectError.from(error).code === Code.Unavailable;
  const wasNotSent = error instanceof Finished || systemCodeOf(error) === "ECONNREFUSED";
  return unsure && !wasNotSent
    ? new Error(`${messageOf(error)}; to retry without a second ${noun}, add --request-id ${requestId}${more}`)
    : error;
}

function systemCodeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error && typeof error.code === "string" ? error.code : systemCodeOf(error.cause);
}

const OTHER_ADDRESS = "give the HTTP port (8080 by default) with --server or CAPROUTE_SERVER";

/** Says what went wrong on the way to a server, for an error that caproute did not send. */
export function describeTransportError(error: ConnectError, server: string): string {
  const code = systemCodeOf(error);
  if (error.code === Code.DeadlineExceeded) {
    return `${server} did not answer in time; check the address, or raise --call-timeout`;
  }
  if (code === "ECONNREFUSED") {
    return `cannot reach ${server}: connection refused; start it with "caproute serve", or ${OTHER_ADDRESS}`;
  }
  if (code?.startsWith("HPE_")) {
    return `${server} does not speak HTTP/1.1, and may be the gRPC port; ${OTHER_ADDRESS}`;
  }
  if (code === "ECONNRESET" || code === "EPIPE") {
    return `${server} closed the connection without an answer; if that is the gRPC port, ${OTHER_ADDRESS}; if it serves TLS, use https://`;
  }
  if (code === "EPROTO" || code === "ERR_SSL_WRONG_VERSION_NUMBER") return `${server} does not speak TLS; try http://`;
  if (code !== undefined && /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/.test(code)) {
    return `the certificate of ${server} is not trusted (${error.rawMessage}); give its issuer's with --ca or CAPROUTE_CA`;
  }
  if (code !== undefined) return `cannot reach ${server}: ${error.rawMessage}`;
  if ([Code.Unimplemented, Code.Unknown, Code.Internal].includes(error.code)) {
    return `${server} does not answer like caproute (${error.rawMessage}); ${OTHER_ADDRESS}`;
  }
  return `${server} answered: ${error.rawMessage}`;
}
