import { Command } from "commander";
import {
  DeleteEventTypeResponseSchema,
  type EventType,
  GetEventTypeResponseSchema,
  ListEventTypesResponseSchema,
  ProviderSchema,
  PutEventTypeResponseSchema,
  TriggerService,
} from "../../gen/caproute/v1/trigger_pb.js";
import { readJsonObject } from "../input/json-object.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { addListCommand } from "../shared/list-command.js";
import { printFields, printJson, printLines, printList, printValue } from "../shared/output.js";
import { limitOption, readPages } from "../shared/paging.js";
import { createOnlyOption, etagOption, type Preconditions } from "../shared/preconditions.js";

function printEventType({ name, provider, description, filterFields, etag }: EventType): void {
  printFields({
    Event: name,
    Provider: enumWord(ProviderSchema, provider),
    When: description,
    Etag: etag,
    "Filter on": filterFields,
  });
}

async function list(command: Command, query = "", limit?: number): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(TriggerService).listEventTypes({ namespace, query, ...paging }),
    (page) => page.eventTypes,
    limit,
  );
  if (json) return printJson(ListEventTypesResponseSchema, response);
  const rows = response.eventTypes.map(({ name, description }) => [name, description]);
  printList(["EVENT", "WHEN"], rows, "No event type matches.");
}

async function get(eventTypeName: string, { sample }: { sample?: boolean }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).getEventType({ namespace, eventTypeName });
  if (sample) printValue(response.eventType?.samplePayload ?? {});
  else if (json || !response.eventType) printJson(GetEventTypeResponseSchema, response);
  else printEventType(response.eventType);
}

async function put(
  name: string,
  options: Preconditions & { description?: string; sample?: string },
  command: Command,
): Promise<void> {
  const { client, json, namespace } = connect(command);
  const samplePayload = options.sample === undefined ? undefined : await readJsonObject(options.sample, "--sample");
  const eventType = { name, description: options.description, samplePayload, etag: options.etag };
  const response = await client(TriggerService).putEventType({ namespace, eventType, createOnly: options.createOnly });
  if (json || !response.eventType) printJson(PutEventTypeResponseSchema, response);
  else printEventType(response.eventType);
}

async function remove(eventTypeName: string, { etag }: Preconditions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).deleteEventType({ namespace, eventTypeName, etag });
  if (json) printJson(DeleteEventTypeResponseSchema, response);
  else printLines(`Deleted the event type ${eventTypeName}.`);
}

export function eventsCommand(): Command {
  const events = new Command("events")
    .summary("find the event types, and add your own")
    .description("find the event types that can be subscribed to, and add your own")
    .addHelpText("after", examples("events search a PR is merged", "events get github.issues.opened --sample"));
  const named = (verb: string): Command => events.command(verb).argument("<name>", "the event type's name");
  addListCommand(events, "list the event types").action((_options: object, command: Command) => list(command));
  events
    .command("search")
    .description("list the best matches first")
    .argument("<words...>", "what should start the work, in everyday words")
    .addOption(limitOption(5))
    .action((words: string[], { limit }: { limit: number }, command: Command) =>
      // To the server an empty query means all, and a blank one is an error.
      list(command, words.join(" ") || " ", limit),
    );
  named("get")
    .description("show one, with the fields to filter on")
    .option("--sample", "print only its sample payload")
    .action(get);
  named("put")
    .description("create or replace one of your own")
    .option("--description <text>", "when it happens")
    .option("--sample <json>", "a payload to try filters on: a JSON object, @FILE, or -", parseName)
    .addOption(etagOption())
    .addOption(createOnlyOption())
    .action(put);
  named("delete").description("remove one of your own").addOption(etagOption()).action(remove);
  return events;
}
