import type { IncomingMessage, ServerResponse } from "node:http";
import { ConnectError } from "@connectrpc/connect";
import { codeToHttpStatus, errorToJsonBytes } from "@connectrpc/connect/protocol-connect";
import type { Rejection } from "../../core/rejection.js";
import { ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";
import { toFailure } from "../shared/failure.js";

/** One entry of the HTTP port's table. The Host and Origin checks have passed, and a thrown rejection is answered. */
export interface Route {
  /** An exact path, or a prefix followed by `*`. Exact paths win, then the first prefix in the table. */
  readonly path: string;
  readonly methods: readonly string[];
  /** Its requests are signed, so they may call the server by any name, such as a tunnel's. */
  readonly anyHost?: true;
  handle(request: IncomingMessage, response: ServerResponse): void | Promise<void>;
}

export function createRouteTable(routes: readonly Route[]): (path: string) => Route | undefined {
  const exact = new Map(routes.map((route) => [route.path, route]));
  const prefixed = routes.filter((route) => route.path.endsWith("*"));
  return (path) => exact.get(path) ?? prefixed.find((route) => path.startsWith(route.path.slice(0, -1)));
}

export function toConnectError(rejection: Rejection): ConnectError {
  const { code, message, info } = toFailure(rejection);
  return new ConnectError(message, code, undefined, [{ desc: ErrorInfoSchema, value: info }]);
}

/** Answers with Connect's JSON error, so that the whole port has one shape of error. */
export function sendProblem(
  response: ServerResponse,
  error: ConnectError,
  status = codeToHttpStatus(error.code),
): void {
  if (status === 401) response.setHeader("www-authenticate", "Bearer");
  response.writeHead(status, { "content-type": "application/json" }).end(errorToJsonBytes(error, undefined));
}
