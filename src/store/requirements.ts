import type { Session } from "./database.js";
import { sqlState } from "./sql.js";

/** The oldest major version that the scenarios have been run on. */
const OLDEST_VERSION = 12;
const INSUFFICIENT_PRIVILEGE = "42501";

const FACTS = `select current_setting('server_version_num')::int / 10000 as major,
  current_setting('server_version') as version, current_setting('server_encoding') as encoding,
  quote_ident(current_user) as role, quote_ident(current_schema()) as schema,
  exists (select from pg_stat_activity where datname = current_database() and application_name like 'caproute%'
    and wait_event = 'SyncRep' and query_start < clock_timestamp() - interval '5 seconds') as "awaitsStandby"`;

interface ServerFacts {
  readonly major: number;
  readonly version: string;
  readonly encoding: string;
  /** Quoted for SQL, as is the schema. */
  readonly role: string;
  /** The first of the search path that the role may use, in which caproute keeps its tables. */
  readonly schema: string | null;
  readonly awaitsStandby: boolean;
}

export async function readFacts(session: Session): Promise<ServerFacts> {
  const [result] = await session.run(FACTS);
  return result?.rows[0] as unknown as ServerFacts;
}

/** Why caproute cannot run on a database, with the remedy. */
export function unmetRequirement(facts: ServerFacts): string | undefined {
  const { major, version, encoding, role, schema, awaitsStandby } = facts;
  if (major < OLDEST_VERSION)
    return `it is PostgreSQL ${version}, and caproute needs ${OLDEST_VERSION} or later; upgrade it`;
  if (encoding !== "UTF8")
    return `its encoding is ${encoding}, and caproute needs UTF8; create it with ENCODING 'UTF8'`;
  if (schema === null)
    return `the role ${role} may use no schema of its search_path; correct that, or have the database's owner run: GRANT USAGE, CREATE ON SCHEMA public TO ${role}`;
  // Otherwise a replica that is restarted again and again would leave one more waiting backend each time.
  if (awaitsStandby)
    return "its commits are waiting for a synchronous standby; bring that back, or change synchronous_standby_names";
  return undefined;
}

/** Adds the remedy to an error about missing rights. */
export function withRightsRemedy(error: unknown, { role, schema }: ServerFacts): unknown {
  if (sqlState(error) !== INSUFFICIENT_PRIVILEGE) return error;
  return new Error(
    `${(error as Error).message}; connect as the owner of caproute's tables, or before they exist have the database's owner run: GRANT USAGE, CREATE ON SCHEMA ${schema} TO ${role}`,
  );
}
