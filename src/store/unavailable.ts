import { Rejection } from "../core/rejection.js";
import { sqlState } from "./sql.js";

const DISK_FULL = "53100";

const NETWORK_CODES = /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN)$/;

// Connection failures, shutdowns, a full server, a refused login, a missing database, and a primary turned standby.
const AWAY_STATES = /^(08...|57P0.|53300|28...|3D000|25006|25P03)$/;

// pg, knex and its pool give these no code. MikroORM puts the SQL, and so users' text, in front: match only the end.
const UNCODED_ENDINGS = [
  "Connection terminated",
  "Connection terminated unexpectedly",
  "Connection ended unexpectedly",
  "is not queryable",
  "timeout expired",
  "Unable to acquire a connection",
  "Are you missing a .transacting(trx) call?",
];

function isConnectivity(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code, severity, syscall } = error as { code?: unknown; severity?: unknown; syscall?: unknown };
  if (severity === "FATAL" || severity === "PANIC" || syscall === "connect") return true;
  if (typeof code !== "string") return UNCODED_ENDINGS.some((ending) => error.message.endsWith(ending));
  // PgBouncer reports a lost server as a protocol violation. PostgreSQL says the same of a NUL in a statement.
  if (code === "08P01") return !error.message.endsWith("invalid message format");
  return NETWORK_CODES.test(code) || AWAY_STATES.test(code);
}

export function databaseUnavailable(cause: unknown): Rejection {
  return new Rejection(
    "DATABASE_UNAVAILABLE",
    "the database is not answering; a write may still have committed, so retry with the same request_id",
    {},
    { cause },
  );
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
