import { Command } from "commander";
import {
  CancelTaskResponseSchema,
  GetTaskResponseSchema,
  ListTasksResponseSchema,
  TaskService,
  TaskState,
  TaskStateSchema,
} from "../../gen/caproute/v1/task_pb.js";
import { collectLabel, examples, parseEnum, parseName } from "../arguments.js";
import { connect } from "../connection.js";
import { enumWords } from "../enums.js";
import { addListCommand } from "../list-command.js";
import { abridged, printJson, printLines, printList, timeText } from "../output.js";
import { limitOption, readPages, warnIfCut } from "../paging.js";
import { followTask, stateText, taskIn } from "../task-progress.js";
import { printTask, printTaskTree } from "../task-view.js";

interface ListOptions {
  readonly state?: TaskState;
  readonly agent?: string;
  readonly principal?: string;
  readonly capability?: string;
  readonly label?: Record<string, string>;
  readonly limit: number;
}

async function list({ label: labels, limit, ...filters }: ListOptions, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const response = await readPages(
    (paging) => client(TaskService).listTasks({ namespace, ...filters, labels, ...paging }),
    (page) => page.tasks,
    limit,
  );
  warnIfCut(response, limit);
  if (json) return printJson(ListTasksResponseSchema, response);
  const rows = response.tasks.map((task) => [
    task.taskId,
    stateText(task),
    task.selectedAgent,
    `${task.attempts.length}/${task.maxAttempts}`,
    task.route?.principal ?? "",
    timeText(task.createTime),
    abridged(task.route?.requiredCapabilities ?? []) + (task.workflow && ` in workflow ${task.workflow}`),
  ]);
  printList(["TASK", "STATE", "AGENT", "ATTEMPTS", "PRINCIPAL", "CREATED", "REQUIREMENTS"], rows, "No tasks.");
}

async function get(taskId: string, { wait }: { wait?: boolean }, command: Command): Promise<void> {
  const connection = connect(command);
  const response = await connection.client(TaskService).getTask({ namespace: connection.namespace, taskId });
  if (wait) response.task = await followTask(connection, taskIn(response));
  if (connection.json) printJson(GetTaskResponseSchema, response);
  else printTask(taskIn(response));
}

async function cancel(taskId: string, _options: object, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const response = await client(TaskService).cancelTask({ namespace, taskId });
  const task = taskIn(response);
  if (json) printJson(CancelTaskResponseSchema, response);
  else if (task.state === TaskState.CANCELLED) printLines(`The task ${taskId} is cancelled.`);
  else printLines(`The task ${taskId} had already ended: ${stateText(task)}.`);
}

async function tree(taskId: string, _options: object, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const { rootTaskId } = taskIn(await client(TaskService).getTask({ namespace, taskId }));
  const response = await readPages(
    (paging) => client(TaskService).listTasks({ namespace, rootTaskId, ...paging }),
    (page) => page.tasks,
  );
  if (json) printJson(ListTasksResponseSchema, response);
  else printTaskTree(response.tasks.toReversed());
}

export function tasksCommand(): Command {
  const tasks = new Command("tasks")
    .description("list, show and cancel tasks")
    .addHelpText("after", examples("tasks --state queued", 'tasks get "$TASK" --wait', 'tasks tree "$TASK"'));
  addListCommand(tasks, "list tasks, newest first")
    .option("--state <state>", enumWords(TaskStateSchema).join(", "), parseEnum(TaskStateSchema))
    .option("--agent <name>", "only those last tried on this agent or group", parseName)
    .option("--principal <name>", "only for this principal", parseName)
    .option("--capability <requirement>", "only with this requirement", parseName)
    .option("--label <key=value>", "only with this label (repeatable)", collectLabel)
    .addOption(limitOption())
    .action(list);
  const about = (name: string, description: string): Command =>
    tasks.command(name).description(description).argument("<task-id>", "as printed by dispatch", parseName);
  about("get", "show a task with its attempts, input and output")
    .option("--wait", "first follow it to its end, and exit as dispatch does")
    .action(get);
  about("cancel", "end a task and all that was delegated from it").action(cancel);
  about("tree", "show the delegation tree that a task is in, with each hop's agent, state and reason").action(tree);
  return tasks;
}
