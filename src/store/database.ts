import type { MikroORM } from "@mikro-orm/postgresql";
import type { Disk } from "./disk.js";

/** What one SQL statement answered. */
export interface StatementResult {
  /** The command tag. A `COMMIT` after an error answers `ROLLBACK`, without failing. */
  readonly command: string;
  readonly rows: readonly Record<string, unknown>[];
}

/** One connection, held by one piece of work. */
export interface Session {
  /**
   * Sends any number of statements in one round trip, and answers with a result for each.
   * A lost connection, or no answer within `timeoutMs`, is a DATABASE_UNAVAILABLE rejection and discards the
   * connection. A full disk is a DATABASE_FULL rejection. Any other error that the server reports about a statement is
   * thrown as it is, with its SQLSTATE in `code`.
   */
  run(statements: string, timeoutMs?: number): Promise<StatementResult[]>;
}

/** A migrated PostgreSQL database, real or embedded. */
export interface Database {
  readonly orm: MikroORM;
  /** An embedded database has one connection: never ask for a second while holding one. */
  readonly embedded: boolean;
  readonly disk: Disk;
  /** Lends a connection of the ORM's pool. If `work` throws, any open transaction is rolled back. */
  withSession<T>(work: (session: Session) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}
