import type { EntityManager, MikroORM } from "@mikro-orm/postgresql";
import type { Disk } from "./disk.js";
import type { Shares } from "./shares.js";

export interface Statement {
  readonly text: string;
  /** For `$1` and so on. */
  readonly values?: readonly unknown[];
  /** It makes a transaction's settings by itself and is right at any isolation level, so it can be sent alone. */
  readonly selfContained?: boolean;
}

/** What one SQL statement answered. */
export interface StatementResult {
  readonly command: string;
  readonly rows: readonly Record<string, unknown>[];
}

export const BEGIN: Statement = { text: "begin isolation level read committed" };
export const COMMIT: Statement = { text: "commit" };

/** One connection, held by one piece of work. */
export interface Session {
  /**
   * Sends statements in one round trip, as one text or as a list with their values, and answers with a result for each.
   * A lost connection, or no answer within `timeoutMs`, is a DATABASE_UNAVAILABLE rejection and discards the
   * connection. A full disk is a DATABASE_FULL rejection. Any other error that the server reports about a statement is
   * thrown as it is, with its SQLSTATE in `code`.
   */
  run(statements: string | readonly Statement[], timeoutMs?: number): Promise<StatementResult[]>;
  /** Runs one statement, and answers with its rows. */
  query<Row = Record<string, unknown>>(text: string, values?: readonly unknown[], timeoutMs?: number): Promise<Row[]>;
  /** Shows the server that this process is alive, if a transaction is open and no statement is out. */
  ping(): void;
}

export interface SqlLane {
  readonly embedded: boolean;
  query<Row = Record<string, unknown>>(text: string, values?: readonly unknown[]): Promise<Row[]>;
}

/** The way to the database for one claimant. Each statement waits its turn for a connection, and has a time limit. */
export interface Lane extends SqlLane {
  /** An entity manager with an identity map of its own. It cannot begin a transaction. */
  em(): EntityManager;
  /** Runs statements in one round trip and one transaction. */
  run(statements: readonly Statement[]): Promise<StatementResult[]>;
}

/** A migrated PostgreSQL database, real or embedded. */
export interface Database extends Pick<Session, "query"> {
  readonly orm: MikroORM;
  /** An embedded database has one connection: never ask for a second while holding one. */
  readonly embedded: boolean;
  readonly disk: Disk;
  /** All but commits, the beat and checks of tokens take a place in one of these first. */
  readonly shares: Shares;
  /** Lends a connection of the ORM's pool. If `work` throws, any open transaction is rolled back. */
  withSession<T>(work: (session: Session) => Promise<T>): Promise<T>;
  /** A transaction of the ORM, with a session on the same connection. */
  transactional<T>(work: (em: EntityManager, session: Session) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}
