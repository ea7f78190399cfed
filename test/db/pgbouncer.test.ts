import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startChild } from "../support/child.js";
import { freePort } from "../support/ports.js";
import { createDatabase } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";
import { requiresPostgres, requiresThat } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { open, rowsOf } from "./opened.js";

const program = findProgram("pgbouncer", ["/usr/sbin"]);

/** The URL of a new database behind a transaction-mode pool of one server connection. */
async function pooledDatabase(pgbouncer: string): Promise<string> {
  const { hostname, port, pathname, username, password } = new URL(await createDatabase());
  const listenPort = await freePort();
  const login = `user=${username}${password && ` password=${decodeURIComponent(password)}`}`;
  const file = join(scratchDirectory(), "pgbouncer.ini");
  const lines = [
    "[databases]",
    `pooled = host=${hostname} port=${port || 5432} dbname=${pathname.slice(1)} ${login}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${listenPort}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    "default_pool_size = 1",
  ];
  writeFileSync(file, lines.join("\n"));
  // PgBouncer refuses to run as root.
  const child = startChild(pgbouncer, [...(process.getuid?.() === 0 ? ["-u", "nobody"] : []), file]);
  onTestFinished(async () => void (await child.kill()));
  await child.waitFor(/process up/, "stderr");
  return `postgres://caproute@127.0.0.1:${listenPort}/pooled`;
}

test.runIf(requiresPostgres() && requiresThat(program !== undefined, "pgbouncer"))(
  "replicas migrate and work behind PgBouncer's transaction mode, and leave no lock on its connection",
  async () => {
    const url = await pooledDatabase(program as string);
    const [first, second] = await Promise.all([open({ url }), open({ url })]);
    await rowsOf(first, "begin; insert into replica values ('a', now()); commit");
    expect(await second.orm.em.fork().count("Replica")).toBe(1);
    const ownLocks = "select 1 from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()";
    expect(await rowsOf(second, ownLocks)).toEqual([]);
  },
);
