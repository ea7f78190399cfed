// A function keeps its plans behind any PgBouncer, and takes its values as parameters.
import { hash } from "node:crypto";
import type { MikroORM } from "@mikro-orm/postgresql";
import type { Session } from "../database.js";
import { commitFunction } from "./commit-function.js";
import { LOCK_TIMEOUT_MS } from "./holders.js";
import { readFunction } from "./read-function.js";

/** Every statement of a turn probes an index. A plan made on an empty table would scan it, and would stay. */
const SETTINGS = `set enable_seqscan = off set enable_bitmapscan = off set enable_hashjoin = off set enable_mergejoin = off
  set jit = off set plan_cache_mode = force_generic_plan set lock_timeout = ${LOCK_TIMEOUT_MS}`;

const INSTALLED = `select obj_description(oid, 'pg_proc') as digest from pg_proc
  where proname = $1 and pronamespace = (select oid from pg_namespace where nspname = current_schema())`;

/** Makes the functions what this build's entities call for. The caller holds the migrations' lock. */
export async function installFunctions(orm: MikroORM, session: Session): Promise<void> {
  for (const [name, definition] of Object.entries({ caproute_commit: commitFunction, caproute_read: readFunction })) {
    const text = `create function ${name} ${definition(orm)} language plpgsql ${SETTINGS}`;
    const digest = hash("sha256", text);
    const [installed] = await session.query(INSTALLED, [name]);
    if (installed?.digest === digest) continue;
    await session.run(
      `${installed ? `drop function ${name};` : ""} ${text}; comment on function ${name} is '${digest}'`,
    );
  }
}
