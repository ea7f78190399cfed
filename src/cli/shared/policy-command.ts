// What the commands for rules, quotas, preferences and bindings share.
import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Command } from "commander";
import { type Connection, connect } from "./connection.js";
import { addListCommand } from "./list-command.js";
import { printJson, printLines, printWarnings } from "./output.js";
import { createOnlyOption, etagOption, type Preconditions } from "./preconditions.js";

type Kind = "rule" | "quota" | "preference" | "binding";

/** Makes a call in the command's namespace, and prints its warnings, and its response as JSON or through `print`. */
export async function callPolicy<Input extends DescMessage, Output extends DescMessage>(
  command: Command,
  method: DescMethodUnary<Input, Output>,
  request: MessageInitShape<Input>,
  print: (response: MessageShape<Output>) => void,
): Promise<void> {
  const { client, json, namespace } = connect(command);
  const calls = client(method.parent) as unknown as Record<string, (request: object) => Promise<MessageShape<Output>>>;
  const response = await calls[method.localName]?.({ namespace, ...request });
  if (!response) throw new Error(`${method.name} is not a call of ${method.parent.name}`);
  if ("warnings" in response) printWarnings(response.warnings as string[]);
  if (json) printJson(method.output, response);
  else print(response);
}

export function addPolicyList<Schema extends DescMessage>(
  parent: Command,
  schema: Schema,
  read: (connection: Connection, filter: { query?: string }) => Promise<MessageShape<Schema>>,
  print: (response: MessageShape<Schema>, isSearch: boolean) => void,
): void {
  addListCommand(parent, `list the ${parent.name()}`)
    .option("--search <text>", `only ${parent.name()} whose name or a pattern contains this`)
    .action(async ({ search }: { search?: string }, command: Command) => {
      const connection = connect(command);
      const response = await read(connection, { query: search });
      if (connection.json) printJson(schema, response);
      else print(response, Boolean(search));
    });
}

/** Adds a subcommand that takes a name, with the preconditions that go with it. */
export function addNamed(parent: Command, verb: "get" | "put" | "delete", kind: Kind): Command {
  const description = {
    get: `show a ${kind}, with its etag`,
    put: `create or replace a ${kind}`,
    delete: `remove a ${kind}`,
  };
  const command = parent.command(verb).description(description[verb]).argument("<name>", `the ${kind}'s name`);
  if (verb !== "get") command.addOption(etagOption());
  return verb === "put" ? command.addOption(createOnlyOption()) : command;
}

export function addPolicyDelete(parent: Command, kind: Kind, method: DescMethodUnary): void {
  addNamed(parent, "delete", kind).action((name: string, options: Preconditions, command: Command) => {
    const request = { [`${kind}Name`]: name, etag: options.etag };
    return callPolicy(command, method, request, () => printLines(`Deleted the ${kind} ${name}.`));
  });
}

/** For a list in which no pattern means all. Never abridged: a pattern left out could be the one that matters. */
export function patternsText(patterns: readonly string[]): string {
  return patterns.join(", ") || "*";
}
