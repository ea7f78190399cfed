import type { Session } from "./database.js";

/** Holds a row for each migration that has run. */
export const MIGRATION_TABLE = "caproute_migration";

/** 0.1.0 kept its one migration in the table that all MikroORM applications share. */
const SHARED_TABLE = "mikro_orm_migrations";
const FIRST_MIGRATION = "0001-initial-94d6d3ad";
/** A replica of 0.1.0 stops, and quotes this, when it finds it in the shared table. */
const STOP_ROW = "caproute-0.2.0-or-later";

const TABLES = `select relname as name, quote_ident(nspname) as schema, nspname = current_schema() as own
  from pg_class c join pg_namespace n on n.oid = relnamespace
  where pg_table_is_visible(c.oid) and (relname = '${MIGRATION_TABLE}'
    or relname = '${SHARED_TABLE}' and has_table_privilege(c.oid, 'select')
      and exists (select from pg_attribute where attrelid = c.oid and attname = 'name'))`;

export async function appliedMigrations(session: Session): Promise<string[]> {
  const [result] = await session.run(`select name from ${MIGRATION_TABLE} order by name`);
  return result?.rows.map(({ name }) => String(name)) ?? [];
}

export async function recordMigration(session: Session, name: string): Promise<void> {
  await session.query(`insert into ${MIGRATION_TABLE} (name) values ($1)`, [name]);
}

async function holdsFirstMigration(session: Session): Promise<boolean> {
  const [result] = await session.run(`select from ${SHARED_TABLE} where name::text = '${FIRST_MIGRATION}'`);
  return Boolean(result?.rows.length);
}

/** Makes the table if it is missing, and takes a database over from 0.1.0. The caller holds the migrations' lock. */
export async function ensureMigrationTable(session: Session): Promise<void> {
  const [tables] = await session.run(TABLES);
  const [current, shared] = [MIGRATION_TABLE, SHARED_TABLE].map((name) =>
    tables?.rows.find((row) => row.name === name),
  );
  if (current?.own) return;
  const earlier = shared && (await holdsFirstMigration(session)) ? shared : undefined;
  // A schema that was added in front, such as one named after the role, would otherwise start an empty caproute.
  const hidden = earlier?.own ? undefined : (current ?? earlier);
  if (hidden)
    throw new Error(
      `caproute's tables are in the schema ${hidden.schema}, which is not the first of the search_path; set search_path to the one schema that you mean`,
    );
  await session.run(
    `create table ${MIGRATION_TABLE} (name text primary key, create_time timestamptz not null default now())`,
  );
  if (!earlier) return;
  await recordMigration(session, FIRST_MIGRATION);
  await session.run(`insert into ${SHARED_TABLE} (name) values ('${STOP_ROW}')`);
}
