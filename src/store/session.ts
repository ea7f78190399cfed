import type { EntityManager, Knex, MikroORM } from "@mikro-orm/postgresql";
import type { Connection } from "./connection.js";
import type { Session } from "./database.js";
import { asRejection } from "./unavailable.js";

function rethrow(error: unknown): never {
  throw asRejection(error) ?? error;
}

function sessionOn(connection: Connection): Session {
  const run: Session["run"] = (statements, timeoutMs) => connection.send(statements, timeoutMs).catch(rethrow);
  return {
    run,
    ping: () => connection.ping(),
    query: async <Row>(text: string, values: readonly unknown[] = [], timeoutMs?: number) =>
      (await run([{ text, values }], timeoutMs))[0]?.rows as Row[],
  };
}

export async function withSession<T>(orm: MikroORM, work: (session: Session) => Promise<T>): Promise<T> {
  const pool: Knex.Client = orm.em.getConnection().getKnex().client;
  const connection: Connection = await pool.acquireConnection().catch(rethrow);
  try {
    return await work(sessionOn(connection));
  } catch (error) {
    await connection.rollBack();
    throw error;
  } finally {
    await pool.releaseConnection(connection);
  }
}

export function transactional<T>(orm: MikroORM, work: (em: EntityManager, session: Session) => Promise<T>): Promise<T> {
  return orm.em
    .transactional(async (em) => {
      // A transaction's client has one connection, which is its own.
      const { client } = em.getTransactionContext() as Knex.Transaction;
      return work(em, sessionOn(await client.acquireConnection()));
    })
    .catch(rethrow);
}
