import { Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_LIMITS, LEAST_LIMITS, type Limits } from "../core/limits.js";
import type { ServeSettings } from "../server/run.js";

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];
const LIMIT_NAMES = Object.keys(DEFAULT_LIMITS) as (keyof Limits)[];

interface ServeFlags extends Limits, Omit<ServeSettings, "limits" | "corsOrigins" | "starter"> {
  readonly corsOrigin?: string[];
  readonly starter?: boolean;
}

const variableOf = (flags: string): string =>
  `CAPROUTE_${flags.slice(2).replace(/ .*/, "").replaceAll("-", "_").toUpperCase()}`;

function setting(flags: string, description: string): Option {
  return new Option(flags, description).env(variableOf(flags));
}

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** An empty host would mean every interface, and an empty directory the current one. */
function nonEmpty(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && url.href === `${url.origin}/` && !text.includes("*")) return url.origin;
  throw new InvalidArgumentError("Give an origin such as https://app.example.com, with no path or wildcard.");
}

function addOrigins(text: string, earlier: string[] = []): string[] {
  const entries = text.split(",").map((entry) => entry.trim());
  return [...earlier, ...entries.filter((entry) => entry !== "").map(parseOrigin)];
}

function limitSetting(name: keyof Limits): Option {
  const least: Partial<Limits> = LEAST_LIMITS;
  const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return setting(`--${words.replaceAll(" ", "-")} <n>`, `limit on ${words}`)
    .argParser(wholeNumber(least[name] ?? 1, 2 ** 31 - 1))
    .default(DEFAULT_LIMITS[name])
    .helpGroup("Limits:");
}

/** Commander takes any value of a switch's variable as "on", even `false`. */
function starterFromEnvironment(): boolean {
  const value = process.env.CAPROUTE_STARTER?.toLowerCase() ?? "";
  if (["1", "true"].includes(value)) return true;
  if (["", "0", "false"].includes(value)) return false;
  throw new Error(`CAPROUTE_STARTER is ${JSON.stringify(value)}; set it to true or false`);
}

/** The flags' two ways to name a database: one given on the command line beats the other in the environment. */
function chooseDatabaseUrl(command: Command, { databaseUrl }: ServeFlags): string | undefined {
  if (command.getOptionValueSource("dataDir") !== "cli") return databaseUrl;
  if (command.getOptionValueSource("databaseUrl") !== "cli") return undefined;
  throw new Error("--database-url and --data-dir name two databases; give only one");
}

async function serve(flags: ServeFlags, command: Command): Promise<void> {
  const settings: ServeSettings = {
    ...flags,
    databaseUrl: chooseDatabaseUrl(command, flags),
    corsOrigins: flags.corsOrigin ?? [],
    starter: flags.starter ?? starterFromEnvironment(),
    limits: Object.fromEntries(LIMIT_NAMES.map((name) => [name, flags[name]])) as Limits,
  };
  // Loaded here, so that the client commands do not pay for the server's libraries.
  const { runServer } = await import("../server/run.js");
  await runServer(settings);
}

export function serveCommand(): Command {
  const port = wholeNumber(0, 65_535);
  const options = [
    setting("--host <host>", "address to listen on").argParser(nonEmpty).default("127.0.0.1"),
    setting("--grpc-port <port>", "port for gRPC; 0 takes any").argParser(port).default(50_051),
    setting("--http-port <port>", "port for Connect, gRPC-Web and probes; 0 takes any").argParser(port).default(8_080),
    setting("--database-url <url>", "PostgreSQL URL; without one the database is embedded"),
    setting("--data-dir <path>", "directory of the embedded database").argParser(nonEmpty).default(".caproute"),
    setting("--auth <mode>", "how callers are identified; none is the default on loopback").choices(["none", "token"]),
    setting("--cors-origin <origin>", "let this origin's pages call; repeat it, or use commas").argParser(addOrigins),
    new Option("--starter", "give a new database two agents that take anything (env: CAPROUTE_STARTER)"),
    setting("--log-level <level>", "least level of the JSON log on stderr").choices(LOG_LEVELS).default("info"),
    ...LIMIT_NAMES.map(limitSetting),
  ];
  const command = new Command("serve").description("run a server").action(serve);
  for (const option of options) command.addOption(option);
  return command;
}
