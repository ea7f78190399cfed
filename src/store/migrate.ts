import type { MikroORM } from "@mikro-orm/postgresql";
import type { Logger } from "pino";
import { migrationsList } from "../../migrations/index.js";
import type { Session } from "./database.js";
import { appliedMigrations, ensureMigrationTable, recordMigration } from "./migration-table.js";
import { readFacts, unmetRequirement, withRightsRemedy } from "./requirements.js";
import { installFunctions } from "./turns/functions.js";

/** "caproute" in ASCII. */
const LOCK_KEY = "x'636170726f757465'::bigint";

/** A replica may wait for another's migration, and a migration may rewrite a large table. */
const MIGRATION_MS = 10 * 60_000;

const BEGIN = `
  begin isolation level read committed;
  set local idle_in_transaction_session_timeout = '60s';
  set local statement_timeout = 0;
  set local lock_timeout = 0;
  select pg_advisory_xact_lock(${LOCK_KEY})`;

/** What a database must be. One that is not is refused before any migration, which would stop the replicas on it. */
export type Expectation = "any" | "empty";

export async function requireNoData(session: Session): Promise<void> {
  const [found] = await session.run("select from namespace limit 1");
  if (found?.rows.length)
    throw new Error("it already holds caproute's data; create an empty database, and start no server on it first");
}

/** Says so if one of the applied migrations is one that this build lacks. */
export function laterMigration(applied: readonly string[]): string | undefined {
  const unknown = applied.find((name) => !migrationsList.some((migration) => migration.name === name));
  if (unknown === undefined) return undefined;
  const remedy = "run the caproute version that wrote it, or a later one";
  return `it has the migration ${JSON.stringify(unknown)}, which this build does not know; ${remedy}`;
}

/**
 * Earlier replicas may still be writing. Migrations that locked each table as they came to it would deadlock with them,
 * and lose all their work. Here a deadlock costs only another try. Turns begin with `namespace`, so this does too.
 */
function lockEveryTable(orm: MikroORM): string {
  const names = Object.values(orm.getMetadata().getAll()).map(({ tableName }) => `'"${tableName}"'`);
  return `do $$ begin
    for attempt in 1..100 loop begin
      execute (select 'lock table namespace, ' || string_agg(to_regclass(name)::text, ', ') from unnest(array[${names}]) name);
      return;
    exception when deadlock_detected then null;
    end; end loop;
  end $$`;
}

async function runPending(orm: MikroORM, session: Session, expected: Expectation, log?: Logger): Promise<string[]> {
  await session.run(BEGIN, MIGRATION_MS);
  await ensureMigrationTable(session);
  const applied = await appliedMigrations(session);
  const later = laterMigration(applied);
  if (later) throw new Error(later);
  if (expected === "empty" && applied.length > 0) await requireNoData(session);
  const pending = migrationsList.filter(({ name }) => !applied.includes(name));
  if (pending.length > 0) log?.info({ steps: pending.length }, "migrating the database");
  if (applied.length > 0 && pending.length > 0) await session.run(lockEveryTable(orm), MIGRATION_MS);
  for (const { name, class: Migration } of pending) {
    const migration = new Migration(orm.em.getDriver(), orm.config);
    await migration.up();
    for (const statement of migration.getQueries()) await session.run(String(statement), MIGRATION_MS);
    await recordMigration(session, name);
  }
  await installFunctions(orm, session);
  await session.run("commit", MIGRATION_MS);
  return pending.map(({ name }) => name);
}

/**
 * Runs the pending migrations in one transaction, and answers with their names. MikroORM's migrator is not used: it
 * takes no lock, and needs a second connection beside its transaction, which the embedded database does not have.
 */
export async function migrate(orm: MikroORM, session: Session, expected: Expectation, log?: Logger): Promise<string[]> {
  const facts = await readFacts(session);
  const unmet = unmetRequirement(facts);
  if (unmet) throw new Error(unmet);
  return runPending(orm, session, expected, log).catch((error: unknown) => {
    throw withRightsRemedy(error, facts);
  });
}
