import { Command, InvalidArgumentError, Option } from "commander";
import type { Limits } from "../core/limits.js";
import type { ServeSettings } from "../replica/run.js";
import { logServing, printBanner, printWelcome } from "./banner.js";
import { limitSettings, limitsIn } from "./limit-settings.js";
import type { LogFormat } from "./server-log.js";
import { examples } from "./shared/arguments.js";
import { startProgress } from "./shared/progress.js";
import {
  chooseDatabaseUrl,
  databaseUrlSetting,
  dataDirSetting,
  nonEmpty,
  setting,
  wholeNumber,
} from "./shared/settings.js";

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];

interface ServeFlags extends Limits, Omit<ServeSettings, "limits" | "corsOrigins" | "allowedHosts" | "starter"> {
  readonly corsOrigin?: string[];
  readonly allowedHost?: string[];
  readonly starter?: boolean;
  readonly logLevel: string;
  readonly logFormat?: LogFormat;
}

function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && url.href === `${url.origin}/` && !text.includes("*")) return url.origin;
  throw new InvalidArgumentError("Give an origin such as https://app.example.com, with no path or wildcard.");
}

function parsePublicUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname)
    return url.href.replace(/\/$/, "");
  throw new InvalidArgumentError("Give a URL such as https://caproute.example.com, with no user, query or fragment.");
}

function parseHostName(text: string): string {
  if (/^[\w.-]+$/.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError("Give a name such as caproute.example.com, with no scheme, port or wildcard.");
}

function onlyIssuer(text: string, earlier?: string): string {
  if (earlier === undefined) return nonEmpty(text);
  throw new InvalidArgumentError("Give it once, and list several issuers in --oidc-file.");
}

function listOf(parse: (entry: string) => string): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => {
    const entries = text.split(",").map((entry) => entry.trim());
    return [...earlier, ...entries.filter((entry) => entry !== "").map(parse)];
  };
}

/** Commander takes any value of a switch's variable as "on", even `false`. */
function switchFromEnvironment(variable: string): boolean {
  const value = process.env[variable]?.toLowerCase() ?? "";
  if (["1", "true"].includes(value)) return true;
  if (["", "0", "false"].includes(value)) return false;
  throw new Error(`${variable} is ${JSON.stringify(value)}; set it to true or false`);
}

async function run(settings: ServeSettings, { logLevel, logFormat }: ServeFlags): Promise<void> {
  const { stdout, stderr } = process;
  const format = logFormat ?? (stderr.isTTY ? "text" : "json");
  const progress = format === "text" ? startProgress("Starting the server", 0) : undefined;
  try {
    // Loaded here, so that the client commands do not pay for the server's libraries.
    const [{ runServer }, { createLog }] = await Promise.all([import("../replica/run.js"), import("./server-log.js")]);
    const log = createLog(logLevel, format);
    await runServer(settings, log, (serving) => {
      progress?.stop();
      const isForPerson = format === "text" && stdout.isTTY;
      // Where the log and the banner share a screen, they would say the same twice.
      if (!(isForPerson && stderr.isTTY) || log.isLevelEnabled("debug")) logServing(log, serving, settings.limits);
      printBanner(serving);
      if (isForPerson) printWelcome(serving, settings);
    });
  } finally {
    progress?.stop();
  }
}

async function serve(flags: ServeFlags, command: Command): Promise<void> {
  if (flags.adminToken !== undefined) {
    throw new Error(
      "--admin-token would show in the process list; set CAPROUTE_ADMIN_TOKEN, or use --admin-token-file",
    );
  }
  if (flags.metricsToken !== undefined) {
    throw new Error(
      "--metrics-token would show in the process list; set CAPROUTE_METRICS_TOKEN, or use --metrics-token-file",
    );
  }
  if (flags.secretKey !== undefined) {
    throw new Error("--secret-key would show in the process list; set CAPROUTE_SECRET_KEY, or use --secret-key-file");
  }
  const settings: ServeSettings = {
    ...flags,
    databaseUrl: chooseDatabaseUrl(command, flags),
    corsOrigins: flags.corsOrigin ?? [],
    starter: flags.starter ?? switchFromEnvironment("CAPROUTE_STARTER"),
    publicMetrics: flags.publicMetrics ?? switchFromEnvironment("CAPROUTE_PUBLIC_METRICS"),
    tlsElsewhere: flags.tlsElsewhere ?? switchFromEnvironment("CAPROUTE_TLS_ELSEWHERE"),
    oidcTrustEmail: flags.oidcTrustEmail ?? switchFromEnvironment("CAPROUTE_OIDC_TRUST_EMAIL"),
    allowedHosts: flags.allowedHost ?? [],
    adminToken: process.env.CAPROUTE_ADMIN_TOKEN,
    metricsToken: process.env.CAPROUTE_METRICS_TOKEN,
    adminToken2: process.env.CAPROUTE_ADMIN_TOKEN_2,
    secretKey: process.env.CAPROUTE_SECRET_KEY,
    secretKey2: process.env.CAPROUTE_SECRET_KEY_2,
    limits: limitsIn(flags),
  };
  await run(settings, flags);
}

