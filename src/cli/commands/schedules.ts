import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { Command, InvalidArgumentError } from "commander";
import {
  CreateScheduleResponseSchema,
  DeleteScheduleResponseSchema,
  GetScheduleResponseSchema,
  ListSchedulesResponseSchema,
  PutScheduleResponseSchema,
  type Schedule,
  SetScheduleStateResponseSchema,
  TriggerService,
  TroubleKindSchema,
} from "../../gen/caproute/v1/trigger_pb.js";
import { readJsonObject } from "../input/json-object.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord } from "../shared/enums.js";
import { addListCommand } from "../shared/list-command.js";
import { printFields, printJson, printLines, printList, printWarnings, timeText } from "../shared/output.js";
import { readPages } from "../shared/paging.js";
import { readTime } from "../shared/time.js";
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

interface CreateOptions extends TriggerOptions {
  readonly timeZone?: string;
  readonly start?: Timestamp;
  readonly end?: Timestamp;
  readonly input?: string;
  readonly allowOverlap?: boolean;
}

function parseTime(text: string): Timestamp {
  const time = readTime(text);
  if (time) return time;
  throw new InvalidArgumentError("Write a real time with its offset, such as 2030-01-31T09:00Z.");
}

function stateOf({ paused, nextTimes, blockedReason, trouble }: Schedule): string {
  if (paused) return "paused";
  if (nextTimes.length === 0) return "ended";
  if (blockedReason) return "blocked";
  return trouble ? enumWord(TroubleKindSchema, trouble.kind) : "active";
}

function printSchedule(schedule: Schedule): void {
  printFields({
    Schedule: schedule.scheduleId,
    Name: schedule.name,
    State: stateOf(schedule),
    Blocked: schedule.blockedReason,
    Trouble: schedule.trouble?.message ?? "",
    Cron: `${schedule.cron} (${schedule.timeZone})`,
    Task: taskText(schedule),
    Terms: attemptsText(schedule),
    Principal: schedule.principal,
    Etag: schedule.etag,
    Next: schedule.nextTimes.map(timeText),
  });
}

async function list(_options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await readPages(
    (paging) => client(TriggerService).listSchedules({ namespace, ...paging }),
    (page) => page.schedules,
  );
  if (json) return printJson(ListSchedulesResponseSchema, response);
  const rows = response.schedules.map((schedule) => [
    schedule.scheduleId,
    schedule.name,
    stateOf(schedule),
    schedule.cron,
    schedule.timeZone,
    schedule.nextTimes.slice(0, 2).map(timeText).join(", "),
    taskText(schedule),
    attemptsText(schedule),
    schedule.creator,
    schedule.description,
  ]);
  printList(
    ["ID", "NAME", "STATE", "CRON", "ZONE", "NEXT", "TASK", "TERMS", "CREATOR", "DESCRIPTION"],
    rows,
    "No schedules.",
  );
  for (const { scheduleId, name, blockedReason, trouble } of response.schedules) {
    warnIfBlocked(name || scheduleId, blockedReason);
    if (trouble && !blockedReason) printWarnings([`${name || scheduleId}: ${trouble.message}`]);
  }
}

async function scheduleFields(cron: string, requirements: string[], options: CreateOptions) {
  if (/^[\d*][^ \t]*$/.test(cron)) throw new Error("put the cron's five fields in quotes, such as '0 9 * * MON-FRI'");
  const { timeZone, start: startTime, end: endTime, allowOverlap } = options;
  const input = options.input === undefined ? undefined : await readJsonObject(options.input);
  return { cron, timeZone, startTime, endTime, allowOverlap, input, ...triggerFields(requirements, options) };
}

async function put(
  name: string,
  cron: string,
  requirements: string[],
  options: CreateOptions,
  command: Command,
): Promise<void> {
  const { client, json, namespace } = connect(command);
  const schedule = await scheduleFields(cron, requirements, { ...options, name });
  const response = await client(TriggerService).putSchedule({ namespace, schedule, createOnly: options.createOnly });
  printWarnings(response.warnings);
  if (json || !response.schedule) printJson(PutScheduleResponseSchema, response);
  else if (options.quiet) printLines(response.schedule.scheduleId);
  else printSchedule(response.schedule);
}

async function create(cron: string, requirements: string[], options: CreateOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const schedule = await scheduleFields(cron, requirements, options);
  const response = await withRequestId(options, (requestId) =>
    client(TriggerService).createSchedule({ namespace, schedule, requestId }),
  );
  printWarnings(response.warnings);
  if (json || !response.schedule) printJson(CreateScheduleResponseSchema, response);
  else if (options.quiet) printLines(response.schedule.scheduleId);
  else printSchedule(response.schedule);
}

async function get(scheduleId: string, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).getSchedule({ namespace, scheduleId });
  if (json || !response.schedule) return printJson(GetScheduleResponseSchema, response);
  printSchedule(response.schedule);
}

async function setPaused({ id: scheduleId, etag }: Target, paused: boolean, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).setScheduleState({ namespace, scheduleId, paused, etag });
  if (json || !response.schedule) printJson(SetScheduleStateResponseSchema, response);
  else printSchedule(response.schedule);
}

async function remove({ id: scheduleId, etag }: Target, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(TriggerService).deleteSchedule({ namespace, scheduleId, etag });
  if (json) printJson(DeleteScheduleResponseSchema, response);
  else printLines(`Deleted the schedule ${scheduleId}.`);
}

function addScheduleOptions(command: Command): Command {
  return addTriggerOptions(command.argument("<cron>", "five fields in quotes, or a nickname such as @daily"))
    .option("--time-zone <zone>", "an IANA zone, such as Europe/London (default: UTC)", parseName)
    .option("--start <time>", "fire nothing before this, such as 2030-01-31T09:00Z (default: now)", parseTime)
    .option("--end <time>", "fire nothing after this (default: no end)", parseTime)
    .option("-i, --input <json>", "its task's input: a JSON object, @FILE, or - for standard input")
    .option("--allow-overlap", "fire even while its last task is unfinished");
}

export function schedulesCommand(): Command {
  const schedules = new Command("schedules")
    .description("dispatch tasks at set times")
    .addHelpText("after", examples("schedules create '0 9 * * 1-5' report:daily-sales --time-zone Europe/Berlin"));
  addListCommand(schedules, "list the schedules").action(list);
  addScheduleOptions(schedules.command("create")).description("add a schedule, and show its next times").action(create);
  addScheduleOptions(schedules.command("put").argument("<name>", "its name, or the id of one that has none"))
    .description("create or replace a schedule that belongs to the namespace")
    .action(put);
  addTriggerActions(schedules, { get, setPaused, remove });
  return schedules;
}
