import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import pg from "pg";
import { type Child, startChild } from "./child.js";
import { freePort } from "./ports.js";
import { findProgram } from "./programs.js";
import { databaseRoot } from "./scratch.js";

/** A throwaway cluster on loopback. It keeps its port and its data across stops. */
export interface Postgres {
  /** The URL of its `postgres` database. */
  readonly url: string;
  readonly port: number;
  createDatabase(): Promise<string>;
  start(): Promise<void>;
  /** `immediate` is a crash: the next start recovers from the write-ahead log. */
  stop(mode?: StopMode): Promise<void>;
  restart(mode?: StopMode): Promise<void>;
  /** Stops it and deletes its data. */
  close(): Promise<void>;
}

export type StopMode = "fast" | "immediate";

export interface PostgresOptions {
  /** Off by default. Only a power cut tells the difference, apart from speed. */
  readonly fsync?: boolean;
  /** More lines of postgresql.conf. */
  readonly settings?: Readonly<Record<string, string>>;
}

const VERSIONED_INSTALLS = [
  "/usr/lib/postgresql",
  "/usr",
  "/opt/homebrew/opt",
  "/usr/local/opt",
  "/Applications/Postgres.app/Contents/Versions",
];

/** The directory of PostgreSQL's server programs, if the machine has them. */
export function findPostgres(): string | undefined {
  const configured = spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim() ?? "";
  const installed = VERSIONED_INSTALLS.filter((parent) => existsSync(parent)).flatMap((parent) =>
    readdirSync(parent)
      .filter((name) => /^(postgresql@?|pgsql-|\d)/.test(name))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(parent, name, "bin")),
  );
  const initdb = findProgram("initdb", [configured, ...installed, "/usr/local/pgsql/bin"]);
  const directory = initdb && dirname(realpathSync(initdb));
  return directory && existsSync(join(directory, "postgres")) ? directory : undefined;
}

export async function startPostgres({ fsync = false, settings = {} }: PostgresOptions = {}): Promise<Postgres> {
  const programs = findPostgres();
  if (programs === undefined)
    throw new Error("PostgreSQL's initdb was not found; install PostgreSQL or put it on PATH");
  const directory = mkdtempSync(join(databaseRoot(), "caproute-postgres-"));
  const owner = unprivilegedUser();
  if (owner) chownSync(directory, owner.uid, owner.gid);
  const options = { ...owner, cwd: directory, env: { ...process.env, LC_ALL: "C" } };

  const initArgs = ["-D", directory, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  const init = await startChild(join(programs, "initdb"), initArgs, options).exited;
  if (init.code !== 0) {
    rmSync(directory, { recursive: true, force: true });
    throw new Error(`initdb failed: ${init.stderr}`);
  }

  const port = await freePort();
  const args = Object.entries({
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    max_connections: 300,
    fsync: fsync ? "on" : "off",
    ...settings,
  }).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  let server: Child | undefined;

  async function start(): Promise<void> {
    server ??= startChild(`${programs}/postgres`, ["-D", directory, ...args], { ...options, orphanSignal: "QUIT" });
    await server.waitFor(/ready to accept connections/, "stderr");
  }
  async function stop(mode: StopMode = "fast"): Promise<void> {
    await server?.kill(mode === "fast" ? "SIGINT" : "SIGQUIT");
    server = undefined;
  }
  async function restart(mode?: StopMode): Promise<void> {
    await stop(mode);
    await start();
  }
  async function close(): Promise<void> {
    await stop("immediate");
    rmSync(directory, { recursive: true, force: true });
  }

  await start().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return { url, port, start, stop, restart, close, createDatabase: () => createDatabase(url) };
}

// PostgreSQL refuses to run as root.
function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(spawnSync("id", [flag, "nobody"], { encoding: "utf8" }).stdout) || 65534;
  return { uid: id("-u"), gid: id("-g") };
}

/** Whether this test run has a real PostgreSQL. */
export function hasPostgres(): boolean {
  return Boolean(process.env.TEST_POSTGRES_URL);
}

/** The start of every database name of this run, by which they are dropped at its end. */
export function databasePrefix(): string {
  return `caproute_test_${process.env.TEST_RUN_ID ?? process.pid}_`;
}

/** The URL of a new, empty database, by default in the cluster of this test run. */
export async function createDatabase(
  clusterUrl: string | undefined = process.env.TEST_POSTGRES_URL,
  template = "template0",
): Promise<string> {
  if (!clusterUrl) throw new Error("this run has no PostgreSQL; guard the test with requiresPostgres()");
  const name = databasePrefix() + randomBytes(6).toString("hex");
  await query(clusterUrl, `create database ${name} template ${template} encoding 'UTF8'`);
  const url = new URL(clusterUrl);
  url.pathname = name;
  return url.href;
}

/** Runs one statement on a connection of its own. */
export async function query<Row extends pg.QueryResultRow>(
  url: string,
  statement: string,
  values: unknown[] = [],
): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(statement, values)).rows;
  } finally {
    await client.end();
  }
}
