import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Command } from "commander";
import {
  AuthMode,
  CreateTokenResponseSchema,
  GetCallerResponseSchema,
  ListTokensResponseSchema,
  type RevokeTokenResponse,
  RevokeTokenResponseSchema,
  RoleSchema,
  type Token,
  TokenService,
} from "../../gen/caproute/v1/token_pb.js";
import { examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { addListCommand } from "../shared/list-command.js";
import { printFields, printJson, printLines, printList, timeText } from "../shared/output.js";
import { readPages } from "../shared/paging.js";
import { addTerms, limitsOf, type TermOptions, termsOf } from "../shared/token-terms.js";

const IDS_SHOWN = 20;

async function create({ quiet, ...terms }: TermOptions & { quiet?: boolean }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TokenService).createToken({ namespace, ...termsOf(terms) });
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

function stateOf({ revokeTime, expireTime }: Token): string {
  if (revokeTime) return "revoked";
  return expireTime && timestampMs(expireTime) <= Date.now() ? "expired" : "active";
}

async function list({ search: query }: { search?: string }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(TokenService).listTokens({ namespace, query, ...paging }),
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

function idsText(ids: readonly string[], count = ids.length): string {
  const shown = ids.slice(0, IDS_SHOWN);
  return shown.join(", ") + (count > shown.length ? ` and ${count - shown.length} more` : "");
}

function printWork(made: RevokeTokenResponse, ended: boolean): void {
  const lines = Object.entries({
    "Triggers that go on under another token": idsText(made.continuingTriggerIds),
    "Triggers that fire no more": idsText(made.stoppedTriggerIds),
    [ended ? "Leases revoked" : "Leases still live"]: idsText(made.leaseIds, made.leaseCount),
    [ended ? "Tasks cancelled" : "Tasks that go on"]: idsText(made.taskIds, made.taskCount),
  }).flatMap(([what, ids]) => (ids ? `${what}: ${ids}` : []));
  const goesOn = !ended && made.continuingTriggerIds.length + made.leaseCount + made.taskCount > 0;
  if (lines.length > 0)
    printLines(...lines, ...(goesOn ? ["To end what it made, run this again with --end-work."] : []));
}

async function revoke(tokenId: string, { endWork = false }: { endWork?: boolean }, command: Command): Promise<void> {
  if (tokenId.startsWith("cpr_"))
    throw new Error('that is a token itself; give its id, which "caproute tokens whoami" shows');
  const { client, json, namespace } = connect(command);
  const response = await client(TokenService).revokeToken({ namespace, tokenId, endWork });
  if (json) return printJson(RevokeTokenResponseSchema, response);
  printLines(
    tokenId.startsWith("jwt:")
      ? `Ended the work of ${tokenId}. Its JWTs are let in for as long as a binding matches them.`
      : `Revoked the token ${tokenId}.`,
  );
  printWork(response, endWork);
}

async function whoami(_options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const first = await client(TokenService).getCaller({});
  // Only a JWT's role depends on the namespace. A stored token shows its own, even if the wrong one is set.
  const caller = first.binding && namespace ? await client(TokenService).getCaller({ namespace }) : first;
  if (json) return printJson(GetCallerResponseSchema, caller);
  printFields({
    Role: enumWord(RoleSchema, caller.role),
    Principal: caller.principal,
    Namespace: caller.namespace || "(all)",
    ...(caller.namespaces.length > 1 && { Namespaces: caller.namespaces.join(", ") }),
    ...(caller.binding && { Binding: caller.binding }),
    "Token id": caller.tokenId,
    Auth: caller.authMode === AuthMode.NONE ? "none, so every caller is an admin" : "token",
  });
}

export function tokensCommand(): Command {
  const tokens = new Command("tokens")
    .summary("create, list and revoke tokens")
    .description("Keeps a namespace's tokens, which a server asks for under --auth token.")
    .addHelpText("after", examples("tokens create --role caller --principal ci --expires-in 90d", "tokens whoami"));
  addListCommand(tokens, "list the tokens, newest first")
    .option("--search <text>", "only those whose id, principal or description contains this")
    .action(list);
  addTerms(tokens.command("create"), "whom it acts as; agent:GROUP for an agent (default: token:ID)")
    .description("make a token, and show it this once")
    .option("-q, --quiet", "print only the token")
    .action(create);
  tokens
    .command("revoke")
    .description("stop a token for good")
    .argument("<id>", "the token's id")
    .option("--end-work", "also pause its triggers, revoke its leases and cancel its tasks")
    .action(revoke);
  tokens.command("whoami").description("show who the server takes you to be").action(whoami);
  return tokens;
}