export function serveCommand(): Command {
  const port = wholeNumber(0, 65_535);
  const options = [
    setting("--host <host>", "address of both ports").argParser(nonEmpty).default("127.0.0.1"),
    setting("--grpc-port <port>", "port for gRPC, with health and reflection; 0 takes any free one")
      .argParser(port)
      .default(50_051),
    setting("--http-port <port>", "port for the console, Connect, gRPC-Web and the probes; 0 takes any free one")
      .argParser(port)
      .default(8_080),
    databaseUrlSetting(),
    dataDirSetting(),
    setting("--auth <mode>", "how callers are identified (default: none on loopback, else token)").choices([
      "none",
      "token",
    ]),
    setting(
      "--admin-token-file <path>",
      "file with admin tokens, one a line, in place of CAPROUTE_ADMIN_TOKEN; --auth token needs one of the two",
    ).argParser(nonEmpty),
    // Known only to be refused: the error for an unknown option would repeat the secret.
    new Option("--admin-token [token]").hideHelp(),
    new Option("--secret-key [key]").hideHelp(),
    setting(
      "--secret-key-file <path>",
      "file with the keys for connections' secrets, one a line, in place of CAPROUTE_SECRET_KEY",
    ).argParser(nonEmpty),
    setting("--oidc-issuer <url>", "accept this OpenID Connect issuer's JWTs; turns on --auth token").argParser(
      onlyIssuer,
    ),
    setting("--oidc-audience <text>", "the aud that those JWTs must have").argParser(nonEmpty),
    setting("--oidc-client-id <id>", "the issuer's public client that people sign in with").argParser(nonEmpty),
    new Option(
      "--oidc-trust-email",
      "the issuer vouches for an email that comes without email_verified (env: CAPROUTE_OIDC_TRUST_EMAIL)",
    ),
    setting("--oidc-file <path>", "YAML file that lists issuers, in place of the four above").argParser(nonEmpty),
    setting("--tls-cert <path>", "PEM certificate chain; both ports then serve TLS").argParser(nonEmpty),
    setting("--tls-key <path>", "PEM private key of the certificate").argParser(nonEmpty),
    new Option(
      "--tls-elsewhere",
      "off loopback, take tokens without TLS because a proxy or a mesh provides it (env: CAPROUTE_TLS_ELSEWHERE)",
    ),
    setting(
      "--metrics-token-file <path>",
      "file with tokens that read only /metrics, in place of CAPROUTE_METRICS_TOKEN",
    ).argParser(nonEmpty),
    new Option("--metrics-token [token]").hideHelp(),
    new Option("--public-metrics", "serve /metrics without a token (env: CAPROUTE_PUBLIC_METRICS)"),
    setting("--allowed-host <name>", "with --auth none, accept this Host; repeat it, or use commas").argParser(
      listOf(parseHostName),
    ),
    setting(
      "--cors-origin <origin>",
      "let this origin's pages call, such as https://app.example.com; no wildcards; repeat it, or use commas",
    ).argParser(listOf(parseOrigin)),
    setting("--public-url <url>", "the HTTP port's address behind a proxy, for the A2A card").argParser(parsePublicUrl),
    new Option(
      "--starter",
      "give a new database the agents default-1 and default-2, which take anything (env: CAPROUTE_STARTER)",
    ),
    setting("--log-level <level>", "least level of the log on stderr").choices(LOG_LEVELS).default("info"),
    setting("--log-format <format>", "form of the log (default: text on a terminal, else json)").choices([
      "json",
      "text",
    ]),
    ...limitSettings(),
  ];
  const command = new Command("serve")
    .summary("run a server")
    .description("Runs a server. Every flag is also a variable.")
    .addHelpText("after", examples("serve --starter", "serve --database-url postgres://HOST/caproute"))
    .action(serve);
  for (const option of options) command.addOption(option);
  return command;
}
