// What a server says once it is ready.
import type { Logger } from "pino";
import { DEFAULT_LIMITS, type Limits } from "../core/limits.js";
import { printNextSteps, typed } from "./shared/next-steps.js";
import { printLines } from "./shared/output.js";

interface Serving {
  readonly url: string;
  readonly grpcPort: number;
  /** Where it is, without a password. */
  readonly database: string;
  readonly auth: "none" | "token";
  readonly issuers: readonly { readonly url: string; readonly audience: string }[];
  readonly warnings: readonly string[];
}

const WITH_STARTERS = [
  "lease tool:github/create_issue",
  `dispatch action:triage --input '{"title": "Crash on save"}' --wait`,
  "agents",
];
const WITH_ANY_FLEET = ["agents", "explain tool:github/create_issue"];

export function logServing(log: Logger, { url, grpcPort, auth, warnings }: Serving, all: Limits): void {
  const changed = Object.entries(all).filter(([name, value]) => value !== DEFAULT_LIMITS[name as keyof Limits]);
  const limits = log.isLevelEnabled("debug") ? all : Object.fromEntries(changed);
  log.info({ url, grpcPort, auth, limits }, "serving");
  for (const warning of warnings) log.warn(warning);
}

/** Programs wait for the first line, so it never changes. */
export function printBanner({ url, grpcPort, database, auth, issuers, warnings }: Serving): void {
  printLines(
    `caproute is serving: HTTP ${url}, gRPC ${new URL(url).hostname}:${grpcPort}`,
    `  database: ${database}`,
    `  auth:     ${auth === "none" ? "none, so every caller is an admin" : "token, sent as Authorization: Bearer"}`,
    ...issuers.map((issuer) => `  issuer:   ${issuer.url}, for the audience ${issuer.audience}`),
    ...warnings.map((warning) => `  WARNING:  ${warning}`),
  );
}

export function printWelcome({ url, auth }: Serving, settings: { starter: boolean; publicUrl?: string }): void {
  const address = settings.publicUrl ?? url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, "//localhost:");
  // With tokens, a new database has no rule that would let the starter agents work.
  const commands = settings.starter && auth === "none" ? WITH_STARTERS : WITH_ANY_FLEET;
  printNextSteps(address, commands, { condition: auth === "token" ? ", with a token in CAPROUTE_TOKEN" : "" });
  printLines(`To watch a fleet at work, run "${typed("demo")}". Ctrl-C stops this server.`, "");
}
