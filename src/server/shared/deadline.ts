import type { IncomingHttpHeaders } from "node:http";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const GRPC_UNIT_MS: Readonly<Record<string, number>> = { H: 3_600_000, M: 60_000, S: 1_000 };

/**
 * Both RPC libraries put a call's deadline in one timer, which overflows at 24.8 days and ends the call early.
 * A deadline that far off is left to the client, which cancels the call when it comes.
 */
export function dropDistantDeadline(headers: IncomingHttpHeaders): void {
  if (Number(headers["connect-timeout-ms"]) > LONGEST_TIMER_MS) delete headers["connect-timeout-ms"];
  const [, count, unit = ""] = /^(\d+)([HMS])$/.exec(String(headers["grpc-timeout"])) ?? [];
  if (Number(count) * (GRPC_UNIT_MS[unit] ?? 0) > LONGEST_TIMER_MS) delete headers["grpc-timeout"];
}
