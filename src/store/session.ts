import type { MikroORM } from "@mikro-orm/postgresql";
import type { Session, StatementResult } from "./database.js";
import type { ServerConnection } from "./postgres/connection.js";
import { asRejection, databaseUnavailable } from "./unavailable.js";

/** What a server's connection shares with the embedded database's, which is a plain pg client. */
type Connection = Pick<ServerConnection, "query" | "end" | "__knex__disposed">;

interface Pool {
  acquireConnection(): Promise<Connection>;
  releaseConnection(connection: Connection): Promise<void>;
}

function discard(connection: Connection, cause: unknown): void {
  connection.__knex__disposed = cause;
  connection.end();
}

async function run(connection: Connection, text: string, silenceMs?: number): Promise<StatementResult[]> {
  try {
    // Without parameters pg uses the simple protocol, which takes many statements and prepares nothing.
    const results = await connection.query({ text, silenceMs });
    return Array.isArray(results) ? results : [results];
  } catch (error) {
    const rejection = asRejection(error);
    if (rejection?.reason === "DATABASE_UNAVAILABLE") discard(connection, error);
    throw rejection ?? error;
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
