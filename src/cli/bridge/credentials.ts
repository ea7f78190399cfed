import { type Command, InvalidArgumentError } from "commander";
import { collect, parseName } from "../shared/arguments.js";

export interface CredentialFlags {
  readonly bearerEnv?: string;
  readonly headerEnv?: readonly string[];
  readonly trustOrigin?: readonly string[];
}

/** An outside server's address, and what the bridge proves itself with. */
export interface Target {
  readonly url: URL;
  readonly hasHeaders: boolean;
  /** Whether the operator named its origin. */
  trusts(url: URL): boolean;
  /** None for an origin that is not trusted. */
  headersFor(url: URL): Readonly<Record<string, string>>;
  /** Servers quote a credential that they refuse. */
  redact(text: string): string;
}

const HEADER_AND_VARIABLE = /^([\w!#$%&'*+.^`|~-]+)=([A-Za-z_]\w*)$/;
const SHORTEST_SECRET = 8;

export function isUrl(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

export function httpUrlOf(text: string): URL {
  if (!isUrl(text) || !URL.canParse(text))
    throw new Error(`"${text}" is not an HTTP address; write it like http://127.0.0.1:9000`);
  const url = new URL(text);
  if (url.username || url.password) throw new Error("the URL must not hold a user or password; use --header-env");
  return url;
}

function collectOrigin(text: string, earlier?: readonly string[]): string[] {
  if (!isUrl(text) || !URL.canParse(text)) throw new InvalidArgumentError("Write it like https://agent.example:50051.");
  return collect(new URL(text).origin, earlier);
}

export function addCredentialOptions(command: Command, protocol: "a2a" | "mcp"): Command {
  command
    .option("--bearer-env <variable>", "send this environment variable to the URL as a Bearer token", parseName)
    .option("--header-env <header=variable>", "send this environment variable as that header (repeatable)", collect);
  if (protocol === "mcp") return command;
  return command.option(
    "--trust-origin <url>",
    "another origin that may get those headers (repeatable)",
    collectOrigin,
  );
}

// These messages quote nothing that could be the secret itself, given by mistake in place of its variable's name.
function secretIn(variable: string, flag: string): string {
  const value = process.env[variable]?.trim();
  const named = /^[A-Z_][A-Z\d_]*$/.test(variable) ? `${variable}, which` : "a variable that";
  if (!value) throw new Error(`${flag} names ${named} is empty or not set; give the name of one that holds the value`);
  if (!/^[\x20-\x7e]+$/.test(value))
    throw new Error(`${flag} names ${named} holds a character that HTTP does not allow`);
  return value;
}

export function targetOf(address: string, { bearerEnv, headerEnv = [], trustOrigin = [] }: CredentialFlags): Target {
  const url = httpUrlOf(address);
  const headers = new Map<string, string>();
  if (bearerEnv) headers.set("authorization", `Bearer ${secretIn(bearerEnv, "--bearer-env").replace(/^Bearer /i, "")}`);
  for (const pair of headerEnv) {
    const [, name, variable] = HEADER_AND_VARIABLE.exec(pair) ?? [];
    if (!name || !variable) throw new Error("--header-env takes HEADER=VARIABLE, such as X-Api-Key=SEARCH_KEY");
    if (headers.has(name.toLowerCase())) throw new Error(`the header ${name} is given twice; keep one`);
    headers.set(name.toLowerCase(), secretIn(variable, "--header-env"));
  }
  const secrets = [...headers.values(), ...url.searchParams.values()]
    .map((value) => value.replace(/^(Bearer|Basic|Token) /i, ""))
    .filter(({ length }) => length >= SHORTEST_SECRET);
  const trusts = ({ origin }: URL): boolean => origin === url.origin || trustOrigin.includes(origin);
  return {
    url,
    trusts,
    hasHeaders: headers.size > 0,
    headersFor: (to) => (trusts(to) ? Object.fromEntries(headers) : {}),
    redact: (text) => secrets.reduce((shown, secret) => shown.replaceAll(secret, "[redacted]"), text),
  };
}
