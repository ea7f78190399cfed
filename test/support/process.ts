import { join, resolve } from "node:path";
import { type Child, type Exit, startChild } from "./child.js";
import { bundled, ROOT } from "./paths.js";
import { hasPostgres } from "./postgres.js";
import { scratchRoot } from "./scratch.js";
import { migratedDatabase, migratedDataDir } from "./templates.js";
import { runWarm } from "./warm-cli.js";

export { ROOT };
/** The built program, bundled in a test run. `cliOf(ROOT)` is the one that is shipped. */
export const CLI: string = bundled("dist/src/cli/main.js");

const BANNER = /^caproute is serving: HTTP (\S+), gRPC (\S+):(\d+)\n/m;
const PATIENCE_MS = 90_000;
/** The commands that take over their process: its signals, its log or its end. */
const OWN_PROCESS = ["serve", "demo", "database", "bridge"];

export interface CliOptions {
  /** Added to the environment, from which the user's own `CAPROUTE_*` and `OTEL_*` settings are removed. */
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  /** Options of Node itself, such as `--cpu-prof`. */
  readonly nodeArgs?: readonly string[];
  /** The program of another build. */
  readonly cli?: string;
}

export interface ServerProcessOptions extends CliOptions {
  /** With neither this nor `dataDir`: a new PostgreSQL database if the run has one, else a new embedded one. */
  readonly databaseUrl?: string;
  readonly dataDir?: string;
  readonly httpPort?: number;
  readonly grpcPort?: number;
  /** More options of `caproute serve`. */
  readonly args?: readonly string[];
}

export interface ServerProcess extends Child {
  readonly url: string;
  readonly httpPort: number;
  readonly grpcPort: number;
  /** Pass this to `startServerProcess` for a replica or a restart. */
  readonly storage: { readonly databaseUrl: string } | { readonly dataDir: string };
}

export function cliOf(checkout: string): string {
  return resolve(checkout, "dist/src/cli/main.js");
}

function environmentWith(env: CliOptions["env"]): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CAPROUTE|OTEL)_/.test(name));
  // The user's own logins are there.
  return { ...Object.fromEntries(inherited), XDG_CONFIG_HOME: join(scratchRoot(), "no-config"), ...env };
}

/** Starts the built CLI in a process of its own, and leaves it running. */
export function startCli(args: readonly string[], { env, cwd, nodeArgs = [], cli = CLI }: CliOptions = {}): Child {
  return startChild(process.execPath, [...nodeArgs, cli, ...args], { cwd, env: environmentWith(env) });
}

/**
 * Runs the built CLI to its end. A failure is a result, not an exception. A client command shares its process with
 * earlier ones; use `startCli` for signals, pipes and whatever else is about the process.
 */
export function runCli(args: readonly string[], options: CliOptions & { readonly input?: string } = {}): Promise<Exit> {
  const { env = {}, cwd = process.cwd(), input = "", cli, nodeArgs } = options;
  const setsUpNode = nodeArgs || Object.keys(env).some((name) => name.startsWith("NODE_"));
  if (!cli && !setsUpNode && !args.some((word) => OWN_PROCESS.includes(word))) {
    return runWarm({ cli: CLI, args, env: environmentWith(env), cwd, input }, PATIENCE_MS);
  }
  const child = startCli(args, options);
  child.process.stdin?.end(input);
  return killIfOverdue(child, child.exited);
}

/** Starts `caproute serve` on loopback, and waits until it serves. */
export async function startServerProcess(options: ServerProcessOptions = {}): Promise<ServerProcess> {
  const storage = await storageFor(options);
  const child = startCli(
    [
      "serve",
      ...["--http-port", String(options.httpPort ?? 0), "--grpc-port", String(options.grpcPort ?? 0)],
      ...("databaseUrl" in storage ? ["--database-url", storage.databaseUrl] : ["--data-dir", storage.dataDir]),
      ...(options.args ?? []),
    ],
    options,
  );
  const [, url = "", , grpcPort] = await killIfOverdue(child, child.waitFor(BANNER));
  return { ...child, url, httpPort: Number(new URL(url).port), grpcPort: Number(grpcPort), storage };
}

async function storageFor({ databaseUrl, dataDir }: ServerProcessOptions): Promise<ServerProcess["storage"]> {
  if (databaseUrl !== undefined) return { databaseUrl };
  if (dataDir !== undefined) return { dataDir };
  return hasPostgres() ? { databaseUrl: await migratedDatabase() } : { dataDir: await migratedDataDir() };
}

function killIfOverdue<T>(child: Child, awaited: Promise<T>): Promise<T> {
  const timer = setTimeout(() => void child.kill(), PATIENCE_MS);
  return awaited.finally(() => clearTimeout(timer));
}
