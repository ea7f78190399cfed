import type { EntityManager } from "@mikro-orm/postgresql";
import type { Statements } from "./connection.js";
import type { Database, Lane, StatementResult } from "./database.js";
import type { Claim } from "./limiter.js";
import { sqlState } from "./sql.js";
import { databaseBusy } from "./unavailable.js";

/** Less than a connection's limit on silence, so that the server ends the statement and the connection stays good. */
const STATEMENT_SECONDS = 4;
/** For one transaction, since PgBouncer keeps no session settings. */
const LIMIT = `set local statement_timeout = '${STATEMENT_SECONDS}s'`;
const QUERY_CANCELLED = "57014";

type Run = (statements: Statements) => Promise<StatementResult[]>;

function explain(error: unknown): never {
  throw sqlState(error) === QUERY_CANCELLED ? databaseBusy(`took over ${STATEMENT_SECONDS}s to read`, error) : error;
}

/** MikroORM sends an entity manager's statements to the knex client of its transaction, so this poses as one. */
function sendingTo(run: Run, em: EntityManager): EntityManager {
  const client: unknown = Object.assign(Object.create(em.getKnex().client), {
    transacting: true,
    acquireConnection: async () => ({}),
    releaseConnection: async () => undefined,
    query: async (_: unknown, query: { sql: string }) => ({ ...query, response: (await run(query.sql)).at(-1) }),
  });
  em.setTransactionContext({ client });
  return em;
}

export function laneOf({ orm, embedded, shares, withSession }: Database, claim: Claim): Lane {
  const send: Run = (statements) =>
    shares.calls(claim, () => withSession((session) => session.run(statements))).catch(explain);
  const sendLimited: Run = async (own) =>
    (await send(typeof own === "string" ? `${LIMIT};\n${own}` : [{ text: LIMIT }, ...own])).slice(1);
  // PGlite has no timers with which to end a statement.
  const run = embedded ? send : sendLimited;
  return {
    embedded,
    run,
    query: async <Row>(text: string, values: readonly unknown[] = []) =>
      (await run([{ text, values }]))[0]?.rows as Row[],
    em: () => sendingTo(run, orm.em.fork()),
  };
}
