import { Rejection } from "../core/rejection.js";
import { sqlState } from "./sql.js";

const DISK_FULL = "53100";

const OUTCOME_UNKNOWN = "08007";

// Connection failures, shutdowns, a full server, a refused login, a missing database, and a primary turned standby.
const AWAY_STATES = /^(08...|57P0.|53300|28...|3D000|25006|25P03)$/;

/** Gives an error of the connection itself a SQLSTATE, so that it counts as an outage however it is wrapped. */
export function connectionLost(cause: unknown): Error {
  const message = cause instanceof Error ? cause.message : String(cause);
  return Object.assign(new Error(message, cause instanceof Error ? { cause } : {}), { code: OUTCOME_UNKNOWN });
}

export function isConnectivity(error: unknown): boolean {
  const severity: unknown = Reflect.get(Object(error), "severity");
  // The server closes the connection after such an error.
  return severity === "FATAL" || severity === "PANIC" || AWAY_STATES.test(sqlState(error) ?? "");
}

export function databaseUnavailable(cause: unknown): Rejection {
  return new Rejection(
    "DATABASE_UNAVAILABLE",
    "the database is not answering; a write may still have committed, so retry with the same request_id",
    {},
    { cause },
  );
}

export function databaseBusy(problem: string, cause?: unknown): Rejection {
  const message = `the database ${problem}; ask for less at once, or retry after a pause with the same request_id`;
  return new Rejection("DATABASE_BUSY", message, {}, { cause });
}

export function databaseFull(cause: unknown): Rejection {
  const message = "the database's disk is full, so nothing can be written; retry once an operator has freed space";
  return new Rejection("DATABASE_FULL", message, {}, { cause });
}

export function isDiskFull(error: unknown): error is Rejection {
  return error instanceof Rejection && error.reason === "DATABASE_FULL";
}

/** The rejection that an error stands for: itself, DATABASE_UNAVAILABLE or DATABASE_FULL. Undefined for any other error. */
export function asRejection(error: unknown): Rejection | undefined {
  if (error instanceof Rejection) return error;
  if (isConnectivity(error)) return databaseUnavailable(error);
  return sqlState(error) === DISK_FULL ? databaseFull(error) : undefined;
}
