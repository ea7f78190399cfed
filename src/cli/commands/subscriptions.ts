import { fromJson, type MessageInitShape } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import { Command, InvalidArgumentError } from "commander";
import {
  CreateSubscriptionResponseSchema,
  DeleteSubscriptionResponseSchema,
  DryRunSubscriptionResponseSchema,
  GetSubscriptionResponseSchema,
  type InputSourceSchema,
  ListSubscriptionsResponseSchema,
  PutSubscriptionResponseSchema,
  SetSubscriptionStateResponseSchema,
  type Subscription,
  TriggerService,
} from "../../gen/caproute/v1/trigger_pb.js";
import { readJsonObject } from "../input/json-object.js";
import { collectLabel, examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { printFields, printJson, printLines, printList, printValue, printWarnings } from "../shared/output.js";
import { readPages } from "../shared/paging.js";
import {
  addTriggerActions,
  addTriggerOptions,
  attemptsText,
  type Target,
  type TriggerOptions,
  taskText,
  triggerFields,
  warnIfBlocked,
  withRequestId,
} from "../shared/trigger.js";

type Pairs = Record<string, string>;
type Source = [key: string, source: MessageInitShape<typeof InputSourceSchema>];

interface MatchOptions {
  readonly filter?: Pairs;
  readonly map?: Pairs;
  readonly input?: string;
}

/** A repeated key would silently replace the first, where a user may expect either to match. */
function collectPair(text: string, earlier: Pairs = {}): Pairs {
  const pairs = collectLabel(text, earlier);
  if (Object.keys(pairs).length === Object.keys(earlier).length)
    throw new InvalidArgumentError("Its key is given twice; give each once.");
  return pairs;
}

function addMatchOptions(command: Command): Command {
  return command
    .argument("<event>", 'the event type; "caproute events search" finds it')
    .option("--filter <pointer=pattern>", "a value that the payload must have; repeatable", collectPair)
    .option("--map <key=pointer>", "a key of the task's input, from the payload; repeatable", collectPair)
    .option("-i, --input <json>", "fixed keys of the task's input: a JSON object, @FILE, or -");
}

async function matchFields(eventType: string, { filter, map = {}, input }: MatchOptions) {
  const fixed = Object.entries(input === undefined ? {} : await readJsonObject(input));
  const twice = fixed.find(([key]) => Object.hasOwn(map, key));
  if (twice) throw new Error(`"${twice[0]}" is in both --map and --input; give it once`);
  const inputMapping = Object.fromEntries([
    ...Object.entries(map).map(([key, value]): Source => [key, { source: { case: "pointer", value } }]),
    ...fixed.map(([key, value]): Source => [key, { source: { case: "literal", value: fromJson(ValueSchema, value) } }]),
  ]);
  return { eventType, filter, inputMapping };
}

function stateOf({ paused, blockedReason, trouble }: Subscription): string {
  if (paused) return "paused";
  return blockedReason ? "blocked" : trouble ? "failing" : "active";
}

function printSubscriptions(subscriptions: readonly Subscription[]): void {
  const rows = subscriptions.map((subscription) => [
    subscription.subscriptionId,
    subscription.name,
    stateOf(subscription),
    subscription.connection,
    subscription.eventType,
    Object.entries(subscription.filter)
      .map((pair) => pair.join("="))
      .join(", "),
    taskText(subscription),
    attemptsText(subscription),
    subscription.creator,
    subscription.description,
  ]);
  const header = ["ID", "NAME", "STATE", "CONNECTION", "EVENT", "FILTER", "TASK", "TERMS", "CREATOR", "DESCRIPTION"];
  printList(header, rows, "No subscriptions.");
  for (const { subscriptionId, name, blockedReason, trouble } of subscriptions) {
    warnIfBlocked(name || subscriptionId, blockedReason);
    if (trouble && !blockedReason) printWarnings([`${name || subscriptionId}: ${trouble.message}`]);
  }
}

async function list(_options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(TriggerService).listSubscriptions({ namespace, ...paging }),
    (page) => page.subscriptions,
  );
  if (json) printJson(ListSubscriptionsResponseSchema, response);
  else printSubscriptions(response.subscriptions);
}

