import { Command } from "commander";
import {
  CancelTaskResponseSchema,
  GetTaskResponseSchema,
  ListTasksResponseSchema,
  TaskService,
  TaskState,
} from "../../gen/caproute/v1/task_pb.js";
import { examples, parseName } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { printJson, printLines } from "../shared/output.js";
import { limitOption, readPages, warnIfCut } from "../shared/paging.js";
import { addTaskFilterOptions, type TaskFilterOptions, taskFilterFields } from "../shared/task-filter.js";
import { followTask, stateText, taskIn } from "../shared/task-progress.js";
import { printTask, printTaskRows, printTaskTree, taskRow } from "../shared/task-view.js";
import { retryCommand } from "./retry.js";

async function list(options: TaskFilterOptions & { limit: number }, command: Command): Promise<void> {
  const { client, namespace, json } = connect(command);
  const request = { namespace, ...taskFilterFields(options) };
  const response = await readPages(
    (paging) => client(TaskService).listTasks({ ...request, ...paging }),
    (page) => page.tasks,
    options.limit,
  );
  warnIfCut(response, options.limit);
  if (json) printJson(ListTasksResponseSchema, response);
  else printTaskRows(response.tasks.map(taskRow));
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
    .description("list, show, cancel and retry tasks")
    .addHelpText("after", examples("tasks --state queued", 'tasks get "$TASK" --wait', 'tasks tree "$TASK"'));
  addTaskFilterOptions(addListCommand(tasks, "list tasks, newest first")).addOption(limitOption()).action(list);
  const about = (name: string, description: string): Command =>
    tasks.command(name).description(description).argument("<task-id>", "as printed by dispatch", parseName);
  about("get", "show a task with its attempts, input and output")
    .option("--wait", "first follow it to its end, and exit as dispatch does")
    .action(get);
  about("cancel", "end a task and all that was delegated from it").action(cancel);
  tasks.addCommand(retryCommand());
  about("tree", "show the delegation tree that a task is in, with each hop's agent, state and reason").action(tree);
  return tasks;
}
