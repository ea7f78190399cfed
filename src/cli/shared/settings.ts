// The options of the commands that run on the server's side, each of which is also a variable.
import { type Command, InvalidArgumentError, Option } from "commander";

export interface DatabaseFlags {
  readonly databaseUrl?: string | undefined;
  readonly dataDir: string;
}

export function setting(flags: string, description: string): Option {
  const variable = `CAPROUTE_${flags.slice(2).replace(/ .*/, "").replaceAll("-", "_").toUpperCase()}`;
  return new Option(flags, description).env(variable);
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** An empty host would mean every interface, and an empty directory the current one. */
export function nonEmpty(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

export function databaseUrlSetting(
  description = "PostgreSQL URL; prefer the variable, which keeps the password out of the process list (default: an embedded database)",
): Option {
  return setting("--database-url <url>", description);
}

export function dataDirSetting(): Option {
  return setting("--data-dir <path>", "directory of the embedded database").argParser(nonEmpty).default(".caproute");
}

/** The flags' two ways to name a database: one given on the command line beats the other in the environment. */
export function chooseDatabaseUrl(command: Command, { databaseUrl }: DatabaseFlags): string | undefined {
  if (command.getOptionValueSource("dataDir") !== "cli") return databaseUrl;
  if (command.getOptionValueSource("databaseUrl") !== "cli") return undefined;
  throw new Error("--database-url and --data-dir name two databases; give only one");
}