type CreateOptions = MatchOptions & TriggerOptions & { readonly connection: string };

async function subscriptionFields(event: string, requirements: string[], options: CreateOptions) {
  const match = await matchFields(event, options);
  return { connection: options.connection, ...match, ...triggerFields(requirements, options) };
}

async function put(
  name: string,
  event: string,
  requirements: string[],
  options: CreateOptions,
  command: Command,
): Promise<void> {
  const { client, json, namespace } = connect(command);
  const subscription = await subscriptionFields(event, requirements, { ...options, name });
  const { createOnly } = options;
  const response = await client(TriggerService).putSubscription({ namespace, subscription, createOnly });
  printWarnings(response.warnings);
  if (json || !response.subscription) printJson(PutSubscriptionResponseSchema, response);
  else if (options.quiet) printLines(response.subscription.subscriptionId);
  else printSubscriptions([response.subscription]);
}

async function create(event: string, requirements: string[], options: CreateOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const subscription = await subscriptionFields(event, requirements, options);
  const response = await withRequestId(options, (requestId) =>
    client(TriggerService).createSubscription({ namespace, subscription, requestId }),
  );
  printWarnings(response.warnings);
  if (json || !response.subscription) printJson(CreateSubscriptionResponseSchema, response);
  else if (options.quiet) printLines(response.subscription.subscriptionId);
  else printSubscriptions([response.subscription]);
}

async function dryRun(event: string, options: MatchOptions & { payload?: string }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const subscription = await matchFields(event, options);
  const payload = options.payload === undefined ? undefined : await readJsonObject(options.payload, "--payload");
  const response = await client(TriggerService).dryRunSubscription({ namespace, subscription, payload });
  printWarnings(response.warnings);
  if (json) return printJson(DryRunSubscriptionResponseSchema, response);
  printFields({ Matched: response.matched ? "yes" : "no" });
  printValue(response.input ?? {});
}

async function get(subscriptionId: string, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).getSubscription({ namespace, subscriptionId });
  if (json || !response.subscription) return printJson(GetSubscriptionResponseSchema, response);
  printSubscriptions([response.subscription]);
  printFields({ Etag: response.subscription.etag });
}

async function setPaused({ id: subscriptionId, etag }: Target, paused: boolean, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).setSubscriptionState({ namespace, subscriptionId, paused, etag });
  if (json || !response.subscription) printJson(SetSubscriptionStateResponseSchema, response);
  else printSubscriptions([response.subscription]);
}

async function remove({ id: subscriptionId, etag }: Target, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).deleteSubscription({ namespace, subscriptionId, etag });
  if (json) printJson(DeleteSubscriptionResponseSchema, response);
  else printLines(`Deleted the subscription ${subscriptionId}.`);
}

function addSubscriptionOptions(command: Command): Command {
  return addTriggerOptions(addMatchOptions(command)).requiredOption(
    "--connection <name>",
    "where its events come from",
    parseName,
  );
}

export function subscriptionsCommand(): Command {
  const help = examples(
    "subscriptions dry-run github.issues.opened --map title=/issue/title",
    "subscriptions create github.issues.opened action:triage --connection github --filter /repository/full_name=acme/app",
  );
  const subscriptions = new Command("subscriptions")
    .description("dispatch tasks on outside events")
    .addHelpText("after", help);
  addListCommand(subscriptions, "list the subscriptions").action(list);
  addSubscriptionOptions(subscriptions.command("create")).description("add a subscription").action(create);
  addSubscriptionOptions(subscriptions.command("put").argument("<name>", "its name, or the id of one that has none"))
    .description("create or replace a subscription that belongs to the namespace")
    .action(put);
  addMatchOptions(subscriptions.command("dry-run"))
    .description("try a filter and a mapping, show the task's input, and change nothing")
    .option("--payload <json>", "a JSON object, @FILE, or - (default: the event type's sample)")
    .action(dryRun);
  addTriggerActions(subscriptions, { get, setPaused, remove });
  return subscriptions;
}
