import { Command } from "commander";
import { type Binding, ListBindingsResponseSchema, RoleSchema, TokenService } from "../../gen/caproute/v1/token_pb.js";
import { collectClaim, examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { addListCommand } from "../shared/list-command.js";
import { printFields, printJson, printList, timeText } from "../shared/output.js";
import { readPages } from "../shared/paging.js";
import { addNamed, addPolicyDelete, callPolicy } from "../shared/policy-command.js";
import type { Preconditions } from "../shared/preconditions.js";
import { addTerms, limitsOf, type TermOptions, termsOf } from "../shared/token-terms.js";

const { getBinding, putBinding, deleteBinding } = TokenService.method;

interface PutOptions extends TermOptions, Preconditions {
  readonly issuer: string;
  readonly claim: Record<string, string>;
}

function claimsOf({ claims }: Binding): string[] {
  return Object.entries(claims).map(([name, pattern]) => `${name}=${pattern}`);
}

function printBindings(bindings: readonly Binding[]): void {
  const rows = bindings.map((binding) => [
    binding.name,
    enumWord(RoleSchema, binding.role),
    binding.principal,
    claimsOf(binding).join(", "),
    binding.issuer,
    binding.actAs.join(", "),
    limitsOf(binding),
    timeText(binding.expireTime),
  ]);
  const headings = ["BINDING", "ROLE", "PRINCIPAL", "CLAIMS", "ISSUER", "ACTS AS", "LIMITS", "EXPIRES"];
  printList(headings, rows, 'No bindings, so no JWT has access. See "caproute bindings put --help".');
}

async function list(_options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(TokenService).listBindings({ namespace, ...paging }),
    (page) => page.bindings,
  );
  if (json) printJson(ListBindingsResponseSchema, response);
  else printBindings(response.bindings);
}

function get(bindingName: string, _options: object, command: Command): Promise<void> {
  return callPolicy(command, getBinding, { bindingName }, ({ binding }) => {
    if (!binding) return;
    printFields({
      Binding: binding.name,
      Issuer: binding.issuer,
      Claims: claimsOf(binding),
      Role: enumWord(RoleSchema, binding.role) + (binding.builder ? ", with the builder tools" : ""),
      Principal: binding.principal,
      "Acts as": binding.actAs,
      Limits: limitsOf(binding),
      Expires: timeText(binding.expireTime) || "never",
      Description: binding.description,
      Etag: binding.etag,
    });
  });
}

function put(name: string, { issuer, claim, etag, createOnly, ...terms }: PutOptions, command: Command): Promise<void> {
  const request = { binding: { name, issuer, claims: claim, etag, ...termsOf(terms) }, createOnly };
  return callPolicy(command, putBinding, request, ({ binding }) => printBindings(binding ? [binding] : []));
}

export function bindingsCommand(): Command {
  const bindings = new Command("bindings")
    .summary("give roles to an issuer's JWTs")
    .description("A JWT gets its role from the first binding, by name, whose issuer and claims it matches.")
    .addHelpText("after", examples("bindings", "bindings get staff"));
  addListCommand(bindings, "list the bindings, in the order in which they are tried").action(list);
  addNamed(bindings, "get", "binding").action(get);
  const putCommand = addNamed(bindings, "put", "binding")
    .requiredOption("--issuer <url>", "the JWT's iss, exactly", parseName)
    .requiredOption("--claim <name=pattern>", "a claim that must match, in exact case; repeatable", collectClaim);
  addTerms(putCommand, "whom it acts as, such as user:{sub}; agent:GROUP for an agent")
    .addHelpText(
      "after",
      examples(
        "bindings put staff --issuer https://login.example.com --claim groups=staff --role caller --principal 'user:{sub}'",
      ),
    )
    .action(put);
  addPolicyDelete(bindings, "binding", deleteBinding);
  return bindings;
}
