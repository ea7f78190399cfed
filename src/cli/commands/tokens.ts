import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { Command } from "commander";
import {
  AuthMode,
  CreateTokenResponseSchema,
  GetCallerResponseSchema,
  ListTokensResponseSchema,
  RevokeTokenResponseSchema,
  type Role,
  RoleSchema,
  type Token,
  TokenService,
} from "../../gen/caproute/v1/token_pb.js";
import { collect, examples, parseCount, parseDuration, parseEnum, parseInteger, parseName } from "../arguments.js";
import { connect } from "../connection.js";
import { enumWord } from "../enums.js";
import { addListCommand } from "../list-command.js";
import { printFields, printJson, printLines, printList, timeText } from "../output.js";
import { readPages } from "../paging.js";

interface CreateOptions {
  readonly role: Role;
  readonly principal?: string;
  readonly actAs?: string[];
  readonly maxPriority?: number;
  readonly maxLeases?: number;
  readonly expiresIn?: number;
  readonly description?: string;
  readonly builder?: boolean;
  readonly quiet?: boolean;
}

async function create({ expiresIn, quiet, ...fields }: CreateOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const expireTime = expiresIn === undefined ? undefined : timestampFromMs(Date.now() + expiresIn);
  const response = await client(TokenService).createToken({ namespace, expireTime, ...fields });
  if (json || !response.details) return printJson(CreateTokenResponseSchema, response);
  if (quiet) return printLines(response.token);
  printFields({
    Token: response.token,
    Id: response.tokenId,
    Role: enumWord(RoleSchema, response.details.role),
    Principal: response.details.principal,
    "Acts as": response.details.actAs,
    Limits: limitsOf(response.details),
    Expires: timeText(response.details.expireTime) || "never",
  });
  printLines("", "Keep the token now: it cannot be shown again.");
}

function limitsOf({ maxPriority, maxLeases }: Token): string {
  const limits = Object.entries({ priority: maxPriority, leases: maxLeases });
  return limits.flatMap(([name, most]) => (most === undefined ? [] : `${name} ${most}`)).join(", ");
}

function stateOf({ revokeTime, expireTime }: Token): string {
  if (revokeTime) return "revoked";
  return expireTime && timestampMs(expireTime) <= Date.now() ? "expired" : "active";
}

async function list(_options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(TokenService).listTokens({ namespace, ...paging }),
    (page) => page.tokens,
  );
  if (json) return printJson(ListTokensResponseSchema, response);
  const rows = response.tokens.map((token) => [
    token.tokenId,
    enumWord(RoleSchema, token.role),
    token.principal,
    stateOf(token),
    timeText(token.expireTime) || "never",
    token.actAs.join(", "),
    limitsOf(token),
    token.description,
  ]);
  printList(["ID", "ROLE", "PRINCIPAL", "STATE", "EXPIRES", "ACTS AS", "LIMITS", "DESCRIPTION"], rows, "No tokens.");
}

async function revoke(tokenId: string, _options: object, command: Command): Promise<void> {
  if (tokenId.startsWith("cpr_"))
    throw new Error('that is a token itself; give its id, which "caproute tokens whoami" shows');
  const { client, json, namespace } = connect(command);
  const response = await client(TokenService).revokeToken({ namespace, tokenId });
  if (json) printJson(RevokeTokenResponseSchema, response);
  else printLines(`Revoked the token ${tokenId}.`);
}

async function whoami(_options: object, command: Command): Promise<void> {
  const { client, json } = connect(command);
  const caller = await client(TokenService).getCaller({});
  if (json) return printJson(GetCallerResponseSchema, caller);
  printFields({
    Role: enumWord(RoleSchema, caller.role),
    Principal: caller.principal,
    Namespace: caller.namespace || "(all)",
    "Token id": caller.tokenId,
    Auth: caller.authMode === AuthMode.NONE ? "none, so every caller is an admin" : "token",
  });
}

export function tokensCommand(): Command {
  const tokens = new Command("tokens")
    .summary("create, list and revoke tokens")
    .description("Keeps a namespace's tokens, which a server asks for under --auth token.")
    .addHelpText("after", examples("tokens create --role caller --principal ci --expires-in 90d", "tokens whoami"));
  addListCommand(tokens, "list the tokens, newest first").action(list);
  tokens
    .command("create")
    .description("make a token, and show it this once")
    .requiredOption("--role <role>", "admin, viewer, caller or agent", parseEnum(RoleSchema))
    .option("--principal <name>", "whom it acts as; agent:GROUP for an agent", parseName)
    .option("--act-as <pattern>", "other principals that a caller may state; repeatable", collect)
    .option("--max-priority <number>", "the highest priority that it may ask for", parseInteger)
    .option("--max-leases <count>", "how many live leases and waiters it may have", parseCount)
    .option("--expires-in <duration>", "how long it lasts (default: for ever)", parseDuration)
    .option("--description <text>", "what it is for")
    .option("--builder", "mark it as a builder's token")
    .option("-q, --quiet", "print only the token")
    .action(create);
  tokens.command("revoke").description("stop a token for good").argument("<id>", "the token's id").action(revoke);
  tokens.command("whoami").description("show who the server takes you to be").action(whoami);
  return tokens;
}
