import { randomBytes } from "node:crypto";
import { Command, Option } from "commander";
import { canonical } from "../../core/capability/normalise.js";
import { readText } from "../../files/text.js";
import {
  ConnectionSchema,
  DeleteConnectionResponseSchema,
  type ListConnectionsResponse,
  ListConnectionsResponseSchema,
  type Provider,
  ProviderSchema,
  type Connection as Source,
  TriggerService,
} from "../../gen/caproute/v1/trigger_pb.js";
import { optionalDuration } from "../../sdk/duration.js";
import { collect, examples, parseDuration, parseEnum, parseName } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { addListCommand } from "../shared/list-command.js";
import {
  jsonOf,
  printFields,
  printJson,
  printLines,
  printList,
  printValue,
  printWarnings,
  timeText,
} from "../shared/output.js";
import { readPages } from "../shared/paging.js";
import { etagOption, type Preconditions } from "../shared/preconditions.js";

interface SourceOptions extends Pick<Preconditions, "etag"> {
  readonly provider?: Provider;
  readonly allow?: string[];
  readonly adminsOnly?: boolean;
  readonly secretFile?: string;
  readonly secretEnv?: string;
  readonly newSecret?: boolean;
  readonly overlap?: number;
}

/** The form that Standard Webhooks needs. GitHub takes any text. */
function generateSecret(): string {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

async function givenSecret({ secretFile, secretEnv }: SourceOptions): Promise<string | undefined> {
  if (secretFile === undefined && secretEnv === undefined) return undefined;
  const text = secretFile === undefined ? process.env[secretEnv ?? ""] : (await readText(secretFile)).text;
  const secret = text?.replace(/[\r\n]+$/, "");
  if (secret) return secret;
  // The option's value is not quoted, in case it is the secret itself.
  throw new Error(secretFile ? "--secret-file names an empty file" : "--secret-env names no variable with a value");
}

function readSources({ client, namespace }: Connection, pending = false): Promise<ListConnectionsResponse> {
  return readPages(
    (paging) => client(TriggerService).listConnections({ namespace, pending, ...paging }),
    (page) => page.connections,
  );
}

async function findSource(connection: Connection, name: string): Promise<Source | undefined> {
  const wanted = canonical(name);
  return (await readSources(connection)).connections.find((source) => source.name === wanted);
}

function printSource({ json, baseUrl }: Connection, source: Source | undefined, generated: string | undefined): void {
  if (!source) throw new Error("the server's answer holds no connection");
  const webhookUrl = source.pending ? "" : baseUrl + source.webhookPath;
  if (json) {
    printValue({ connection: jsonOf(ConnectionSchema, source), webhookUrl, generatedSecret: generated });
    return;
  }
  printFields({
    Connection: source.name,
    Provider: enumWord(ProviderSchema, source.provider),
    Allowed: source.allowedPrincipals.join(", ") || "admins only",
    Request: source.pending ? `${source.requester}: ${source.requestReason}` : "",
    "Old secret until": source.oldSecretExpireTime ? timeText(source.oldSecretExpireTime) : "",
    Etag: source.etag,
    "Webhook URL": webhookUrl,
    Secret: generated ?? "",
  });
  if (generated) printLines("", "Keep the secret now: it cannot be shown again.");
}

async function list({ pending }: { pending?: boolean }, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await readSources(connection, pending);
  if (connection.json) return printJson(ListConnectionsResponseSchema, response);
  const rows = response.connections.map((source) => [
    source.name,
    enumWord(ProviderSchema, source.provider),
    source.pending ? "pending" : "ready",
    source.allowedPrincipals.join(", "),
    source.pending ? "" : connection.baseUrl + source.webhookPath,
    source.requester && `${source.requester}: ${source.requestReason}`,
  ]);
  printList(["CONNECTION", "PROVIDER", "STATE", "ALLOWED", "WEBHOOK URL", "REQUEST"], rows, "No connections.");
}

async function get(connectionName: string, _options: object, command: Command): Promise<void> {
  const connection = connect(command);
  const { client, namespace } = connection;
  const response = await client(TriggerService).getConnection({ namespace, connectionName });
  printSource(connection, response.connection, undefined);
}

async function create(name: string, options: SourceOptions, command: Command): Promise<void> {
  const connection = connect(command);
  const { client, namespace } = connection;
  const provider = options.provider ?? (await findSource(connection, name))?.provider;
  if (provider === undefined) throw new Error("--provider is missing; write github or standard_webhooks");
  const given = await givenSecret(options);
  const secret = given ?? generateSecret();
  const source = { name, provider, secret, allowedPrincipals: options.allow, etag: options.etag };
  const response = await client(TriggerService).createConnection({ namespace, connection: source });
  printWarnings(response.warnings);
  printSource(connection, response.connection, given ? undefined : secret);
}

async function update(name: string, options: SourceOptions, command: Command): Promise<void> {
  const connection = connect(command);
  const { client, namespace } = connection;
  const generated = options.newSecret ? generateSecret() : undefined;
  const secret = generated ?? (await givenSecret(options));
  const source = {
    name,
    secret,
    secretOverlap: optionalDuration(options.overlap),
    allowedPrincipals: options.allow,
    etag: options.etag,
  };
  const request = { namespace, connection: source, clearAllowedPrincipals: options.adminsOnly };
  const response = await client(TriggerService).updateConnection(request);
  printSource(connection, response.connection, generated);
}

async function remove(connectionName: string, { etag }: Preconditions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).deleteConnection({ namespace, connectionName, etag });
  if (json) printJson(DeleteConnectionResponseSchema, response);
  else printLines(`Deleted the connection ${connectionName}.`);
}

function addSourceOptions(command: Command): Command {
  const variable = new Option("--secret-env <variable>", "read the secret from this variable").argParser(parseName);
  return command
    .argument("<name>", "the connection's name")
    .option(
      "--allow <pattern>",
      "principals whose subscriptions may use it; repeatable, up to 256; admins always may",
      collect,
    )
    .option("--secret-file <path>", "read the secret from a file, or - for standard input", parseName)
    .addOption(variable.conflicts("secretFile"))
    .addOption(etagOption());
}

export function connectionsCommand(): Command {
  const connections = new Command("connections")
    .summary("keep the sources of events")
    .description("keep the sources of events, and supply those that agents ask for")
    .addHelpText("after", examples("connections create github --provider github --allow agent:triage"));
  addListCommand(connections, "list them, with requests").option("--pending", "only the requests").action(list);
  connections
    .command("get")
    .description("show a connection, with its etag")
    .argument("<name>", "the connection's name")
    .action(get);
  addSourceOptions(connections.command("create").alias("supply"))
    .description("add or supply a connection; unless a secret is given, one is made and shown once")
    .option("--provider <name>", "github or standard_webhooks (default: the request's)", parseEnum(ProviderSchema))
    .action(create);
  addSourceOptions(connections.command("update"))
    .description("replace its secret or who may use it; the rest stays")
    .addOption(new Option("--new-secret", "make a secret, and show it once").conflicts(["secretFile", "secretEnv"]))
    .option("--overlap <duration>", "keep the replaced secret good this long, up to 7d; 0 ends that now", parseDuration)
    .addOption(new Option("--admins-only", "allow no other principal").conflicts("allow"))
    .action(update);
  connections
    .command("delete")
    .description("remove a connection, or decline a request")
    .argument("<name>", "the connection's name")
    .addOption(etagOption())
    .action(remove);
  return connections;
}
