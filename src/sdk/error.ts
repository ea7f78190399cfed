import { durationMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import { type LeaseResponse, Outcome } from "../gen/caproute/v1/routing_pb.js";
import { ErrorInfoSchema } from "../gen/google/rpc/error_details_pb.js";

/** Every failure of the client. `reason` is the server's ErrorInfo reason, or one of the client's own. */
export class CaprouteError extends Error {
  override readonly name: string = "CaprouteError";

  constructor(
    readonly code: Code,
    readonly reason: string,
    message: string,
    readonly metadata: Readonly<Record<string, string>> = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A refusal, where the caller cannot go on without a lease. */
export class LeaseRefusedError extends CaprouteError {
  override readonly name = "LeaseRefusedError";
  readonly outcome: Outcome;
  readonly retryable: boolean;
  readonly routingReason: string;
  /** If time alone will mend it: how long until a quota has room, unless other work takes that first. */
  readonly retryAfterMs: number | undefined;

  constructor({ outcome, retryable, routingReason, retryAfter }: LeaseResponse) {
    super(outcome === Outcome.BUSY ? Code.ResourceExhausted : Code.FailedPrecondition, "LEASE_REFUSED", routingReason);
    this.outcome = outcome;
    this.retryable = retryable;
    this.routingReason = routingReason;
    this.retryAfterMs = retryAfter && durationMs(retryAfter);
  }
}

/** Ends a stream whose token is no longer good, when the client has another with which to open it again. */
export class TokenReplacedError extends CaprouteError {
  constructor({ code, reason, message, metadata }: CaprouteError) {
    super(code, reason, message, metadata);
  }
}

export function invalidOption(field: string, problem: string): CaprouteError {
  return new CaprouteError(Code.InvalidArgument, "INVALID_FIELD", `${field} ${problem}`, { field });
}

/** Applies one of the server's own checks, and fails as the client does. */
export function checked<Value>(field: string, check: (field: string) => Value): Value {
  try {
    return check(field);
  } catch (error) {
    throw invalidOption(field, (error as Error).message.replace(field, "").trimStart());
  }
}

export function cancelled(signal: Pick<AbortSignal, "reason">): CaprouteError {
  return new CaprouteError(Code.Canceled, "CALL_CANCELLED", "the call was cancelled", {}, { cause: signal.reason });
}

export function clientClosed(): CaprouteError {
  return new CaprouteError(Code.Canceled, "CLIENT_CLOSED", "the client is closed; create another");
}

/** The reason with which to abort a stream that has gone silent. It then fails, and its replica is avoided, as after a timeout. */
export const SILENCE = new ConnectError("the stream is silent", Code.DeadlineExceeded);

/** Whether the same call may succeed if it is sent again. It may also have taken effect already. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof CaprouteError) || error.reason === "TLS_FAILED") return false;
  if (error instanceof TokenReplacedError) return true;
  return error.code === Code.Unavailable || error.code === Code.DeadlineExceeded || error.reason === "OVERLOADED";
}

const NO_VERDICT = [Code.Internal, Code.Unknown];

/** Whether an error is a fault on the way or in the server, and so says nothing about a lease or an agent. */
export function isFault(error: unknown): boolean {
  return isTransient(error) || (error instanceof CaprouteError && NO_VERDICT.includes(error.code));
}

export function hasReason(error: unknown, reason: string): error is CaprouteError {
  return error instanceof CaprouteError && error.reason === reason;
}

function hasSystemCause({ cause }: Error): boolean {
  return cause instanceof Error && ("syscall" in cause || "errno" in cause || hasSystemCause(cause));
}

const BROKEN_CONNECTION = [Code.Unavailable, Code.Aborted, Code.Canceled];
const TLS_FAULT = /certificate|altnames|wrong version number/i;

/** Reads what a transport threw on a call to `url`. */
export function errorFrom(cause: unknown, url: string): CaprouteError {
  const error = ConnectError.from(cause);
  const { code, rawMessage } = error;
  const [info] = error.findDetails(ErrorInfoSchema);
  if (info) return new CaprouteError(code, info.reason, rawMessage, info.metadata);

  const failed = (status: Code, reason: string, message: string): CaprouteError =>
    new CaprouteError(status, reason, message, { url }, { cause });
  if (code === Code.DeadlineExceeded) return failed(code, "NO_ANSWER", `${url} did not answer in time`);
  if (url.startsWith("https:") && TLS_FAULT.test(rawMessage))
    return failed(Code.Unavailable, "TLS_FAILED", `no TLS connection to ${url}; check the URL and ca: ${rawMessage}`);
  if (BROKEN_CONNECTION.includes(code) || hasSystemCause(error))
    return failed(Code.Unavailable, "CONNECTION_FAILED", `the connection to ${url} failed: ${rawMessage}`);
  return failed(code, "CALL_FAILED", `the call to ${url} failed: ${rawMessage}`);
}
