import type { MikroORM } from "@mikro-orm/postgresql";
import { escapeLiteral } from "pg";
import { migrationsList } from "../../migrations/index.js";
import type { Session, StatementResult } from "./database.js";

/** "caproute" in ASCII. */
const LOCK_KEY = "x'636170726f757465'::bigint";

/** A replica may wait for another's migration, and a migration may rewrite a large table. */
const MIGRATION_MS = 10 * 60_000;

// MikroORM's own table, so that its tools see what has run.
export const APPLIED = "select name from mikro_orm_migrations order by id";

const BEGIN = `
  begin isolation level read committed;
  set local idle_in_transaction_session_timeout = '60s';
  select pg_advisory_xact_lock(${LOCK_KEY});
  create table if not exists mikro_orm_migrations
    (id serial primary key, name varchar(255), executed_at timestamptz default current_timestamp);
  ${APPLIED}`;

async function requireUtf8(session: Session): Promise<void> {
  const [result] = await session.run("show server_encoding");
  const encoding = result?.rows[0]?.server_encoding;
  if (encoding !== "UTF8") {
    throw new Error(`its encoding is ${encoding}, and caproute needs UTF8; create it with ENCODING 'UTF8'`);
  }
}

/** What a database must be. One that is not is refused before any migration, which would stop the replicas on it. */
export type Expectation = "any" | "empty" | "as it is";

export async function requireNoData(session: Session): Promise<void> {
  const [found] = await session.run("select from namespace limit 1");
  if (found?.rows.length)
    throw new Error("it already holds caproute's data; create an empty database, and start no server on it first");
}

function appliedIn(results: readonly StatementResult[]): string[] {
  return results.at(-1)?.rows.map((row) => String(row.name)) ?? [];
}

/** Says so if the answer to `APPLIED` holds a migration that this build lacks. */
export function laterMigration(results: readonly StatementResult[]): string | undefined {
  const unknown = appliedIn(results).find((name) => !migrationsList.some((migration) => migration.name === name));
  if (unknown === undefined) return undefined;
  const remedy = "run the caproute version that wrote it, or a later one";
  return `it has the migration ${JSON.stringify(unknown)}, which this build does not know; ${remedy}`;
}

/**
 * Runs the pending migrations in one transaction, and answers with their names. MikroORM's migrator is not used: it
 * takes no lock, and needs a second connection beside its transaction, which the embedded database does not have.
 */
export async function migrate(orm: MikroORM, session: Session, expected: Expectation): Promise<string[]> {
  await requireUtf8(session);
  const results = await session.run(BEGIN, MIGRATION_MS);
  const later = laterMigration(results);
  if (later) throw new Error(later);
  const applied = appliedIn(results);
  if (expected === "as it is" && applied.length === 0)
    throw new Error("it holds none of caproute's data; check its name");
  if (expected === "empty" && applied.length > 0) await requireNoData(session);
  const pending = expected === "as it is" ? [] : migrationsList.filter(({ name }) => !applied.includes(name));
  for (const { name, class: Migration } of pending) {
    const migration = new Migration(orm.em.getDriver(), orm.config);
    await migration.up();
    for (const statement of migration.getQueries()) await session.run(String(statement), MIGRATION_MS);
    await session.run(`insert into mikro_orm_migrations (name) values (${escapeLiteral(name)})`);
  }
  await session.run("commit", MIGRATION_MS);
  return pending.map(({ name }) => name);
}
