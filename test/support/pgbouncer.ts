import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startChild } from "./child.js";
import { freePort } from "./ports.js";
import { findProgram } from "./programs.js";
import { requiresPostgres, requiresThat } from "./requires.js";
import { scratchDirectory } from "./scratch.js";

const program = findProgram("pgbouncer", ["/usr/sbin"]);

/** Whether `behindPgBouncer` will work. */
export function requiresPgBouncer(): boolean {
  return requiresPostgres() && requiresThat(program !== undefined, "pgbouncer");
}

/** Puts a transaction-mode pool of `size` server connections before a database. */
export async function behindPgBouncer(
  databaseUrl: string,
  size: number,
): Promise<{ url: string; close(): Promise<void> }> {
  if (program === undefined) throw new Error("pgbouncer was not found; guard the test with requiresPgBouncer()");
  const { hostname, port, pathname, username, password } = new URL(databaseUrl);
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
    `default_pool_size = ${size}`,
  ];
  writeFileSync(file, lines.join("\n"));
  // PgBouncer refuses to run as root.
  const child = startChild(program, [...(process.getuid?.() === 0 ? ["-u", "nobody"] : []), file]);
  await child.waitFor(/process up/, "stderr");
  return { url: `postgres://caproute@127.0.0.1:${listenPort}/pooled`, close: async () => void (await child.kill()) };
}
