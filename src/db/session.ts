import type { Socket } from "node:net";
import type { MikroORM } from "@mikro-orm/postgresql";
import type { Client, QueryResult } from "pg";
import type { Session, StatementResult } from "./database.js";
import { asRejection, databaseUnavailable } from "./unavailable.js";

/** How long a server may stay silent over a statement, unless its sender says otherwise. */
const SILENCE_MS = 5_000;

/** A pg client, with the members that pg and knex leave out of their types. */
export type Connection = Client & {
  readonly readyForQuery: boolean;
  readonly connection: { readonly stream: Socket };
  __knex__disposed?: unknown;
};

interface Pool {
  acquireConnection(): Promise<Connection>;
  releaseConnection(connection: Connection): Promise<void>;
}

function discard(connection: Connection, cause: unknown): void {
  connection.__knex__disposed = cause;
  connection.connection.stream.destroy();
}

/**
 * Drops the connection when the server goes silent over any statement, the ORM's too. `statement_timeout` cannot do
 * this: it needs a server that is still there, and PgBouncer does not keep it.
 */
export function dropWhenSilent(connection: Connection): void {
  const socket = connection.connection.stream;
  socket.setTimeout(SILENCE_MS);
  socket.on("timeout", () => {
    const { bytesRead } = socket;
    // After a stall of this process, timers run before the answer that is already waiting has been read.
    setImmediate(() => {
      const waiting = !connection.readyForQuery || socket.writableEnded;
      if (waiting && socket.bytesRead === bytesRead) discard(connection, "the database went silent");
    });
  });
}

async function run(connection: Connection, statements: string, timeoutMs = SILENCE_MS): Promise<StatementResult[]> {
  const socket = connection.connection.stream;
  const unusual = timeoutMs !== SILENCE_MS;
  if (unusual) socket.setTimeout(timeoutMs);
  try {
    // Without parameters pg uses the simple protocol, which takes many statements and prepares nothing.
    const results: QueryResult | QueryResult[] = await connection.query(statements);
    return Array.isArray(results) ? results : [results];
  } catch (error) {
    const rejection = asRejection(error);
    if (rejection) discard(connection, error);
    throw rejection ?? error;
  } finally {
    if (unusual) socket.setTimeout(SILENCE_MS);
  }
}

/** Lends a raw connection of the ORM's pool. */
export async function withSession<T>(orm: MikroORM, work: (session: Session) => Promise<T>): Promise<T> {
  const pool: Pool = orm.em.getConnection().getKnex().client;
  const connection = await pool.acquireConnection().catch((error: unknown) => {
    throw databaseUnavailable(error);
  });
  try {
    return await work({ run: (statements, timeoutMs) => run(connection, statements, timeoutMs) });
  } catch (error) {
    if (!connection.__knex__disposed) await run(connection, "rollback").catch((cause) => discard(connection, cause));
    throw error;
  } finally {
    await pool.releaseConnection(connection);
  }
}
